/* A binary search that takes any condition. */
#ifndef TVIEW_BASE_SEARCH_H
#define TVIEW_BASE_SEARCH_H

#include <stddef.h>

/* Counts the leading indexes below `count` for which a condition holds; it must hold for no later
 * one. The condition refers to the index as `i`. */
#define count_while(i, count, condition)                                                           \
    __extension__({                                                                                \
        size_t search_low = 0;                                                                     \
        for (size_t search_high = (count); search_low < search_high;) {                            \
            size_t i = search_low + (search_high - search_low) / 2;                                \
            if (condition)                                                                         \
                search_low = (i) + 1;                                                              \
            else                                                                                   \
                search_high = (i);                                                                 \
        }                                                                                          \
        search_low;                                                                                \
    })

#endif
