/* How much more often each marked state is begun than ended, over a whole job. */
#ifndef TVIEW_CONVERT_CORE_STATE_COUNTS_H
#define TVIEW_CONVERT_CORE_STATE_COUNTS_H

#include "base/buffer.h"

struct state_count {
    char *name; /* NULL for a region that is no state. */
    int64_t surplus;
    int64_t surplus_in_whole_runs; /* A kill leaves states open through no fault of the program. */
};

/* By region. Start zeroed. */
typedef ARRAY(struct state_count) state_counts;

void state_counts_define(state_counts *counts, uint32_t region, const char *name);
/* `change` is 1 for a begin, and -1 for an end. Any region may be given. */
void state_counts_add(state_counts *counts, uint32_t region, int change, bool is_whole_run);
/* Whether more of its calls stay open than any recursion explains. */
bool state_piles_up(const state_counts *counts, uint32_t region);
/* Adds a line for each state that lacks ends, and frees the counts. */
void state_counts_finish(state_counts *counts, buffer *warnings);

#endif
