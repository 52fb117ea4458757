#include "filters/quantity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 30, LARGEST_EXPONENT = 30 };

#define PAST_64_BITS ((uint128)UINT64_MAX + 1)

const struct unit time_units[] = {
    {"s", 1, 0},   {"sec", 1, 0}, {"ms", 1, -3},  {"us", 1, -6},  {"µs", 1, -6},
    {"μs", 1, -6}, {"ns", 1, -9}, {"min", 60, 0}, {"h", 3600, 0}, {NULL, 0, 0},
};

/* A bare letter is a power of 1,024, as for Slurm, Score-P and du. */
const struct unit size_units[] = {
    {"kB", 1, 3},        {"MB", 1, 6},        {"GB", 1, 9},        {"TB", 1, 12},
    {"KiB", 1 << 10, 0}, {"MiB", 1 << 20, 0}, {"GiB", 1 << 30, 0}, {"TiB", UINT64_C(1) << 40, 0},
    {"K", 1 << 10, 0},   {"M", 1 << 20, 0},   {"G", 1 << 30, 0},   {"T", UINT64_C(1) << 40, 0},
    {"B", 1, 0},         {NULL, 0, 0},
};

const char *quantity_read(const char *text, struct quantity *quantity) {
    *quantity = (struct quantity){.factor = 1};
    int count = 0;
    bool in_fraction = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !in_fraction); text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        quantity->digits = quantity->digits * 10 + (unsigned)(*text - '0');
        quantity->exponent -= in_fraction;
        count++;
    }
    if (*text == 'e' || *text == 'E') {
        char *end = NULL;
        long exponent = strtol(text + 1, &end, 10);
        if (end == text + 1 || isspace((unsigned char)text[1]) || exponent < -LARGEST_EXPONENT ||
            exponent > LARGEST_EXPONENT)
            return NULL;
        quantity->exponent += (int)exponent;
        text = end;
    }
    return count > 0 && count <= MOST_DIGITS ? text : NULL;
}

bool quantity_apply_unit(struct quantity *quantity, const struct unit *units, const char *name) {
    for (const struct unit *unit = units; unit->name; unit++) {
        if (strcasecmp(name, unit->name) == 0) {
            quantity->factor = unit->factor;
            quantity->exponent += unit->exponent;
            return true;
        }
    }
    return *name == '\0';
}

struct rounded quantity_times(struct quantity quantity, uint64_t scale) {
    uint128 multiplier = (uint128)quantity.factor * scale;
    /* The decimals go one at a time, as in long multiplication: together they could overflow. */
    uint128 carry = 0;
    unsigned first_decimal = 0;
    bool has_fraction = false;
    for (; quantity.exponent < 0; quantity.exponent++) {
        carry += quantity.digits % 10 * multiplier;
        first_decimal = (unsigned)(carry % 10);
        has_fraction |= first_decimal != 0;
        carry /= 10;
        quantity.digits /= 10;
    }
    uint128 integer = 0;
    if (__builtin_mul_overflow(quantity.digits, multiplier, &integer) ||
        __builtin_add_overflow(integer, carry, &integer))
        integer = PAST_64_BITS;
    for (; quantity.exponent > 0 && integer < PAST_64_BITS; quantity.exponent--)
        integer *= 10;
    if (integer >= PAST_64_BITS)
        return (struct rounded){PAST_64_BITS, PAST_64_BITS, PAST_64_BITS};
    return (struct rounded){integer, integer + (first_decimal >= 5), integer + has_fraction};
}

bool parse_byte_size(const char *text, uint64_t *size) {
    struct quantity quantity;
    const char *unit = quantity_read(text, &quantity);
    if (!unit || !quantity_apply_unit(&quantity, size_units, unit + strspn(unit, " ")))
        return false;
    *size = (uint64_t)SMALLER(quantity_times(quantity, 1).down, UINT64_MAX);
    return true;
}
