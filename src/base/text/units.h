/* Numbers as people and scripts read them. Results come back by value, so that
 * `format_bytes(n).text` can stand in an argument list. All text is ASCII but for the µ of µs. */
#ifndef TVIEW_BASE_TEXT_UNITS_H
#define TVIEW_BASE_TEXT_UNITS_H

#include "base/common.h"

struct short_text {
    char text[64];
};

/* These format to three significant digits: "2.21 ms", "64 KiB", "1.2 M". */
struct short_text format_duration(double seconds);
struct short_text format_bytes(double bytes);
struct short_text format_count(uint64_t count);
struct short_text format_real(double value);
/* A count with its noun: "1 rank", "4,096 ranks", "1.2 M events". */
struct short_text format_counted(uint64_t count, const char *noun);

/* These format every digit: "1234567", and "1,234,567". */
struct short_text format_integer(uint128 value);
struct short_text format_grouped(uint128 value);

/* `count / per_second` in seconds, rounded to `decimals` places, at most 18. */
struct short_text format_seconds(uint128 count, uint64_t per_second, int decimals);
/* The decimals, 9 or more, that tell any two ticks of this clock apart. */
int exact_decimals(uint64_t per_second);

#endif
