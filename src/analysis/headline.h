/* What a first look at a run should tell. It is read from the roots of the trees, so that it costs
 * next to nothing however long the run is. */
#ifndef TVIEW_ANALYSIS_HEADLINE_H
#define TVIEW_ANALYSIS_HEADLINE_H

#include "index/query/class_times.h"
#include "load/trace.h"
#include "model/selection.h"

struct headline {
    bool is_made;
    bool is_compared;
    struct rank_set ranks; /* That it is about. */

    bool has_startup; /* The run calls MPI_Init. */
    /* The share of the run until MPI_Init ends, if that hides the rest; else 0. All other figures
     * are then of the time from there to MPI_Finalize. */
    double startup;
    size_t rank_count;          /* Whose main threads are summed. */
    bool has_other_lanes;       /* With events. */
    double shares[GROUP_COUNT]; /* Of the main threads' time. */
    double unknown[LANE_ENDS];  /* The same. */

    size_t stopped_ranks; /* That end inside an MPI call. */

    /* The ranks' main threads are compared; with one rank, its workers. */
    size_t compared;
    uint32_t odd_lane;    /* One that works clearly more than all others, or NONE. */
    enum group odd_group; /* In which: the application, or else I/O. */
    double odd_share;     /* Its share of the time in that group, */
    double usual_share;   /* and the median. */
    double least_work;    /* These two are shares of the time. They are equal if nobody can tell. */
    double most_work;

    double worker_work;    /* The share of the OpenMP workers' time; negative without any. */
    double busiest_stream; /* The same for the busiest GPU stream. */
};

/* Of a loaded trace, without its filters. A run that is compared with another leaves out any
 * start-up, so that both speak of the same part. */
struct headline headline_of(const struct trace *trace, const struct rank_set *ranks,
                            bool is_compared, const cancel_token *cancel);

#endif
