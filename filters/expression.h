/* The parser of --where and --messages. predicate.h ties its result to a trace. */
#ifndef TVIEW_FILTERS_EXPRESSION_H
#define TVIEW_FILTERS_EXPRESSION_H

#include "filters/comparison.h"

enum { EXPRESSION_MAX_NESTING = 64 };

/* A jump leads to a comparison, or to one of these verdicts, which lie past any such index. */
enum { VERDICT_DROP = FILTER_TEXT_SIZE, VERDICT_KEEP };

/* And, or and not become jumps to a later comparison or to a verdict, so that evaluation is one
 * loop that stops as early as it can. A zeroed expression is off. */
struct expression {
    ARRAY(struct comparison) comparisons; /* As typed. Evaluation starts at the first. */
};

/* On failure there is nothing to free. */
bool expression_parse(enum expression_subject subject, const char *text,
                      struct expression *expression, struct error *error);
void expression_free(struct expression *expression);

#endif
