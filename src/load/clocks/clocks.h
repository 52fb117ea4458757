/* Decides whether the ranks' clocks disagree, and by what constants to shift them. */
#ifndef TVIEW_LOAD_CLOCKS_CLOCKS_H
#define TVIEW_LOAD_CLOCKS_CLOCKS_H

#include "base/buffer.h"
#include "index/tree/index.h"

enum clock_mode { CLOCKS_AUTO, CLOCKS_RAW, CLOCK_MODES };
extern const char *const clock_mode_names[CLOCK_MODES];

enum clock_verdict {
    CLOCKS_UNEXAMINED, /* Nothing casts doubt on them, or the mode is raw. */
    CLOCKS_SHIFTED,
    CLOCKS_DISAGREE /* No shift helps enough, so times are as recorded. */
};

/* A contradiction is a message that arrives before it is sent, or a collective call that ends
 * before a member whose data it needs has entered. Zeroed until decided. */
struct clocks {
    enum clock_verdict verdict;
    uint64_t contradictions; /* As recorded. */
    uint64_t remaining;      /* With the best shifts found, whether or not they are applied. */
    /* If shifted, how far clocks may still be apart; NO_TIME if that is not known. If they
     * disagree, the worst contradiction. */
    ticks error;

    /* Only if shifted. */
    int64_t *shifts; /* By rank: what is added to its times. */
    ticks spread;    /* From the least of them to the greatest. */
    size_t unplaced; /* Ranks with events that no evidence relates to any other. */

    uint8_t is_decided; /* By clocks_examine, whatever its verdict. */
};

/* Whether loading has met a contradiction that `clocks` does not yet account for. */
bool clocks_in_doubt(const struct clocks *clocks, const struct index *index);
/* The index must be complete, and have the recorded times. The caller frees `shifts`. */
struct clocks clocks_examine(struct index *index, unsigned threads, const cancel_token *cancel);

/* One sentence without an end of line; nothing while unexamined. */
void clocks_describe(const struct clocks *clocks, const struct definitions *definitions,
                     buffer *text);

#endif
