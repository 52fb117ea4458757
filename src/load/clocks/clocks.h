/* Decides whether the ranks' clocks disagree, and by what constants to shift them. */
#ifndef TVIEW_LOAD_CLOCKS_CLOCKS_H
#define TVIEW_LOAD_CLOCKS_CLOCKS_H

#include "base/buffer.h"
#include "index/tree/index.h"

enum clock_mode { CLOCKS_AUTO, CLOCKS_RAW, CLOCK_MODES };
extern const char *const clock_mode_names[CLOCK_MODES];

enum clock_verdict {
    CLOCKS_UNEXAMINED, /* No doubt was found, or the mode is raw. */
    CLOCKS_SHIFTED,
    CLOCKS_DISAGREE /* No shift helps enough, so times are as recorded. */
};

/* A contradiction is a message that arrives before it is sent, or a collective call that ends
 * before a member whose data it needs has entered. Zeroed until decided. */
struct clocks {
    enum clock_verdict verdict;
    uint64_t contradictions; /* The count with the recorded times. */
    uint64_t remaining;      /* The count with the best shifts found, applied or not. */
    /* If shifted, how far clocks may still be apart; NO_TIME if that is not known. If they
     * disagree, the worst contradiction. */
    ticks error;

    /* The next three fields are set only if the clocks are shifted. */
    int64_t *shifts; /* By rank: what is added to its times. */
    ticks spread;    /* The greatest shift minus the least. */
    size_t unplaced; /* Ranks with events that no evidence relates to any other. */

    uint8_t is_decided; /* clocks_examine has run, whatever its verdict. */
};

/* Whether loading has met a contradiction that `clocks` does not yet account for. */
bool clocks_in_doubt(const struct clocks *clocks, const struct index *index);
/* Decides the shifts, which the caller frees. The index must be complete and not yet shifted. */
struct clocks clocks_examine(struct index *index, unsigned threads, const cancel_token *cancel);

/* Appends the verdict as one sentence, without a newline; nothing for CLOCKS_UNEXAMINED. */
void clocks_describe(const struct clocks *clocks, const struct definitions *definitions,
                     buffer *text);

#endif
