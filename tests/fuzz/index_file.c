/* The target that forges an index file. Such a file fits only one build and one copy of a trace, so
 * the input holds a trace and a list of changes, and the checksums are made right again. */
#include "load/cache/index_format.h"
#include "load/cache/index_writer.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/records.h"
#include "tests/support/writers/forgery.h"

#include <string.h>

struct change {
    uint64_t value;
    uint32_t place;
    uint16_t size_bits; /* It is 1, 2, 4 or 8 bytes long. */
    uint16_t adds;
};

static void apply(byte_array file, struct change change) {
    size_t size = (size_t)1 << change.size_bits % 4;
    size_t start = change.place % (file.count - size + 1);
    /* Most values are aligned, but not those between the arrays. */
    start -= change.place >> 31 ? 0 : start % size;
    uint64_t value = 0;
    if (change.adds)
        memcpy(&value, file.items + start, size);
    value += change.value;
    memcpy(file.items + start, &value, size);
}

static void forge(byte_array file, void *context) {
    const byte_array *changes = context;
    for (size_t start = 0; start + sizeof(struct change) <= changes->count;
         start += sizeof(struct change)) {
        struct change change;
        memcpy(&change, changes->items + start, sizeof change);
        apply(file, change);
    }
}

static void read_forgery(const bundle *files) {
    struct trace_options options = {.threads = 1, .clock_mode = CLOCKS_AUTO};
    struct trace *trace = open_for_fuzzing(".", options);
    if (!trace)
        return;
    byte_array changes = bundle_bytes(files, "changes");
    options.index_file = "index";
    require(forge_index_file(trace, options.index_file, forge, &changes), "");
    trace_close(trace);
    trace = open_for_fuzzing(".", options);
    if (!trace)
        return;
    struct plan plan = plan_of(files);
    if (trace->index->file.items)
        exercise(trace, &plan);
    trace_close(trace);
}

static void mutate_changes(bundle *files, struct rng *rng) {
    byte_array *changes = bundle_need(files, "changes");
    struct change change = {awkward_number(rng), rng_below(rng, UINT32_MAX),
                            (uint16_t)rng_below(rng, 4), rng_one_in(rng, 2)};
    change.value = change.adds && rng_one_in(rng, 2) ? -change.value : change.value;
    size_t count = changes->count / sizeof change;
    /* A file that is rejected for one change would hide all that are added to it. */
    size_t kept = count > 0 && !rng_one_in(rng, 4) ? rng_below(rng, count) : count;
    bytes_replace(changes, kept * sizeof change, changes->count - kept * sizeof change,
                  (byte_array){(uint8_t *)&change, sizeof change, 0});
}

const struct fuzz_target index_file_target = {"index-file", NULL, read_forgery, mutate_changes};
