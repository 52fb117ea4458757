/* The call paths that made others wait, and how their time is spread over the ranks. */
#ifndef TVIEW_ANALYSIS_FINDINGS_CANDIDATES_H
#define TVIEW_ANALYSIS_FINDINGS_CANDIDATES_H

#include "analysis/findings/context.h"
#include "analysis/waits/causes.h"

/* A candidate for a finding: the sum of several causes of waits. */
struct candidate {
    double cost;
    double direct;
    const struct cause *heaviest;
    double heaviest_cost;
    bool has_callees; /* Costs of its callees are rolled up into it. */
};

/* Whether the paths that are rolled up into it have no common caller. */
static inline bool is_spread_over_all(const struct candidate *candidate) {
    return candidate->has_callees && candidate->heaviest->path == PATH_ROOT;
}

double cost_of_cause(const struct findings_context *context, const struct cause *cause);
void candidate_add(const struct findings_context *context, struct candidate *candidate,
                   const struct cause *cause);

/* Returns the cause's external cause, or a flush if its path is one of the tracer's flushes. */
enum external_cause external_cause_of(const struct findings_context *context,
                                      const struct cause *cause);
/* All the causes of the selected waits that have this external cause. */
struct candidate candidate_with_external_cause(const struct findings_context *context,
                                               enum external_cause external);

/* Whether to compare `rank` with a candidate: selected ranks are, or all if it is unselected. */
bool is_compared_with(const struct findings_context *context, uint32_t rank,
                      uint32_t candidate_rank);

/* The busy time of one path. A rank's is the mean of its lanes that have any. */
struct rank_times {
    double *by_rank; /* 0 for ranks not compared. The caller frees the array. */
    double median;   /* The lower median, so that of two ranks it is the faster's. */
    double least;
    double most;
    double sum;
    uint32_t ranks;
};

struct rank_times rank_times_of(const struct findings_context *context, uint32_t path,
                                uint32_t candidate_rank);

/* Names ranks, given in order: "Rank 1", "Ranks 1 and 5", "The ranks on node n7". */
void name_ranks(const struct findings_context *context, const index_array *ranks, buffer *text);

/* Returns a clause such as "; the other ranks wait", which tell_victims continues. */
const char *others_wait(const struct findings_context *context, const struct candidate *candidate,
                        uint32_t ranks);

/* Ends the title with who waits for how long, and places the finding. `them` is what they wait for.
 */
void tell_victims(struct findings_context *context, const struct candidate *candidate,
                  const char *them, struct finding *finding);

#endif
