/* An archive's calls and messages, worked out from libotf2 in the plainest way, by the rules that
 * the reports promise. It shares no code with our reader or index. */
#ifndef TVIEW_TESTS_LEDGER_H
#define TVIEW_TESTS_LEDGER_H

#include "base/array.h"
#include "base/map.h"
#include "model/time.h"

struct ledger_location {
    uint64_t id;
    uint32_t process;
    uint32_t rank;
    bool is_gpu;
};

/* From one event to the next. */
struct ledger_stretch {
    struct range range;
    size_t first; /* The stack is in `frames`, outermost first. */
    size_t depth;
};

struct ledger_call {
    struct range span;
    uint32_t name;
};

struct ledger_lane {
    struct ledger_location location;
    ARRAY(struct ledger_call) calls;
    ARRAY(struct ledger_stretch) stretches;
    index_array frames; /* Names. */
    uint64_t stray_leaves;
    uint64_t missing_leaves;
    uint64_t unfinished_calls;
};

/* A send or a receive. */
struct ledger_end {
    ticks posted;
    ticks time;
    size_t order; /* Decides between equal times. */
    uint32_t sender;
    uint32_t receiver;
    uint32_t communicator;
    uint32_t tag;
    uint64_t bytes;
    bool matched;
    ticks received; /* Of a matched send. */
};

typedef ARRAY(struct ledger_end) ledger_ends;

struct ledger {
    ARRAY(char *) names; /* Of regions, each once. */
    ARRAY(struct ledger_lane) lanes;
    ledger_ends sends; /* By time, then by rank. */
    ledger_ends receives;
    uint32_t ranks;
    uint64_t events;
    struct range range; /* To one tick past the last event. */
};

struct ledger ledger_read(const char *anchor);
void ledger_free(struct ledger *ledger);

#endif
