#include "index/lane_builder.h"

#include "index/tree_writer.h"
#include "index/walker.h"
#include "otf2/fields.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LEAVES_PER_PROGRESS = 1024 };

/* A path's figures in the open leaf. */
struct running_total {
    ticks time;
    ticks longest;
    uint32_t calls;
    uint32_t touched;
};

struct collective_count {
    uint64_t count;
    size_t next_mark; /* The first leaf that may get a mark. */
};

struct lane_builder {
    struct index *index;
    atomic_size_t *progress;
    const cancel_token *cancel;
    struct walker walker;
    struct tree_writer writer;
    ARRAY(struct running_total) running; /* By path. */
    index_array touched;                 /* The paths that the open leaf has seen. */
    ARRAY(struct total) totals;
    ticks entered_at[PATH_MAX_DEPTH + 1]; /* By depth. */
    struct batch batch;
    const struct event *aside[BATCH_SIZE]; /* Its events that leave the stack alone. */
    size_t aside_count;

    /* The lane at hand. */
    uint32_t lane;
    struct lane_result *result;
    struct cursor cursor;
    struct stack stack;
    ticks time;
    struct leaf leaf;
    struct sorter *sorter;
    ARRAY(struct collective_count) collective_counts;
    struct map count_by_communicator;
};

struct lane_builder *lane_builder_new(struct index *index, atomic_size_t *progress,
                                      const cancel_token *cancel) {
    struct lane_builder *builder = memory_new(1, sizeof *builder);
    builder->index = index;
    builder->progress = progress;
    builder->cancel = cancel;
    builder->walker = (struct walker){.paths = index->paths, .context_paths = index->context_paths};
    builder->writer.paths = index->paths;
    return builder;
}

void lane_builder_free(struct lane_builder *builder) {
    if (!builder)
        return;
    walker_free(&builder->walker);
    tree_writer_free(&builder->writer);
    array_free(&builder->running);
    array_free(&builder->touched);
    array_free(&builder->totals);
    array_free(&builder->collective_counts);
    free(builder);
}

/* Makes room for every path that the walker knows, so that the inner loop need not check. */
static void keep_up_with_walker(struct lane_builder *builder) {
    while (builder->running.count < builder->walker.slots.count)
        array_push(&builder->running, (struct running_total){0});
    array_reserve(&builder->touched, builder->running.count + 1);
}

static struct running_total *touch(struct lane_builder *builder, uint32_t path) {
    struct running_total *total = &builder->running.items[path];
    if (!total->touched)
        builder->touched.items[builder->touched.count++] = path;
    total->touched = true;
    return total;
}

/* Follows enters and leaves along known paths, and returns the first event that needs more.
 * With the decoder, this is where the time goes, so it keeps its state in locals. */
NEVER_INLINE static const struct event *follow_plain_calls(struct lane_builder *builder,
                                                           const struct event *event,
                                                           const struct event *end) {
    struct path_slot *const slots = builder->walker.slots.items;
    struct running_total *const running = builder->running.items;
    const struct event **aside = builder->aside + builder->aside_count;
    struct stack stack = builder->stack;
    ticks time = builder->time;
    uint32_t depth = slots[stack.path].depth;
    uint32_t floor = SMALLER(builder->leaf.summary.floor, depth);

    for (; event < end; event++) {
        struct running_total *before = &running[stack.path];
        if (event->kind == EVENT_ENTER &&
            stack_try_enter(&stack, &builder->walker, slots, event->region)) {
            builder->entered_at[++depth] = event->time;
            running[stack.path].calls++;
        } else if (event->kind == EVENT_LEAVE && stack_try_leave(&stack, slots, event->region)) {
            ticks length = event->time - builder->entered_at[depth--];
            before->longest = LARGER(before->longest, length);
            floor = SMALLER(floor, depth);
        } else if (!event_moves_stack(event->kind)) {
            *aside++ = event;
            continue;
        } else {
            break;
        }
        before->time += event->time - time;
        time = event->time;
        if (UNLIKELY(!running[stack.path].touched))
            touch(builder, stack.path);
    }
    builder->aside_count = (size_t)(aside - builder->aside);
    builder->stack = stack;
    builder->time = time;
    builder->leaf.summary.floor = (uint16_t)floor;
    return event;
}

