/* The expressions of --where and --messages: how they are parsed, and evaluated for a trace. */
#ifndef TVIEW_FILTERS_EXPRESSION_H
#define TVIEW_FILTERS_EXPRESSION_H

#include "filters/fields.h"
#include "filters/quantity.h"
#include "filters/scanner.h"
#include "model/selection.h"

/* comparison.c: one comparison, such as `duration > 1ms` or `rank in 0-3`. */

enum relation { IS_EQUAL, IS_LESS, IS_AT_MOST, IS_MORE, IS_AT_LEAST, IS_IN_LIST };

struct comparison {
    struct field field;
    uint32_t next[2]; /* The next comparison after false, and after true. */
    enum relation relation;
    bool negated;  /* It was typed with `!=` or `not in`. */
    size_t column; /* Where the value was typed. The value is one of these three: */
    char *glob;
    struct rank_set *list;
    struct quantity number;

    /* predicate_compile fills in the fields below for a trace. */
    bool *matches;       /* By region, lane or communicator. */
    region_mask regions; /* The regions that match, for FACT_ANY_CALLER. */
    uint128 least;       /* Without a list, the numbers that match are [least, end). */
    uint128 end;
};

/* Reads one comparison. On failure there is nothing to free. */
bool comparison_parse(struct scanner *scanner, enum expression_subject subject,
                      struct comparison *comparison);
void comparison_free(struct comparison *comparison);

enum { EXPRESSION_MAX_NESTING = 64 };

/* A jump leads to a comparison, or to one of these verdicts, which lie past any such index. */
enum { VERDICT_DROP = FILTER_TEXT_SIZE, VERDICT_KEEP };

/* And, or and not become jumps to a later comparison or to a verdict, so that evaluation is one
 * loop that stops as early as it can. A zeroed expression is off. */
struct expression {
    ARRAY(struct comparison) comparisons; /* As typed. Evaluation starts at the first. */
};

/* Parses `text`. On failure there is nothing to free. */
bool expression_parse(enum expression_subject subject, const char *text,
                      struct expression *expression, struct error *error);
void expression_free(struct expression *expression);

/* predicate.c ties an expression to a trace: names and ranks become tables, and times become ticks.
 * Any number of threads may then evaluate it at once, unless it is off. */

/* A name that matches nothing in the trace adds a line to `warnings`. */
bool predicate_compile(struct expression *predicate, const struct definitions *definitions,
                       enum expression_subject subject, const char *text, buffer *warnings,
                       struct error *error);

bool predicate_keeps_call(const struct expression *predicate, const struct call_facts *call);
bool predicate_keeps_message(const struct expression *predicate, const struct message *message);

bool predicate_uses(const struct expression *predicate, enum fact fact);

/* Finds the lanes that the predicate treats alike: see struct filter_predicate. The caller frees
 * the result, which may be NULL. */
uint32_t *predicate_equivalent_lanes(const struct expression *predicate, size_t lane_count);

#endif
