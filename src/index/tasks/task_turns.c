#include "index/tasks/task_turns.h"

#include "base/merge_heap.h"

#include <stdlib.h>

/* Enough to be worth starting a thread for. */
enum { TURNS_PER_BLOCK = 16384 };

struct thread_reader {
    struct cursor cursor;
    struct batch *batch; /* NULL if the lane cannot be opened. */
    size_t next;
};

struct turn_reader {
    struct thread_reader *threads;
    uint32_t thread_count;
    merge_heap order;
    batch_list spare;
};

/* Within a tick, a task is created before it runs, and a run of no length precedes one that ends
 * the task or goes on past the tick. */
enum precedence { NO_SWITCH, BRIEF_RUN, BRIEF_LAST_RUN, LASTING_RUN };

/* The precedence of a switch at `time`, if this later event settles it; else NO_SWITCH. */
static enum precedence precedence_given(const struct event *later, ticks time) {
    if (later->time > time)
        return LASTING_RUN;
    if (later->kind == EVENT_TASK_COMPLETE)
        return BRIEF_LAST_RUN;
    return later->kind == EVENT_TASK_SWITCH ? BRIEF_RUN : NO_SWITCH;
}

/* Reads on with a copy of the cursor, and seldom more than one event. */
static enum precedence precedence_past_batch(struct cursor cursor, ticks time) {
    struct batch batch;
    while (cursor_begin_batch(&cursor, &batch)) {
        do {
            enum precedence found = precedence_given(&batch.events[batch.count - 1], time);
            if (found != NO_SWITCH)
                return found;
        } while (cursor_read_event(&cursor, &batch));
    }
    return LASTING_RUN;
}

static enum precedence precedence_of(const struct thread_reader *thread,
                                     const struct event *event) {
    if (event->kind != EVENT_TASK_SWITCH)
        return NO_SWITCH;
    const struct event *end = thread->batch->events + thread->batch->count;
    for (const struct event *later = event + 1; later < end; later++) {
        enum precedence found = precedence_given(later, event->time);
        if (found != NO_SWITCH)
            return found;
    }
    return precedence_past_batch(thread->cursor, event->time);
}

static struct merge_entry merge_entry_at(const struct thread_reader *thread, uint32_t number) {
    const struct event *event = &thread->batch->events[thread->next];
    return merge_entry_of(event->time, precedence_of(thread, event), number);
}

struct turn_reader *turn_reader_new(const struct index *index, uint32_t rank) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct turn_reader *reader = memory_new(1, sizeof *reader);
    reader->thread_count = process->lane_count;
    reader->threads = memory_new(process->lane_count, sizeof *reader->threads);
    for (uint32_t number = 0; number < process->lane_count; number++) {
        struct thread_reader *thread = &reader->threads[number];
        if (cursor_open(&thread->cursor, index->archive, process->first_lane + number) != 0)
            continue;
        thread->batch = memory_new(1, sizeof *thread->batch);
        if (cursor_read(&thread->cursor, thread->batch))
            merge_heap_add(&reader->order, merge_entry_at(thread, number));
    }
    return reader;
}

static void free_batches(batch_list *batches) {
    array_each(batch, batches)
        free(*batch);
    array_free(batches);
}

void turn_reader_free(struct turn_reader *reader) {
    for (uint32_t number = 0; number < reader->thread_count; number++) {
        if (reader->threads[number].batch)
            cursor_close(&reader->threads[number].cursor);
        free(reader->threads[number].batch);
    }
    free_batches(&reader->spare);
    array_free(&reader->order);
    free(reader->threads);
    free(reader);
}

void turn_block_free(struct turn_block *block) {
    array_free(&block->turns);
    free_batches(&block->spent);
}

static void cut_turn(struct thread_reader *thread, uint32_t number, struct turn *turn) {
    const struct batch *batch = thread->batch;
    const struct event *first = &batch->events[thread->next];
    turn->batch = batch;
    turn->thread = number;
    turn->first = (uint16_t)thread->next;
    turn->has_record = is_for_scheduler(first->kind) && first->kind != EVENT_TEAM &&
                       read_task_record(batch, first, &turn->record);
    do
        thread->next++;
    while (thread->next < batch->count && !is_for_scheduler(batch->events[thread->next].kind));
    turn->end = (uint16_t)thread->next;
}

static bool read_batch(struct turn_reader *reader, struct thread_reader *thread,
                       struct turn_block *block) {
    array_push(&block->spent, thread->batch);
    thread->batch = reader->spare.count > 0 ? reader->spare.items[--reader->spare.count]
                                            : memory_new(1, sizeof *thread->batch);
    thread->next = 0;
    return cursor_read(&thread->cursor, thread->batch);
}

INLINE_CALLS void turns_read(struct turn_reader *reader, struct turn_block *block) {
    enum { BATCHES_PER_BLOCK = 256 };
    while (block->spent.count > 0)
        array_push(&reader->spare, block->spent.items[--block->spent.count]);
    array_reserve(&block->turns, TURNS_PER_BLOCK);
    size_t count = 0;
    while (reader->order.count > 0 && count < TURNS_PER_BLOCK &&
           block->spent.count < BATCHES_PER_BLOCK) {
        uint32_t number = merge_heap_top(&reader->order);
        struct thread_reader *thread = &reader->threads[number];
        cut_turn(thread, number, &block->turns.items[count++]);
        if (thread->next == thread->batch->count && !read_batch(reader, thread, block))
            merge_heap_drop_top(&reader->order);
        /* Otherwise it keeps the lead: a task's stack must be known when another thread takes it.
         */
        else if (is_for_scheduler(thread->batch->events[thread->next].kind))
            merge_heap_replace_top(&reader->order, merge_entry_at(thread, number));
    }
    block->turns.count = count;
}
