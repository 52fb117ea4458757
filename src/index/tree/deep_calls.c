#include "index/tree/deep_calls.h"

#include "otf2/archive/archive.h"

/* No record lies at this offset. Its entry says up to where the lane's calls can be folded. */
enum { WHOLE_LANE = 0 };

/* A repair changes the lane's stacks. */
static uint64_t key_of(const struct translation *lane, size_t offset) {
    const uint64_t parts[] = {lane->lane, lane->repair.unended_count, offset};
    return hash_bytes(parts, sizeof parts, 0);
}

static uint64_t look_up(struct paths *paths, const struct translation *lane, size_t offset) {
    pthread_mutex_lock(&paths->lock);
    uint64_t value = map_get(&paths->deepest_leaves, key_of(lane, offset));
    pthread_mutex_unlock(&paths->lock);
    return value;
}

static void store(struct paths *paths, const struct translation *lane, size_t offset,
                  uint64_t value) {
    pthread_mutex_lock(&paths->lock);
    map_put(&paths->deepest_leaves, key_of(lane, offset), value);
    pthread_mutex_unlock(&paths->lock);
}

struct folding {
    struct stack_tracker tracker;
    struct stack stack;
    index_array folded;   /* The regions of the open calls that are. */
    uint64_t *open_calls; /* How many of those each region has. */
    size_t since;         /* The offset at which the outermost began. */
};

/* Ends the folded calls up to the innermost in `region`, or all. */
static void unfold(struct folding *folding, uint32_t region) {
    for (bool is_found = false; !is_found && folding->folded.count > 0;) {
        uint32_t innermost = folding->folded.items[--folding->folded.count];
        folding->open_calls[innermost]--;
        is_found = innermost == region;
    }
}

/* Returns false where the lane cannot be followed. */
static bool follow_event(struct folding *folding, const struct batch *batch,
                         const struct event *event) {
    struct stack_tracker *tracker = &folding->tracker;
    bool is_deepest = folding->stack.top->depth == PATH_MAX_DEPTH;
    if (is_deepest && event->kind == EVENT_ENTER) {
        if (folding->folded.count == 0)
            folding->since = event_offset(batch, event);
        array_push(&folding->folded, event->region);
        folding->open_calls[event->region]++;
        return true;
    }
    if (is_deepest && event->kind == EVENT_LEAVE) {
        if (folding->open_calls[event->region] > 0) {
            unfold(folding, event->region);
            return true;
        }
        store(tracker->paths, batch->translation, event_offset(batch, event), true);
    }
    struct step step;
    if (stack_tracker_step(tracker, &folding->stack, batch, event, &step, NULL) != STEP_DONE)
        return false;
    if (step.kept < PATH_MAX_DEPTH)
        unfold(folding, NONE);
    if (stack_tracker_is_full(tracker)) {
        stack_tracker_forget(tracker);
        folding->stack = stack_tracker_resume(tracker, step.path);
    }
    return true;
}

/* Stores the leaves that end a frame of PATH_MAX_DEPTH, and returns how far it has come. */
static size_t find_deepest_leaves(const struct stack_tracker *asking,
                                  const struct translation *lane) {
    struct cursor cursor;
    if (cursor_open_with(&cursor, lane) != 0)
        return 0;
    struct folding folding = {
        .tracker = {.paths = asking->paths,
                    .context_paths = asking->context_paths,
                    .seeks_deepest_leaves = true},
        .open_calls =
            memory_new(archive_definitions(lane->archive)->regions.count, sizeof(uint64_t))};
    stack_tracker_turn_to(&folding.tracker, lane);
    folding.stack = stack_tracker_resume(&folding.tracker, PATH_ROOT);
    const size_t everywhere = SIZE_MAX / 2;
    size_t until = everywhere;
    for (struct batch batch; until == everywhere && cursor_read(&cursor, &batch);)
        for (size_t i = 0; i < batch.count && until == everywhere; i++)
            if (!follow_event(&folding, &batch, &batch.events[i]))
                until = folding.folded.count > 0 ? folding.since
                                                 : event_offset(&batch, &batch.events[i]);
    cursor_close(&cursor);
    stack_tracker_free(&folding.tracker);
    array_free(&folding.folded);
    free(folding.open_calls);
    store(asking->paths, lane, WHOLE_LANE, until);
    return until;
}

bool event_is_folded(const struct stack_tracker *tracker, const struct batch *batch,
                     const struct event *event) {
    if (tracker->seeks_deepest_leaves)
        return false;
    uint64_t until = look_up(tracker->paths, batch->translation, WHOLE_LANE);
    if (until == MAP_ABSENT)
        until = find_deepest_leaves(tracker, batch->translation);
    size_t offset = event_offset(batch, event);
    return offset < until && look_up(tracker->paths, batch->translation, offset) == MAP_ABSENT;
}
