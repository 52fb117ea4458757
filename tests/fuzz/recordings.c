/* The target for a recording's logs. */
#include "convert/recording/recording.h"
#include "record/format.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/records.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), PARTS = 6, KINDS_IN_USE = 48, MOST_FIELDS = 10 };

static uint64_t word_at(byte_array bytes, size_t index) {
    uint64_t word = 0;
    if (index < bytes.count / WORD)
        memcpy(&word, bytes.items + index * WORD, WORD);
    return word;
}

static void add_word(byte_array *bytes, uint64_t word) {
    bytes_replace(bytes, bytes->count, 0, (byte_array){(uint8_t *)&word, WORD, 0});
}

static record_bounds split_log(byte_array file) {
    record_bounds bounds = {0};
    for (size_t start = 0; start * WORD <= file.count;) {
        array_push(&bounds, start * WORD);
        size_t size = word_at(file, start) >> 16 & 0xffff;
        if (size < RECORD_HEAD_WORDS)
            break;
        start += size;
    }
    return bounds;
}

/* Handles and addresses are large numbers, which only another record can tell. */
static uint64_t choose_field(byte_array model, struct rng *rng) {
    return rng_one_in(rng, 2) ? awkward_number(rng)
                              : word_at(model, 1 + rng_below(rng, model.count / WORD + 1));
}

static unsigned choose_kind(byte_array model, struct rng *rng) {
    uint64_t part = rng_one_in(rng, 4) ? rng_below(rng, PARTS) : word_at(model, 0) >> 8 & 0xff;
    return (unsigned)(part * KINDS_PER_PART + rng_below(rng, KINDS_IN_USE));
}

static void invent_record(byte_array model, struct rng *rng, byte_array *record) {
    size_t fields = rng_below(rng, MOST_FIELDS);
    add_word(record, record_head(choose_kind(model, rng), RECORD_HEAD_WORDS + fields,
                                 (uint32_t)awkward_number(rng)));
    add_word(record, word_at(model, 1));
    while (fields-- > 0)
        add_word(record, choose_field(model, rng));
}

static void alter_record(byte_array record, byte_array model, struct rng *rng) {
    size_t index = rng_below(rng, record.count / WORD);
    uint64_t word =
        index == 1 && !rng_one_in(rng, 4) ? word_at(model, 1) : choose_field(model, rng);
    if (index == 0)
        word = (word_at(record, 0) & UINT32_MAX) | word << 32;
    memcpy(record.items + index * WORD, &word, WORD);
}

static const struct record_format log_records = {split_log, invent_record, alter_record};

static void mutate_header(byte_array *header, struct rng *rng) {
    size_t first = offsetof(struct process_header, rank);
    if (header->count < sizeof(struct process_header) || rng_one_in(rng, 4)) {
        mutate_bytes(header);
        return;
    }
    size_t numbers = (offsetof(struct process_header, cores) - first) / sizeof(uint32_t);
    uint32_t number = (uint32_t)awkward_number(rng);
    memcpy(header->items + first + rng_below(rng, numbers) * sizeof number, &number, sizeof number);
}

static void mutate_logs(bundle *files, struct rng *rng) {
    struct bundled_file *file = bundle_pick(files, "*logs/*/*", rng);
    if (file && rng_one_in(rng, 100))
        bundle_remove(files, file);
    else if (file && strcmp(basename(file->name), "process") == 0)
        mutate_header(&file->bytes, rng);
    else if (file)
        mutate_records(&file->bytes, &log_records, rng);
}

/* libotf2 clears megabytes for each lane. Under ASan, thousands would pass for a hang. */
static bool claims_many_ranks(const bundle *files) {
    enum { MOST_RANKS = 128 };
    array_each(file, files) {
        struct process_header header = {0};
        if (file->bytes.count > 0 && strcmp(basename(file->name), "process") == 0)
            memcpy(&header, file->bytes.items, SMALLER(file->bytes.count, sizeof header));
        if (header.rank > MOST_RANKS || header.size > MOST_RANKS)
            return true;
    }
    return false;
}

static void read_logs(const bundle *files) {
    if (claims_many_ranks(files))
        return;
    struct error error = {0};
    struct recording_outcome outcome = recording_convert(".", NULL, &error);
    array_free(&outcome.notes);
    require(outcome.result != RECORDING_FAILED || *error.message, "a refusal needs a message");
    if (!outcome.archive)
        return;
    struct trace *trace = trace_open(outcome.archive, 1, &error);
    free(outcome.archive);
    require(trace, error.message);
    trace_wait(trace, -1);
    struct plan plan = plan_of(files);
    if (plan_wants(&plan, 4) && trace_check(trace, &error))
        exercise(trace, &plan);
    trace_close(trace);
}

const struct fuzz_target logs_target = {"logs", NULL, read_logs, mutate_logs};
