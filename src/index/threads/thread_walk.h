/* Steps through a lane's team, thread and lock records, in either direction. Unlike a search, a
 * walk lets its caller use the query between two records. */
#ifndef TVIEW_INDEX_THREADS_THREAD_WALK_H
#define TVIEW_INDEX_THREADS_THREAD_WALK_H

#include "index/query/query.h"
#include "otf2/events/thread_records.h"

/* What a walk may decode when somebody waits for it: 4,096 events, not counting the leaves that
 * have no record of its kinds. */
enum { NEARBY_LEAVES = 16 };

/* A record, and where it stands. */
struct thread_mark {
    uint32_t lane;
    uint32_t path;
    position step;
    ticks time;
    struct thread_record record;
};

struct thread_walk {
    struct query *query;
    uint32_t lane;
    position next; /* NO_POSITION when none is left. */
    enum direction direction;
    kind_mask kinds;
    size_t leaves_left;
};

/* These walk over NEARBY_LEAVES. They start at a step, that one included; beside a mark; and at a
 * time, all records of that time included. */
struct thread_walk walk_from_step(struct query *query, uint32_t lane, position step,
                                  enum direction direction, enum event_kind kind);
struct thread_walk walk_from_mark(struct query *query, const struct thread_mark *mark,
                                  enum direction direction, enum event_kind kind);
struct thread_walk walk_from_time(struct query *query, uint32_t lane, ticks time,
                                  enum direction direction, enum event_kind kind);

/* Passes over corrupt records. */
bool walk_next(struct thread_walk *walk, struct thread_mark *mark);

/* An enter or a leave, whether or not a filter hides its call. */
struct move {
    position step;
    uint32_t path; /* After it. */
    struct event event;
};

/* The nearest beyond `step`, in the same leaf or the one beside it. */
bool nearest_move(struct query *query, uint32_t lane, position step, enum direction direction,
                  struct move *move);

/* The stack once a member has entered the parallel region of the team that it begins. */
uint32_t path_inside_team(struct query *query, const struct thread_mark *begin);

/* Whether calls after this team's or thread's begin continue another thread's path. A thread that
 * has calls open already goes on from those. */
static inline bool begins_as_worker(const struct thread_mark *begin) {
    if (begin->path != PATH_ROOT)
        return false;
    if (begin->record.action == THREAD_BEGIN)
        return begin->record.thread != NO_THREAD;
    return begin->record.forker != NONE && begin->record.forker != begin->lane;
}

#endif
