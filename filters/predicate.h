/* Ties an expression to a trace, and evaluates it. Names and ranks become tables, and times become
 * ticks. Any number of threads may evaluate one at once, unless it is off. */
#ifndef TVIEW_FILTERS_PREDICATE_H
#define TVIEW_FILTERS_PREDICATE_H

#include "filters/expression.h"
#include "filters/fields.h"

/* What matches nothing in the trace adds a line to `warnings`. */
bool predicate_compile(struct expression *predicate, const struct definitions *definitions,
                       enum expression_subject subject, const char *text, buffer *warnings,
                       struct error *error);

bool predicate_keeps_call(const struct expression *predicate, const struct call_facts *call);
bool predicate_keeps_message(const struct expression *predicate, const struct message *message);

bool predicate_uses(const struct expression *predicate, enum fact fact);

/* Finds the lanes that the predicate treats alike: see struct filter_predicate. The caller frees
 * the result, which may be NULL. */
uint32_t *predicate_twin_lanes(const struct expression *predicate, size_t lane_count);

#endif
