/* The steps of standstill_find, in order. */
#ifndef TVIEW_ANALYSIS_HANG_STANDSTILL_STEPS_H
#define TVIEW_ANALYSIS_HANG_STANDSTILL_STEPS_H

#include "analysis/hang/standstill.h"

/* How far back a thread's open requests and habits are looked for. */
enum { LEAVES_LOOKED_BACK = 32 };

static inline size_t first_leaf_looked_at(const struct tree *tree) {
    return tree_leaf_count(tree) - SMALLER(tree_leaf_count(tree), LEAVES_LOOKED_BACK);
}

/* What a call path did on its earlier calls. Start zeroed. */
struct habit {
    uint32_t value;
    uint32_t times;
    bool varies;
};

static inline void habit_note(struct habit *habit, uint32_t value) {
    habit->varies |= habit->times > 0 && habit->value != value;
    habit->value = value;
    habit->times++;
}

/* NONE unless it was always the same, and more than once. */
static inline uint32_t habit_value(const struct habit *habit) {
    return habit->times > 1 && !habit->varies ? habit->value : NONE;
}

void standstill_read_ends(struct standstill *standstill, const cancel_token *cancel);
void standstill_link_messages(struct standstill *standstill, const cancel_token *cancel);
void standstill_link_collectives(struct standstill *standstill, const cancel_token *cancel);
void standstill_find_deadlock(struct standstill *standstill);
/* It takes back a deadlock that is only how the kill found a healthy run. */
void standstill_judge_progress(struct standstill *standstill, const cancel_token *cancel);

/* Takes over the ranks, which may repeat and be in any order. Returns NONE if there are none. */
uint32_t standstill_add_set(struct standstill *standstill, index_array ranks, bool needs_all);
void sort_without_repeats(index_array *numbers);

#endif
