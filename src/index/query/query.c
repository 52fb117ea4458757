#include "index/query/query.h"

#include "base/search.h"
#include "index/filter/call_mask.h"

struct query *query_open(struct index *index, const cancel_token *cancel) {
    pthread_mutex_lock(&index->lock);
    struct query *query = index->spare_queries;
    if (query)
        index->spare_queries = query->next_spare;
    pthread_mutex_unlock(&index->lock);
    if (!query) {
        query = memory_new(1, sizeof *query);
        query->index = index;
        query->tracker =
            (struct stack_tracker){.paths = index->paths, .context_paths = index->context_paths};
        query->decoded.lane = NONE;
    }
    query->cancel = cancel;
    return query;
}

static void leave_lane(struct query *query) {
    if (query->decoded.lane != NONE)
        cursor_close(&query->cursor);
    query->decoded.lane = NONE;
}

void query_close(struct query *query) {
    struct index *index = query->index;
    leave_lane(query);
    pthread_mutex_lock(&index->lock);
    query->next_spare = index->spare_queries;
    index->spare_queries = query;
    pthread_mutex_unlock(&index->lock);
}

void queries_free(struct query *first) {
    while (first) {
        struct query *next = first->next_spare;
        stack_tracker_free(&first->tracker);
        path_totals_free(&first->totals);
        array_free(&first->frames);
        free(first);
        first = next;
    }
}

/* Returns the path after the last event. */
NEVER_INLINE static uint32_t follow_events(struct stack_tracker *restrict tracker,
                                           struct decoded_leaf *decoded) {
    const struct batch *batch = &decoded->batch;

    struct stack stack = stack_tracker_resume(tracker, decoded->path_before);
    struct step *step = decoded->steps;
    for (const struct event *event = batch->events, *end = event + batch->count; event < end;
         event++, step++) {
        if (event->kind == EVENT_ENTER && stack_try_enter(&stack, tracker, event->region)) {
            *step =
                (struct step){event->time, stack.top->path, (uint16_t)(stack.top->depth - 1), 1};
        } else if ((event->kind == EVENT_LEAVE && stack_try_leave(&stack, event->region)) ||
                   !event_moves_stack(event->kind)) {
            *step = (struct step){event->time, stack.top->path, (uint16_t)stack.top->depth, 0};
        } else {
            struct stack moved = stack; /* A copy, so that `stack` can stay in registers. */
            if (stack_tracker_step(tracker, &moved, batch, event, step, NULL) != STEP_DONE)
                break;
            stack = moved;
        }
    }
    decoded->count = (size_t)(step - decoded->steps);
    return stack.top->path;
}

/* Returns false if the lane's file cannot be opened, or has changed. */
static bool go_to_leaf(struct query *query, uint32_t lane, size_t leaf) {
    struct decoded_leaf *decoded = &query->decoded;
    const struct index *unfiltered = index_unfiltered(query->index);
    const struct leaf *start = &index_tree(unfiltered, lane)->leaves.items[leaf];
    if (decoded->lane != lane) {
        leave_lane(query);
        if (cursor_open(&query->cursor, query->index->archive, lane) == 0)
            decoded->lane = lane;
    }
    if (decoded->lane == lane)
        cursor_seek(&query->cursor, start->offset, start->start);
    decoded->path_before = start->path;
    decoded->batch.count = 0;
    const struct switch_list *switches = unfiltered->lanes[lane].switches;
    query->tracker.switches = (struct switch_reader){
        .list = switches, .next = switches ? switches->first_of_leaf.items[leaf] : 0};
    query->tracker.held = unfiltered->lanes[lane].held;
    stack_tracker_turn_to(&query->tracker, translation_of(unfiltered->archive, lane));
    if (stack_tracker_is_full(&query->tracker))
        stack_tracker_forget(&query->tracker);
    return decoded->lane == lane && !atomic_load(&unfiltered->lanes[lane].changed);
}

/* A filter has a table of the paths that loading met. A file that has changed may lead to others.
 */
static bool has_foreign_steps(const struct decoded_leaf *decoded, uint32_t own_paths) {
    for (size_t step = 0; own_paths > 0 && step < decoded->count; step++)
        if (decoded->steps[step].path >= own_paths)
            return true;
    return false;
}

static void note_change(struct query *query, uint32_t lane) {
    struct index *unfiltered = index_unfiltered(query->index);
    atomic_store(&unfiltered->lanes[lane].changed, true);
    atomic_store(&unfiltered->stale, true);
}

/* Returns whether the events lead from this leaf to the next, as the index says. */
static bool read_leaf(struct query *query, uint32_t lane, size_t leaf) {
    struct decoded_leaf *decoded = &query->decoded;
    const struct index *unfiltered = index_unfiltered(query->index);
    const struct leaf *start = &index_tree(unfiltered, lane)->leaves.items[leaf];
    if (go_to_leaf(query, lane, leaf))
        cursor_read(&query->cursor, &decoded->batch);
    decoded->batch.count = SMALLER(decoded->batch.count, start->events);
    return follow_events(&query->tracker, decoded) == start[1].path &&
           decoded->count == start->events &&
           (decoded->count == 0 || decoded->steps[decoded->count - 1].time <= start[1].start) &&
           !has_foreign_steps(decoded, unfiltered->own_paths);
}

