/* Random filters, in two forms: as text for the product, and as verdicts on a reference. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_FILTER_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_FILTER_H

#include "filters/filter.h"
#include "load/trace.h"
#include "tests/support/reference/reference.h"
#include "tests/support/rng.h"

enum reference_filter_kind {
    KEEP_ALL,
    KEEP_UNHIDDEN,
    KEEP_ONLY_NAMED,
    KEEP_BY_DEPTH_OR_RANK,
    KEEP_BY_CALLER,
    KEEP_LONG,
    KEEP_SHORT_UNHIDDEN,
    REFERENCE_FILTER_KINDS
};

struct reference_filter {
    enum reference_filter_kind kind;
    index_array names;
    uint32_t depth;
    uint32_t rank;
    ticks duration;
    uint64_t bytes;
    struct filter_text text;
};

/* Its names and limits are those of calls and messages in the reference. The caller frees `names`.
 */
struct reference_filter reference_filter_pick(const struct reference *reference,
                                              enum reference_filter_kind kind,
                                              uint64_t ticks_per_second, struct rng *rng);

bool reference_filter_keeps_call(const struct reference_filter *filter,
                                 const struct reference_lane *lane,
                                 const struct reference_call *call);
bool reference_filter_keeps_send(const struct reference_filter *filter,
                                 const struct reference_end *send);

/* NULL if there is none. */
const struct reference_call *reference_pick_call(const struct reference *reference,
                                                 struct rng *rng);

/* Close it before `whole`. */
struct trace *filter_by_text(const struct trace *whole, const struct filter_text *text);

#endif
