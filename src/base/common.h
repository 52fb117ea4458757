/* The few types and macros that every file uses. */
#ifndef TVIEW_BASE_COMMON_H
#define TVIEW_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For sums over many lanes, and products of times, which can outgrow 64 bits. */
__extension__ typedef unsigned __int128 uint128;

/* An index that refers to nothing. */
#define NONE UINT32_MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) LARGER(low, SMALLER(value, high))
/* -1, 0 or 1, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For the few loops that open a trace: with all calls inlined, their state stays in registers. */
#define INLINE_CALLS __attribute__((flatten))
#define NEVER_INLINE __attribute__((noinline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#endif
