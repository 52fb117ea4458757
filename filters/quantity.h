/* Numbers with units, as users type them. They stay integers, so that rounding loses nothing. */
#ifndef TVIEW_FILTERS_QUANTITY_H
#define TVIEW_FILTERS_QUANTITY_H

#include "base/common.h"

/* digits * factor * 10^exponent. */
struct quantity {
    uint128 digits;
    uint64_t factor;
    int exponent;
};

struct unit {
    const char *name;
    uint64_t factor;
    int exponent;
};

/* The units of time, in seconds, and of size, in bytes. A NULL name ends each list. */
extern const struct unit time_units[], size_units[];

/* Reads `12`, `.5` or `1e-3`. Returns what follows the number, or NULL if there is none. */
const char *quantity_read(const char *text, struct quantity *quantity);

/* Scales by the unit `name`, in any letter case. False if it is neither empty nor in `units`. */
bool quantity_apply_unit(struct quantity *quantity, const struct unit *units, const char *name);

/* Reads all of a text such as `500MB` or `2 GiB`. */
bool parse_byte_size(const char *text, uint64_t *size);

/* A product, rounded three ways. All three are 2^64 if the product is larger. */
struct rounded {
    uint128 down;
    uint128 nearest;
    uint128 up;
};

struct rounded quantity_times(struct quantity quantity, uint64_t scale);

#endif
