#include "export/rank_scan.h"

#include "base/merge_heap.h"

struct thread {
    const struct tree *tree;
    struct cursor cursor;
    struct batch batch;
    size_t leaves_read;
    size_t next; /* In the batch. */
    struct scanned record;
};

static bool read_leaf(struct index *index, struct thread *thread) {
    if (thread->leaves_read == tree_leaf_count(thread->tree))
        return false;
    const struct leaf *leaf = &thread->tree->leaves.items[thread->leaves_read++];
    cursor_seek(&thread->cursor, leaf->offset, leaf->start);
    thread->batch.count = 0;
    cursor_read(&thread->cursor, &thread->batch);
    if (thread->batch.count < leaf->events) {
        atomic_store(&index->stale, true);
        return false;
    }
    thread->batch.count = leaf->events;
    thread->next = 0;
    return true;
}

static bool advance(struct index *index, struct thread *thread, const cancel_token *cancel) {
    do {
        while (thread->next < thread->batch.count) {
            size_t step = thread->next++;
            const struct event *event = &thread->batch.events[step];
            if (event->kind <= EVENT_CONTEXT_LEAVE || event->kind == EVENT_COUNTER)
                continue;
            thread->record.event = event;
            thread->record.mark.time = event->time;
            thread->record.mark.position = position_of(thread->leaves_read - 1, step);
            return true;
        }
    } while (!cancelled(cancel) && read_leaf(index, thread));
    return false;
}

/* Returns false, with the cursor closed, if the lane has no record to hand over. */
static bool start_thread(struct index *index, struct thread *thread, uint32_t lane,
                         const cancel_token *cancel) {
    thread->tree = index_tree(index, lane);
    thread->record = (struct scanned){.mark.lane = lane, .batch = &thread->batch};
    if (thread->tree->events == 0)
        return false;
    if (cursor_open(&thread->cursor, index->archive, lane) != 0) {
        atomic_store(&index->stale, true);
        return false;
    }
    if (advance(index, thread, cancel))
        return true;
    cursor_close(&thread->cursor);
    return false;
}

void rank_scan(struct index *index, uint32_t rank, const cancel_token *cancel, scan_handler *handle,
               void *context) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct thread *threads = memory_new(process->lane_count, sizeof *threads);
    merge_heap merging = {0};
    for (uint32_t i = 0; i < process->lane_count; i++)
        if (start_thread(index, &threads[i], process->first_lane + i, cancel))
            merge_heap_add(&merging, merge_entry_of(threads[i].record.mark.time, 0, i));
    while (merging.count > 0 && handle(context, &threads[merge_heap_top(&merging)].record)) {
        uint32_t leader = merge_heap_top(&merging);
        if (advance(index, &threads[leader], cancel)) {
            merge_heap_replace_top(&merging,
                                   merge_entry_of(threads[leader].record.mark.time, 0, leader));
        } else {
            cursor_close(&threads[leader].cursor);
            merge_heap_drop_top(&merging);
        }
    }
    for (; merging.count > 0; merge_heap_drop_top(&merging))
        cursor_close(&threads[merge_heap_top(&merging)].cursor);
    array_free(&merging);
    free(threads);
}
