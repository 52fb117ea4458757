/* The figures of the timeline's headline. They are read from the roots of the trees, so they cost
 * next to nothing however long the run is. */
#ifndef TVIEW_ANALYSIS_HEADLINE_H
#define TVIEW_ANALYSIS_HEADLINE_H

#include "index/query/class_times.h"
#include "load/trace.h"
#include "model/selection.h"

struct headline {
    bool is_made;
    bool is_compared;
    struct rank_set ranks; /* The ranks that it covers. */

    bool has_startup; /* The run calls MPI_Init. */
    /* The share of the run until MPI_Init ends, if that hides the rest; else 0. All other figures
     * are then of the time from there to MPI_Finalize. */
    double startup;
    size_t rank_count;          /* How many ranks' main threads are summed. */
    bool has_other_lanes;       /* Other lanes have events too. */
    double shares[GROUP_COUNT]; /* Shares of the main threads' time. */
    double unknown[LANE_ENDS];  /* Shares of that time after the lanes' ends. */

    size_t stopped_ranks; /* Ranks that end inside an MPI call. */

    /* How many lanes are compared: the ranks' main threads or, with one rank, its workers. */
    size_t compared;
    uint32_t odd_lane;    /* A lane that works clearly more than all others, or NONE. */
    enum group odd_group; /* Its extra work: application, or else I/O. */
    double odd_share;     /* Its share of the time in that group, */
    double usual_share;   /* and the median. */
    double least_work;    /* Least and most share of time at work; equal if unknown. */
    double most_work;

    double worker_work;    /* The share of the OpenMP workers' time; negative without any. */
    double busiest_stream; /* The same for the busiest GPU stream. */
};

/* Sums up a loaded trace, ignoring its filters. A run that is compared with another leaves out its
 * start-up, so that both headlines cover the same part. */
struct headline headline_of(const struct trace *trace, const struct rank_set *ranks,
                            bool is_compared, const cancel_token *cancel);

#endif