static void advance_time(struct lane_builder *builder, uint32_t path, ticks time) {
    builder->running.items[path].time += time - builder->time;
    builder->time = time;
}

static void end_calls(struct lane_builder *builder, uint32_t before, const struct step *step) {
    const struct path_slot *slots = builder->walker.slots.items;
    uint32_t first_ended = step->kept + 1U;
    uint32_t last_ended =
        step_moves_frames(&builder->walker, step) ? first_ended : slots[before].depth;
    for (uint32_t path = before; slots[path].depth >= first_ended; path = slots[path].parent) {
        if (slots[path].depth > last_ended)
            continue;
        struct running_total *total = touch(builder, path);
        total->longest =
            LARGER(total->longest, step->time - builder->entered_at[slots[path].depth]);
    }
    for (uint32_t depth = last_ended + 1; depth <= slots[before].depth; depth++)
        builder->entered_at[depth - 1] = builder->entered_at[depth];
}

/* What follow_plain_calls does, for any step. */
static void account_for_step(struct lane_builder *builder, uint32_t before,
                             const struct step *step) {
    keep_up_with_walker(builder);
    advance_time(builder, before, step->time);
    end_calls(builder, before, step);
    touch(builder, step->path);
    const struct path_slot *slots = builder->walker.slots.items;
    uint32_t path = step->path;
    for (uint32_t i = 0; i < step->entered; i++, path = slots[path].parent) {
        builder->entered_at[slots[path].depth] = step->time;
        touch(builder, path)->calls++;
    }
    builder->leaf.summary.floor = SMALLER(builder->leaf.summary.floor, step->kept);
}

static enum step_result follow_stack_event(struct lane_builder *builder,
                                           const struct event *event) {
    uint32_t before = builder->stack.path;
    struct step step;
    enum step_result result = walker_step(&builder->walker, &builder->stack, &builder->batch, event,
                                          &step, &builder->result->anomalies);
    if (result == STEP_DONE)
        account_for_step(builder, before, &step);
    return result;
}

static bool note_message(struct lane_builder *builder, const struct event *event) {
    struct message_event message;
    if (!read_message(&builder->batch, event, &message))
        return false;
    if (!builder->sorter)
        builder->sorter = sorter_new(builder->index->definitions,
                                     rank_of(builder->index->definitions, builder->lane));
    sorter_add(builder->sorter, &message);
    return true;
}

static bool note_collective(struct lane_builder *builder, const struct event *event) {
    struct collective_event collective;
    if (!read_collective(&builder->batch, event, &collective))
        return false;
    if (map_add(&builder->count_by_communicator, collective.communicator,
                builder->collective_counts.count))
        array_push(&builder->collective_counts, (struct collective_count){0});
    struct collective_count *seen =
        &builder->collective_counts
             .items[map_index(&builder->count_by_communicator, collective.communicator)];
    struct lane_index *lane = &builder->index->lanes[builder->lane];
    size_t leaf = lane->tree.leaves.count;
    if (leaf >= seen->next_mark) {
        array_push(&lane->collectives,
                   (struct collective_mark){collective.communicator, seen->count, leaf});
        seen->next_mark = leaf + LEAVES_PER_COLLECTIVE_MARK;
    }
    seen->count++;
    return true;
}

/* Such a record has a sound length, so the events after it can still be read. */
static void note_corrupt_fields(struct lane_builder *builder, const struct event *event) {
    char *path = archive_lane_path(builder->index->archive, builder->lane, "evt");
    size_t offset = cursor_offset_of(&builder->cursor, &builder->batch, event);
    char *detail = string_format("%s: corrupt record at byte %zu", path, offset);
    anomaly_add(&builder->result->anomalies,
                (struct anomaly){ANOMALY_CORRUPT_FIELDS, builder->lane, 1, event->time, detail});
    free(path);
}

