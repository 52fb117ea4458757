/* All that a loaded index says about the order of events on different ranks. */
#ifndef TVIEW_LOAD_CLOCKS_CLOCK_EVIDENCE_H
#define TVIEW_LOAD_CLOCKS_CLOCK_EVIDENCE_H

#include "index/tree/index.h"
#include "otf2/events/causality.h"

/* A difference of times, or a sum of such along a chain of ranks. */
__extension__ typedef __int128 tick_difference;

struct witnessed_call {
    ticks entered;
    ticks ended;
    struct causal_part part;
};

/* One rank's blocking collectives on one communicator. */
struct witness {
    uint32_t communicator;
    uint32_t rank;
    ARRAY(struct witnessed_call) calls;
    size_t before_loss; /* So many precede the first place where the lane may have lost one. */
};

/* The witnesses of one communicator, by rank. Their k-th calls are one operation. */
struct panel {
    const struct witness *witnesses;
    size_t size;
    size_t operations; /* Some witnesses may have fewer calls. */
};

/* The quickest message from one rank to another. */
struct flight {
    tick_difference least;
    uint32_t sender;
    uint32_t receiver;
};

struct clock_evidence {
    size_t ranks;
    ARRAY(struct witness) witnesses;
    ARRAY(struct panel) panels;
    ARRAY(struct flight) flights; /* By sender, then by receiver. */
};

struct clock_evidence clock_evidence_gather(struct index *index, unsigned threads,
                                            const cancel_token *cancel);
void clock_evidence_free(struct clock_evidence *evidence);

/* Makes the flights disregard the quickest twentieth of each pair's messages. */
void clock_evidence_trim(struct clock_evidence *evidence, const struct index *index,
                         const cancel_token *cancel);

int compare_differences(const void *left, const void *right);

/* NULL if the witness has no part in that operation. */
static inline const struct witnessed_call *witnessed(const struct witness *witness,
                                                     size_t operation) {
    return operation < witness->calls.count ? &witness->calls.items[operation] : NULL;
}

#endif
