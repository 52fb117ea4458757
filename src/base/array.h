/* Growing arrays of any type. A zeroed array is empty. The macros take a pointer to the array, and
 * evaluate it more than once. */
#ifndef TVIEW_BASE_ARRAY_H
#define TVIEW_BASE_ARRAY_H

#include "base/memory.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Returns `items` with room for at least `wanted` items, and updates `capacity`. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size) NEVER_NULL;

#define array_reserve(array, wanted)                                                               \
    (UNLIKELY((array)->capacity < (wanted))                                                        \
         ? (void)((array)->items = array_grow((array)->items, &(array)->capacity, (wanted),        \
                                              sizeof *(array)->items))                             \
         : (void)0)

#define array_push(array, ...)                                                                     \
    do {                                                                                           \
        array_reserve(array, (array)->count + 1);                                                  \
        (array)->items[(array)->count] = (__VA_ARGS__);                                            \
        (array)->count++;                                                                          \
    } while (0)

#define array_last(array) (&(array)->items[(array)->count - 1])

/* Gives back the spare room of an array that is complete. */
#define array_trim(array)                                                                          \
    ((array)->items = memory_resize((array)->items, (array)->count, sizeof *(array)->items),       \
     (array)->capacity = (array)->count)

#define array_sort(array, compare)                                                                 \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)   \
                        : (void)0)

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Runs the statement that follows with `item` pointing at each element in turn. */
#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)

typedef ARRAY(uint32_t) index_array;
typedef ARRAY(uint8_t) byte_array;
typedef ARRAY(char *) string_list;

/* Frees the strings and the list. */
void strings_free(string_list *strings);

int compare_uint32(const void *a, const void *b);
int compare_uint64(const void *a, const void *b);

#endif
