/* The call paths that made others wait, and how their time is spread over the ranks. */
#ifndef TVIEW_ANALYSIS_FINDINGS_SUSPECTS_H
#define TVIEW_ANALYSIS_FINDINGS_SUSPECTS_H

#include "analysis/findings/inquiry.h"
#include "analysis/waits/causes.h"

/* Some causes taken together. */
struct suspect {
    double cost;
    double direct;
    const struct cause *heaviest;
    double heaviest_cost;
};

void suspect_add(const struct inquiry *inquiry, struct suspect *suspect, const struct cause *cause);

/* The cause's own, or a flush where its path is one. */
enum excuse excuse_of(const struct inquiry *inquiry, const struct cause *cause);
/* All the causes of the selected waits that have this excuse. */
struct suspect suspect_with_excuse(const struct inquiry *inquiry, enum excuse excuse);

/* A rank is compared with the selected ones; with all, if it is not among them. */
bool is_compared_with(const struct inquiry *inquiry, uint32_t rank, uint32_t suspect_rank);

/* The busy time of one path. A rank's is the mean of its lanes that have any. */
struct rank_times {
    double *by_rank; /* 0 for those not compared. The caller frees them. */
    double median;   /* The lower one, so that of two ranks it is the other's. */
    double least;
    double most;
    double sum;
    uint32_t ranks;
};

struct rank_times rank_times_of(const struct inquiry *inquiry, uint32_t path,
                                uint32_t suspect_rank);

/* "Rank 1", "Ranks 1 and 5", "The ranks on node n7". They must be in order. */
void name_ranks(const struct inquiry *inquiry, const index_array *ranks, buffer *text);

/* "; the other ranks wait", for tell_victims to go on from. */
const char *others_wait(const struct inquiry *inquiry, const struct suspect *suspect,
                        uint32_t ranks);

/* Ends the title with who waits for how long, and places the finding. `them` is what they wait for.
 */
void tell_victims(struct inquiry *inquiry, const struct suspect *suspect, const char *them,
                  struct finding *finding);

#endif
