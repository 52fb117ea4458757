#include "tests/fuzz/records.h"

#include "tests/fuzz/fuzz.h"

enum change { REMOVE, REMOVE_REST, COPY, MOVE, INVENT, ALTER, ALTER_AGAIN, ANY_BYTES, CHANGES };

uint64_t awkward_number(struct rng *rng) {
    static const unsigned widths[] = {8, 16, 24, 31, 32, 53, 62, 63, 64};
    if (!rng_one_in(rng, 4))
        return rng_below(rng, rng_one_in(rng, 2) ? 4 : 40);
    unsigned width = widths[rng_below(rng, COUNT_OF(widths))];
    return (UINT64_MAX >> (64 - width)) + rng_below(rng, 4) - 2;
}

/* One to `most` records in a row; empty if the file has none. */
static byte_array pick_run(byte_array file, const record_bounds *bounds, size_t most,
                           struct rng *rng) {
    size_t first = rng_below(rng, LARGER(bounds->count - 1, 1));
    size_t end = first + 1 + rng_below(rng, most);
    end = SMALLER(end, bounds->count - 1);
    return (byte_array){file.items + bounds->items[first],
                        bounds->items[end] - bounds->items[first], 0};
}

static void change_records(byte_array *file, const struct record_format *format,
                           const record_bounds *bounds, struct rng *rng) {
    enum change change = (enum change)rng_below(rng, CHANGES);
    size_t most = change <= MOVE ? (size_t)1 << rng_below(rng, 6) : 1;
    byte_array run = pick_run(*file, bounds, most, rng);
    size_t start = (size_t)(run.items - file->items);
    size_t place = bounds->items[rng_below(rng, bounds->count)];
    byte_array fresh = {0};
    if (change == REMOVE || (change == REMOVE_REST && !rng_one_in(rng, 4))) {
        bytes_replace(file, start, run.count, fresh);
    } else if (change == REMOVE_REST) {
        bytes_replace(file, start, *array_last(bounds) - start, fresh);
    } else if (change == COPY || change == MOVE) {
        bytes_replace(file, place, 0, run);
        if (change == MOVE)
            bytes_replace(file, place <= start ? start + run.count : start, run.count, fresh);
    } else if (change == INVENT) {
        format->invent(run, rng, &fresh);
        bytes_replace(file, start + run.count, 0, fresh);
    } else if (change == ANY_BYTES) {
        mutate_bytes(file);
    } else if (run.count > 0) {
        format->alter(run, pick_run(*file, bounds, 1, rng), rng);
    }
    array_free(&fresh);
}

void mutate_records(byte_array *file, const struct record_format *format, struct rng *rng) {
    record_bounds bounds = format->split(*file);
    if (bounds.count > 0 && file->count > 0)
        change_records(file, format, &bounds, rng);
    else
        mutate_bytes(file);
    array_free(&bounds);
}
