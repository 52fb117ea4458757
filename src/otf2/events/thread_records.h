/* Reads the fields of team, thread and lock records. */
#ifndef TVIEW_OTF2_EVENTS_THREAD_RECORDS_H
#define TVIEW_OTF2_EVENTS_THREAD_RECORDS_H

#include "otf2/events/cursor.h"

enum thread_action {
    THREAD_FORK,
    THREAD_JOIN,
    THREAD_TEAM_BEGIN,
    THREAD_TEAM_END,
    THREAD_CREATE,
    THREAD_BEGIN,
    THREAD_WAIT,
    THREAD_END,
    THREAD_ACQUIRE,
    THREAD_RELEASE
};

/* Each action fills in the fields that it has. */
struct thread_record {
    enum thread_action action;
    uint32_t requested_threads;
    uint32_t team;   /* A communicator, or NONE if the trace does not define it. */
    uint32_t forker; /* The lane of this process that forks that team, or NONE. */
    /* Pairs a create with a begin, and an end with a wait, within a process. */
    uint64_t thread;
    uint64_t lock; /* Identifies the lock within a process. */
    /* Counts a lock's holders; one that acquires it again keeps its number. Trust only an
     * acquire's: EZTrace may give a release the number of the next holder. */
    uint32_t order;
};

/* The `thread` of a record that has no partner. */
#define NO_THREAD UINT64_MAX

/* Takes an EVENT_TEAM, EVENT_THREAD or EVENT_LOCK, and returns false if its record is corrupt. */
bool read_thread_record(const struct batch *batch, const struct event *event,
                        struct thread_record *record);

const char *lock_paradigm(uint64_t lock);
uint32_t lock_number(uint64_t lock);

#endif
