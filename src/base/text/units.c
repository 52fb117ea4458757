#include "base/text/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* More decimals would overflow 64 bits. */
enum { MOST_DECIMALS = 18 };

static struct short_text three_digits(double value, const char *unit) {
    struct short_text result;
    double size = fabs(value);
    int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    char digits[40];
    snprintf(digits, sizeof digits, "%.*f", decimals, value);
    size_t length = strlen(digits);
    while (decimals > 0 && digits[length - 1] == '0')
        length--;
    if (digits[length - 1] == '.')
        length--;
    snprintf(result.text, sizeof result.text, "%.*s %s", (int)length, digits, unit);
    return result;
}

static struct short_text scaled(double value, double step, const char *const *units, size_t count) {
    size_t unit = 0;
    for (; unit + 1 < count && fabs(value) >= step - 0.5; unit++)
        value /= step;
    return three_digits(value, units[unit]);
}

struct short_text format_duration(double seconds) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return seconds == 0 ? three_digits(0, "s")
                        : scaled(seconds * 1e9, 1000, units, COUNT_OF(units));
}

struct short_text format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    return scaled(bytes, 1024, units, COUNT_OF(units));
}

struct short_text format_count(uint64_t count) {
    static const char *const units[] = {"k", "M", "G", "T"};
    return count < 100000 ? format_grouped(count)
                          : scaled((double)count / 1000, 1000, units, COUNT_OF(units));
}

struct short_text format_real(double value) {
    static const char *const units[] = {"k", "M", "G", "T", "P"};
    if (fabs(value) >= 999.5 && fabs(value) < 1e18)
        return scaled(value / 1000, 1000, units, COUNT_OF(units));
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.3g", value);
    return result;
}

struct short_text format_counted(uint64_t count, const char *noun) {
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.20s %.40s%s", format_count(count).text, noun,
             count == 1 ? "" : "s");
    return result;
}

static struct short_text digits_of(uint128 value, bool grouped) {
    char reversed[sizeof(struct short_text)];
    size_t length = 0;
    do {
        if (grouped && length % 4 == 3)
            reversed[length++] = ',';
        /* Dividing 128 bits is a slow call, and seldom needed. */
        uint128 rest = value >> 64 ? value / 10 : (uint64_t)value / 10;
        reversed[length++] = (char)('0' + (value - rest * 10));
        value = rest;
    } while (value > 0);

    struct short_text result = {{0}};
    for (size_t i = 0; i < length; i++)
        result.text[i] = reversed[length - 1 - i];
    return result;
}

struct short_text format_integer(uint128 value) {
    return digits_of(value, false);
}

struct short_text format_grouped(uint128 value) {
    return digits_of(value, true);
}

struct short_text format_seconds(uint128 count, uint64_t per_second, int decimals) {
    decimals = SMALLER(decimals, MOST_DECIMALS);
    uint64_t scale = 1;
    for (int i = 0; i < decimals; i++)
        scale *= 10;
    uint128 fraction = (count % per_second * scale + per_second / 2) / per_second;
    struct short_text result = format_integer(count / per_second + fraction / scale);
    if (decimals > 0) {
        size_t length = strlen(result.text);
        result.text[length] = '.';
        uint64_t digits = (uint64_t)fraction; /* A carry into the whole seconds is left over. */
        for (size_t place = length + (size_t)decimals; place > length; place--, digits /= 10)
            result.text[place] = (char)('0' + digits % 10);
    }
    return result;
}

int exact_decimals(uint64_t per_second) {
    int decimals = 9;
    for (uint64_t scale = 1000000000; scale < per_second && decimals < MOST_DECIMALS; scale *= 10)
        decimals++;
    return decimals;
}