static void note_events_aside(struct lane_builder *builder) {
    for (size_t i = 0; i < builder->aside_count; i++) {
        const struct event *event = builder->aside[i];
        bool sound = true;
        if (event_is_message(event->kind))
            sound = note_message(builder, event);
        else if (event->kind == EVENT_COLLECTIVE_END)
            sound = note_collective(builder, event);
        if (!sound)
            note_corrupt_fields(builder, event);
    }
    builder->aside_count = 0;
}

/* On failure, the batch ends before the event that failed. */
static enum step_result follow_batch(struct lane_builder *builder) {
    struct batch *batch = &builder->batch;
    const struct event *end = batch->events + batch->count;
    const struct event *event = follow_plain_calls(builder, batch->events, end);
    enum step_result result = STEP_DONE;
    while (event < end && (result = follow_stack_event(builder, event)) == STEP_DONE)
        event = follow_plain_calls(builder, event + 1, end);
    if (result != STEP_DONE)
        cursor_reject(&builder->cursor, batch, event);
    note_events_aside(builder);
    return result;
}

static void open_leaf(struct lane_builder *builder, size_t offset) {
    builder->time = builder->batch.events[0].time;
    builder->leaf = (struct leaf){.start = builder->time,
                                  .offset = offset,
                                  .path = builder->stack.path,
                                  .summary.floor = UINT16_MAX};
    touch(builder, builder->stack.path);
}

static void close_leaf(struct lane_builder *builder) {
    array_reserve(&builder->totals, builder->touched.count);
    for (size_t i = 0; i < builder->touched.count; i++) {
        uint32_t path = builder->touched.items[i];
        struct running_total *running = &builder->running.items[path];
        builder->totals.items[i] =
            (struct total){running->time, running->longest, running->calls, path};
        *running = (struct running_total){0};
    }
    tree_writer_add(&builder->writer, builder->leaf, builder->totals.items, builder->touched.count);
    builder->touched.count = 0;
}

/* Calls that are still open end with the lane's last event. */
static void close_last_leaf(struct lane_builder *builder) {
    const struct batch *batch = &builder->batch;
    struct tree *tree = builder->writer.tree;
    ticks last =
        tree->last_leaf_events ? batch->events[tree->last_leaf_events - 1].time : builder->time;
    uint32_t open_path = builder->stack.path;
    uint32_t open_calls = builder->walker.slots.items[open_path].depth;
    if (open_calls > 0)
        anomaly_add(&builder->result->anomalies,
                    (struct anomaly){ANOMALY_UNFINISHED_CALL, builder->lane, open_calls,
                                     builder->entered_at[1], NULL});
    account_for_step(builder, open_path, &(struct step){.time = last, .path = PATH_ROOT});
    close_leaf(builder);
    tree_writer_finish(&builder->writer, last, open_path);
}

static enum step_result follow_lane(struct lane_builder *builder, size_t *progress_made) {
    struct cursor *cursor = &builder->cursor;
    struct tree *tree = builder->writer.tree;
    enum step_result result = STEP_DONE;
    bool leaf_is_open = false;
    for (size_t offset = 0; !cancelled(builder->cancel) && cursor_read(cursor, &builder->batch);
         offset = cursor->offset) {
        if (leaf_is_open) {
            advance_time(builder, builder->stack.path, builder->batch.events[0].time);
            close_leaf(builder);
        }
        open_leaf(builder, offset);
        leaf_is_open = true;
        result = follow_batch(builder);
        tree->last_leaf_events = (uint32_t)builder->batch.count;
        if (tree->leaves.count % LEAVES_PER_PROGRESS == LEAVES_PER_PROGRESS - 1) {
            size_t progress =
                SMALLER(offset, cursor->file.size) * PROGRESS_PER_LANE / cursor->file.size;
            atomic_fetch_add(builder->progress, progress - *progress_made);
            *progress_made = progress;
        }
    }
    if (leaf_is_open)
        close_last_leaf(builder);
    tree->events = cursor->events;
    return result;
}

