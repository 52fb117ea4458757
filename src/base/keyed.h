/* A growing array whose items are found by a 64-bit key, as in a table of sums. It is an ARRAY too,
 * but once it is sorted its keys no longer hold. A zeroed one is empty. */
#ifndef TVIEW_BASE_KEYED_H
#define TVIEW_BASE_KEYED_H

#include "base/array.h"
#include "base/map.h"

#define KEYED(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
        struct map places;                                                                         \
        size_t place; /* Of the item that keyed_at gave last. */                                   \
    }

/* A pointer to the key's item. A new key gets the last argument as its item. */
#define keyed_at(list, key, ...)                                                                   \
    (((list)->place = map_get(&(list)->places, key)) < (list)->count                               \
         ? (void)0                                                                                 \
         : (void)(map_put(&(list)->places, key, (list)->place = (list)->count),                    \
                  array_reserve(list, (list)->count + 1),                                          \
                  (list)->items[(list)->count] = (__VA_ARGS__), (list)->count++),                  \
     &(list)->items[(list)->place])

/* A pointer to the key's item, or NULL. It changes nothing, so several threads may use it. */
#define keyed_find(list, key)                                                                      \
    __extension__({                                                                                \
        uint64_t keyed_place = map_get(&(list)->places, key);                                      \
        keyed_place < (list)->count ? &(list)->items[keyed_place] : NULL;                          \
    })

#define keyed_free(list) (array_free(list), map_free(&(list)->places))

#endif
