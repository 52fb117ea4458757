/* Who held a lock, and who waited for it. */
#ifndef TVIEW_INDEX_THREADS_LOCKS_H
#define TVIEW_INDEX_THREADS_LOCKS_H

#include "index/threads/thread_marks.h"

/* When the call that acquires was entered. If the record does not stand at the start of a call,
 * nothing says that the thread waited, and this is the record's own time. */
ticks lock_asked_at(struct query *query, const struct thread_mark *acquire);

/* The wait for a lock: from asking for it to the previous holder's release, within the call that
 * acquires. It may be empty. */
struct range lock_wait(struct query *query, uint32_t lane, position acquire, struct range asking,
                       ticks released);

/* For an acquire, finds the previous holder's release; for a release, the next holder's acquire. It
 * searches near the record on each of the process's threads. */
bool find_lock_partner(struct query *query, const struct thread_mark *mark,
                       struct thread_mark *partner);

/* One holder's turn. Acquiring a lock again while holding it is part of the same turn. */
struct lock_hold {
    uint64_t lock;
    uint32_t order;
    uint32_t lane;
    position step; /* The step of the acquire. */
    ticks asked;
    struct range span; /* Without a release, it ends with the lane. */
    bool released;
};

typedef ARRAY(struct lock_hold) lock_holds;

/* A rank's turns that are waited for or held in the window, by lock and in the lock's order. */
lock_holds lock_holds_in_window(struct query *query, uint32_t rank, struct range window);

#endif