static void note_damage(struct lane_builder *builder, enum anomaly_kind kind, const char *cause) {
    struct lane_index *lane = &builder->index->lanes[builder->lane];
    char *path = archive_lane_path(builder->index->archive, builder->lane, "evt");
    ticks time = lane->tree.events ? tree_range(&lane->tree).end : NO_TIME;
    anomaly_add(
        &builder->result->anomalies,
        (struct anomaly){kind, builder->lane, 1, time, string_format("%s: %s", path, cause)});
    lane->damaged = true;
    free(path);
}

static void note_ending(struct lane_builder *builder, enum step_result result) {
    const struct cursor *cursor = &builder->cursor;
    if (cursor->backward_steps > 0)
        anomaly_add(&builder->result->anomalies,
                    (struct anomaly){ANOMALY_TIME_BACKWARDS, builder->lane, cursor->backward_steps,
                                     cursor->first_backward_step, NULL});
    char cause[128];
    if (result == STEP_PAST_LIMIT) {
        snprintf(cause, sizeof cause, "over %d nested calls or %d call paths at byte %zu",
                 PATH_MAX_DEPTH, PATH_MAX_COUNT, cursor->offset);
        note_damage(builder, ANOMALY_STACK_LIMIT, cause);
    } else if (cursor->state == CURSOR_CORRUPT) {
        snprintf(cause, sizeof cause, "corrupt record at byte %zu", cursor->offset);
        note_damage(builder, ANOMALY_CORRUPT_RECORD, cause);
    } else if (cursor->state == CURSOR_CUT) {
        snprintf(cause, sizeof cause, "the file is cut off after %zu bytes", cursor->file.size);
        note_damage(builder, ANOMALY_CUT_FILE, cursor->file.size ? cause : "the file is empty");
    }
}

static void load_local_definitions(struct lane_builder *builder) {
    struct error error;
    enum translation_state state = translation_load(builder->index->archive, builder->lane, &error);
    if (state == TRANSLATION_READ)
        builder->result->local_definitions = LOCAL_DEFINITIONS_USED;
    else if (state == TRANSLATION_ABSENT)
        builder->result->local_definitions = LOCAL_DEFINITIONS_ABSENT;
    else if (state == TRANSLATION_LOST)
        anomaly_add(&builder->result->anomalies,
                    (struct anomaly){ANOMALY_LOST_DEFINITIONS, builder->lane, 1, NO_TIME,
                                     string_copy(error.message)});
}

static int compare_marks(const void *left, const void *right) {
    const struct collective_mark *a = left;
    const struct collective_mark *b = right;
    return a->communicator != b->communicator ? COMPARE(a->communicator, b->communicator)
                                              : COMPARE(a->leaf, b->leaf);
}

void lane_build(struct lane_builder *builder, uint32_t lane, struct lane_result *result) {
    struct index *index = builder->index;
    builder->lane = lane;
    builder->result = result;
    builder->writer.tree = &index->lanes[lane].tree;
    builder->stack = walker_resume(&builder->walker, PATH_ROOT);
    keep_up_with_walker(builder);
    load_local_definitions(builder);

    size_t progress_made = 0;
    int failure = cursor_open(&builder->cursor, index->archive, lane);
    if (failure == ENOMEM)
        memory_exhausted();
    if (!failure) {
        note_ending(builder, follow_lane(builder, &progress_made));
        cursor_close(&builder->cursor);
    } else if (failure != ENOENT || index->definitions->lanes.items[lane].declared_events > 0) {
        note_damage(builder, failure == ENOENT ? ANOMALY_MISSING_FILE : ANOMALY_UNREADABLE_FILE,
                    strerror(failure));
    }

    result->has_messages = builder->sorter != NULL;
    if (builder->sorter)
        result->post = sorter_finish(builder->sorter);
    builder->sorter = NULL;
    builder->collective_counts.count = 0;
    map_free(&builder->count_by_communicator);
    array_sort(&index->lanes[lane].collectives, compare_marks);
    atomic_store(&index->lanes[lane].ready, true);
    atomic_fetch_add(builder->progress, PROGRESS_PER_LANE - progress_made);
}
