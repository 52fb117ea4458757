/* Non-blocking collectives, from start to completion, in a side table. */
#ifndef TVIEW_INDEX_MPI_NONBLOCKING_H
#define TVIEW_INDEX_MPI_NONBLOCKING_H

#include "index/query/side_tables.h"

/* A non-blocking collective, on the lane that started it. Only its completion names it. */
struct nonblocking {
    struct range span;     /* Without a completion, up to the lane's last event. */
    position start;        /* NO_POSITION if not recorded; `span` starts at completion. */
    position completion;   /* NO_POSITION if not recorded. */
    const char *operation; /* These three are NULL or NONE without a completion. */
    uint32_t completing_lane;
    uint32_t communicator;
};

extern const struct side_table nonblocking_table;

/* Returns false to stop. The collective lives as long as the index. */
typedef bool nonblocking_handler(void *context, const struct nonblocking *collective);

/* Hands over the lane's collectives that overlap the range, in order of start. One of no length
 * overlaps a range that holds its instant. Returns false if the handler stopped. */
bool collectives_outstanding(const struct index *index, uint32_t lane, struct range range,
                             nonblocking_handler *handle, void *context);

/* Reads the record of a collective's completion. Returns false if there is none. */
bool nonblocking_fields(struct query *query, const struct nonblocking *collective,
                        struct collective_event *fields);

struct started {
    const struct nonblocking *collective; /* NULL if none was found. */
    uint32_t lane;
};

/* These find the last collective that a lane started, or completed, before a step. */
struct started nonblocking_started_before(const struct index *index, uint32_t lane, position step);
struct started nonblocking_completed_before(const struct index *index, uint32_t lane,
                                            position step);

/* Finds the same collective on another rank, by its number on the communicator. There is none if a
 * lost record leaves that number unknown on either rank. */
struct started nonblocking_counterpart(const struct index *index, struct started own,
                                       uint32_t rank);

#endif
