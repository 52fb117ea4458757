/* One comparison of an expression, as typed: `duration > 1ms`, `rank in 0-3`. */
#ifndef TVIEW_FILTERS_COMPARISON_H
#define TVIEW_FILTERS_COMPARISON_H

#include "filters/fields.h"
#include "filters/quantity.h"
#include "filters/scanner.h"
#include "model/selection.h"

enum relation { IS_EQUAL, IS_LESS, IS_AT_MOST, IS_MORE, IS_AT_LEAST, IS_IN_LIST };

struct comparison {
    struct field field;
    uint32_t next[2]; /* Where evaluation goes on if it is false, and if it is true. */
    enum relation relation;
    bool negated;  /* By `!=` or `not in`. */
    size_t column; /* Where the value stands. It is one of these three: */
    char *glob;
    struct rank_set *list;
    struct quantity number;

    /* predicate_compile works these out for a trace. */
    bool *matches;       /* By region, lane or communicator. */
    region_mask regions; /* Those that match, for FACT_ANY_CALLER. */
    uint128 least;       /* Without a list, the numbers that match are [least, end). */
    uint128 end;
};

/* Reads one comparison. On failure there is nothing to free. */
bool comparison_parse(struct scanner *scanner, enum expression_subject subject,
                      struct comparison *comparison);
void comparison_free(struct comparison *comparison);

#endif
