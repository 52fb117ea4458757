/* When a thread has non-blocking MPI requests outstanding, and what it does meanwhile. A request is
 * outstanding from the record of its start to that of its completion or cancellation. One that
 * lacks either on this thread does not count. */
#ifndef TVIEW_ANALYSIS_WAITS_REQUESTS_H
#define TVIEW_ANALYSIS_WAITS_REQUESTS_H

#include "index/query/query.h"

struct request_time {
    ticks outstanding;
    ticks outside_mpi; /* The part of that time outside MPI. */
};

/* A longest unbroken stretch with any request outstanding. */
struct request_stretch {
    struct range span;
    struct request_time so_far; /* The sum of the stretches up to and with this one. */
};

struct lane_requests {
    bool is_known;
    ARRAY(struct request_stretch) stretches; /* In order. */
};

struct request_log {
    size_t lane_count;
    struct lane_requests lanes[];
};

struct request_log *request_log_new(size_t lane_count);
/* `log` may be NULL. */
void request_log_free(struct request_log *log);

/* Reads a lane of an unfiltered index, unless that is done. Threads may ask for different lanes at
 * once. A lane stays empty and unknown if the query is cancelled. */
const struct lane_requests *requests_of_lane(struct request_log *log, struct query *query,
                                             uint32_t lane);

#endif
