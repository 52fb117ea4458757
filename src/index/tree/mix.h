/* A mix holds each default class's share of the time in a leaf or a node. Its size does not depend
 * on how many regions there are. */
#ifndef TVIEW_INDEX_TREE_MIX_H
#define TVIEW_INDEX_TREE_MIX_H

#include "index/tree/classes.h"
#include "index/tree/path_totals.h"

enum { MIX_CLASSES = 7, WHOLE_SHARE = 255 };

/* A filter or too many classes leave a mix zeroed, and then the events must be read. */
struct mix {
    uint16_t classes;            /* A bit for each class that has any time. */
    uint8_t shares[MIX_CLASSES]; /* In the order of those bits. They add up to WHOLE_SHARE. */
    uint8_t is_one_stack;        /* No call begins or ends. */
};

_Static_assert(FIRST_OWN_CLASS <= 16, "a mix has a bit for each default class");

struct mix mix_of_totals(const struct classifier *classifier, const struct total *totals,
                         size_t count);

/* How the time of each default class in a node divides among other classes, such as those that a
 * filter leaves. Only `targets` needs to start zeroed. */
struct class_split {
    uint32_t targets[FIRST_OWN_CLASS];
    double class_times[FIRST_OWN_CLASS];
    double times[FIRST_OWN_CLASS][MOST_CLASSES];
};

void split_add(struct class_split *split, unsigned from, unsigned to, ticks time);
/* Whether the split moves each class of the mix whole, to a single target class. */
bool split_is_exact(const struct class_split *split, struct mix mix);

/* Estimates a leaf's shares of the target classes, out of WHOLE_SHARE, by dividing its mix as its
 * node's time divides. Returns a bit for each class whose share it set. */
uint32_t split_shares(const struct class_split *split, struct mix mix, double shares[MOST_CLASSES]);
/* Returns those shares as a mix. The target classes must be default classes. */
struct mix split_mix(const struct class_split *split, struct mix mix);

static inline bool mix_is_sound(struct mix mix) {
    return __builtin_popcount(mix.classes) <= MIX_CLASSES;
}

/* Takes the lowest class out of a set that is not empty. */
static inline unsigned take_class(uint32_t *set) {
    unsigned lowest = (unsigned)__builtin_ctz(*set);
    *set &= *set - 1;
    return lowest;
}

#endif
