/* Moves the times of a loaded index to other clocks, in place and without reading an event. */
#ifndef TVIEW_LOAD_CLOCKS_SHIFTING_H
#define TVIEW_LOAD_CLOCKS_SHIFTING_H

#include "index/tree/index.h"

/* Both steps add `shifts`, which is by rank. The first is quick and moves all but the messages. No
 * other thread may use the index during it, and it leaves the index incomplete. */
void shift_lanes(struct index *index, const int64_t *shifts);
/* Queries may run during the second step. It completes the index, unless it is cancelled. */
void shift_messages(struct index *index, const int64_t *shifts, unsigned threads,
                    const cancel_token *cancel);

#endif
