/* Random filters, in two forms: as text for the product, and as verdicts on a ledger. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_LEDGER_FILTER_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_LEDGER_FILTER_H

#include "filters/filter.h"
#include "load/trace.h"
#include "tests/support/dice.h"
#include "tests/support/reference/ledger.h"

enum ledger_filter_kind {
    KEEP_ALL,
    KEEP_UNHIDDEN,
    KEEP_ONLY_NAMED,
    KEEP_BY_DEPTH_OR_RANK,
    KEEP_BY_CALLER,
    KEEP_LONG,
    KEEP_SHORT_UNHIDDEN,
    LEDGER_FILTER_KINDS
};

struct ledger_filter {
    enum ledger_filter_kind kind;
    index_array names;
    uint32_t depth;
    uint32_t rank;
    ticks duration;
    uint64_t bytes;
    struct filter_text text;
};

/* Its names and limits are those of calls and messages in the ledger. The caller frees `names`. */
struct ledger_filter ledger_filter_pick(const struct ledger *ledger, enum ledger_filter_kind kind,
                                        uint64_t ticks_per_second, struct dice *dice);

bool ledger_filter_keeps_call(const struct ledger_filter *filter, const struct ledger_lane *lane,
                              const struct ledger_call *call);
bool ledger_filter_keeps_send(const struct ledger_filter *filter, const struct ledger_end *send);

/* NULL if there is none. */
const struct ledger_call *ledger_pick_call(const struct ledger *ledger, struct dice *dice);

/* Close it before `whole`. */
struct trace *filter_by_text(const struct trace *whole, const struct filter_text *text);

#endif
