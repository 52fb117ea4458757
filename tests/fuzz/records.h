/* Changes to a file that leave its records well formed, so that they reach past the parser. */
#ifndef TVIEW_TESTS_FUZZ_RECORDS_H
#define TVIEW_TESTS_FUZZ_RECORDS_H

#include "base/array.h"
#include "tests/support/rng.h"

/* Where each record begins, and then where the last one ends. */
typedef ARRAY(size_t) record_bounds;

struct record_format {
    record_bounds (*split)(byte_array file);
    /* Appends a new record. `model` is one of the file's, or empty. */
    void (*invent)(byte_array model, struct rng *rng, byte_array *record);
    /* Changes a field of a record in place. `model` is another one. */
    void (*alter)(byte_array record, byte_array model, struct rng *rng);
};

extern const struct record_format event_records, definition_records;

void mutate_records(byte_array *file, const struct record_format *format, struct rng *rng);

/* Mostly small, so that it names something; else at the edge of some type. */
uint64_t awkward_number(struct rng *rng);

#endif
