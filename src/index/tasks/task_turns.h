/* Cuts a process's events into turns, each from one task record of a thread to its next. Threads
 * depend on each other only at those records, so they are merged by time only there. */
#ifndef TVIEW_INDEX_TASKS_TASK_TURNS_H
#define TVIEW_INDEX_TASKS_TASK_TURNS_H

#include "index/tree/index.h"
#include "otf2/events/task_records.h"

/* Consecutive events of one thread. Only the first can be a record for the scheduler. */
struct turn {
    const struct batch *batch;
    struct task_record record; /* The first event's record, if `has_record`. */
    uint32_t thread;
    uint16_t first;
    uint16_t end;
    bool has_record;
};

typedef ARRAY(struct batch *) batch_list;

/* Some turns in order. They are valid until the block is filled again. A zeroed block is empty. */
struct turn_block {
    ARRAY(struct turn) turns;
    batch_list spent; /* Batches that no later block refers to. */
};

static inline bool is_for_scheduler(enum event_kind kind) {
    return kind_bit(kind) & (kind_bit(EVENT_TASK_SWITCH) | kind_bit(EVENT_TASK_COMPLETE) |
                             kind_bit(EVENT_TASK_CREATE) | kind_bit(EVENT_TEAM));
}

struct turn_reader *turn_reader_new(const struct index *index, uint32_t rank);
void turn_reader_free(struct turn_reader *reader);

/* Replaces the block's turns with the next ones; at the end there are none. Meanwhile another
 * thread may read the block that was filled last. */
void turns_read(struct turn_reader *reader, struct turn_block *block);
void turn_block_free(struct turn_block *block);

#endif
