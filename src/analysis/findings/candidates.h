/* The call paths that made others wait, and how their time is spread over the ranks. */
#ifndef TVIEW_ANALYSIS_FINDINGS_CANDIDATES_H
#define TVIEW_ANALYSIS_FINDINGS_CANDIDATES_H

#include "analysis/findings/context.h"
#include "analysis/waits/causes.h"

/* Some causes taken together. */
struct candidate {
    double cost;
    double direct;
    const struct cause *heaviest;
    double heaviest_cost;
};

void candidate_add(const struct findings_context *context, struct candidate *candidate,
                   const struct cause *cause);

/* The cause's own, or a flush where its path is one. */
enum external_cause external_cause_of(const struct findings_context *context,
                                      const struct cause *cause);
/* All the causes of the selected waits that have this external cause. */
struct candidate candidate_with_external_cause(const struct findings_context *context,
                                               enum external_cause external);

/* A rank is compared with the selected ones; with all, if it is not among them. */
bool is_compared_with(const struct findings_context *context, uint32_t rank,
                      uint32_t candidate_rank);

/* The busy time of one path. A rank's is the mean of its lanes that have any. */
struct rank_times {
    double *by_rank; /* 0 for those not compared. The caller frees them. */
    double median;   /* The lower one, so that of two ranks it is the other's. */
    double least;
    double most;
    double sum;
    uint32_t ranks;
};

struct rank_times rank_times_of(const struct findings_context *context, uint32_t path,
                                uint32_t candidate_rank);

/* "Rank 1", "Ranks 1 and 5", "The ranks on node n7". They must be in order. */
void name_ranks(const struct findings_context *context, const index_array *ranks, buffer *text);

/* "; the other ranks wait", for tell_victims to go on from. */
const char *others_wait(const struct findings_context *context, const struct candidate *candidate,
                        uint32_t ranks);

/* Ends the title with who waits for how long, and places the finding. `them` is what they wait for.
 */
void tell_victims(struct findings_context *context, const struct candidate *candidate,
                  const char *them, struct finding *finding);

#endif
