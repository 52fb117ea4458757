/* An expression tied to a trace. Names and ranks have become tables, and times have become ticks.
 * A zeroed predicate is off, and must not be asked. Any number of threads may ask one at once. */
#ifndef TVIEW_FILTERS_PREDICATE_H
#define TVIEW_FILTERS_PREDICATE_H

#include "filters/fields.h"

struct predicate {
    struct test *tests;
    size_t count;
};

/* What matches nothing in the trace adds a line to `warnings`. */
bool predicate_compile(struct predicate *predicate, const struct definitions *definitions,
                       enum expression_subject subject, const char *text, buffer *warnings,
                       struct error *error);
void predicate_free(struct predicate *predicate);

bool predicate_keeps_call(const struct predicate *predicate, const struct call_facts *call);
bool predicate_keeps_message(const struct predicate *predicate, const struct message *message);

bool predicate_uses(const struct predicate *predicate, enum fact fact);

/* As struct filter_predicate describes them, so perhaps NULL. The caller frees them. */
uint32_t *predicate_twin_lanes(const struct predicate *predicate, size_t lane_count);

#endif