const struct decoded_leaf *query_decode(struct query *query, uint32_t lane, size_t leaf) {
    struct decoded_leaf *decoded = &query->decoded;
    if (decoded->lane == lane && decoded->leaf == leaf)
        return decoded;
    /* Steps that do not fit their neighbours would lead a reader's stack out of bounds. */
    if (!read_leaf(query, lane, leaf)) {
        note_change(query, lane);
        decoded->count = decoded->batch.count = 0;
    }
    decoded->leaf = leaf;
    const struct tree *tree = index_tree(index_unfiltered(query->index), lane);
    if (leaf + 1 == tree_leaf_count(tree))
        decoded->steps[decoded->count++] =
            (struct step){.time = tree_range(tree).end, .path = PATH_ROOT};
    if (query->index->call_masks)
        call_mask_apply(&query->index->call_masks[lane], query);
    return decoded;
}

struct stack query_begin_leaf_scan(struct query *query, uint32_t lane, size_t leaf) {
    if (query->index->call_masks || leaf + 1 == tree_leaf_count(index_tree(query->index, lane)))
        return (struct stack){0};
    query->decoded.leaf = SIZE_MAX;
    if (!go_to_leaf(query, lane, leaf) ||
        !cursor_begin_batch(&query->cursor, &query->decoded.batch))
        return (struct stack){0};
    return stack_tracker_resume(&query->tracker, query->decoded.path_before);
}

void query_end_leaf_scan(struct query *query, size_t leaf, uint32_t path) {
    const struct leaf *start = &index_tree(query->index, query->decoded.lane)->leaves.items[leaf];
    if (path != start[1].path || query->decoded.batch.count != start->events)
        note_change(query, query->decoded.lane);
}

position query_step_before(struct query *query, uint32_t lane, ticks time) {
    size_t leaves = tree_leaves_before(index_tree(query->index, lane), time);
    if (leaves == 0)
        return NO_POSITION;
    const struct decoded_leaf *decoded = query_decode(query, lane, leaves - 1);
    size_t steps = count_while(i, decoded->count, decoded->steps[i].time < time);
    return steps ? position_of(leaves - 1, steps - 1) : NO_POSITION;
}

struct running_search {
    struct query *query;
    uint32_t lane;
    position start;
    enum direction direction;
    const struct search *search;
    position found;
};

static enum visit search_part(void *context, const struct tree_node *node) {
    struct running_search *running = context;
    const struct search *search = running->search;
    if (cancelled(running->query->cancel))
        return VISIT_STOP;
    if (search->may_hold && !search->may_hold(search->context, node))
        return VISIT_NEXT;
    if (!node->is_leaf)
        return VISIT_DESCEND;
    const struct decoded_leaf *decoded =
        query_decode(running->query, running->lane, node->first_leaf);
    for (size_t i = 0; i < decoded->count; i++) {
        size_t step = running->direction == FORWARD ? i : decoded->count - 1 - i;
        position here = position_of(node->first_leaf, step);
        bool reached =
            running->direction == FORWARD ? here >= running->start : here <= running->start;
        if (reached && search->accept(search->context, decoded, step)) {
            running->found = here;
            return VISIT_STOP;
        }
    }
    return VISIT_NEXT;
}

position query_search(struct query *query, uint32_t lane, position start, enum direction direction,
                      const struct search *search) {
    struct running_search running = {query, lane, start, direction, search, NO_POSITION};
    size_t leaf = start / POSITIONS_PER_LEAF;
    bool forward = direction == FORWARD;
    tree_visit(index_tree(query->index, lane), forward ? leaf : 0, forward ? SIZE_MAX : leaf + 1,
               direction, search_part, &running);
    return running.found;
}

struct query_loop {
    struct index *index;
    const cancel_token *cancel;
    query_job *run;
    void *context;
    struct query *queries[WORKERS_MAX];
};

static void run_with_query(void *context, size_t job, unsigned worker) {
    struct query_loop *loop = context;
    if (!loop->queries[worker])
        loop->queries[worker] = query_open(loop->index, loop->cancel);
    loop->run(loop->context, job, loop->queries[worker]);
}

void queries_run(struct index *index, unsigned threads, size_t count, query_job *run, void *context,
                 const cancel_token *cancel) {
    struct query_loop loop = {.index = index, .cancel = cancel, .run = run, .context = context};
    workers_run(threads, count, run_with_query, &loop, cancel);
    for (size_t worker = 0; worker < WORKERS_MAX; worker++)
        if (loop.queries[worker])
            query_close(loop.queries[worker]);
}
