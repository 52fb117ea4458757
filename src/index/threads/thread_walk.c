#include "index/threads/thread_walk.h"

#include "index/tasks/tasks.h"

struct thread_walk walk_from_step(struct query *query, uint32_t lane, position step,
                                  enum direction direction, enum event_kind kind) {
    return (struct thread_walk){query, lane, step, direction, kind_bit(kind), NEARBY_LEAVES};
}

/* Before the very first step lies NO_POSITION. */
static position beside(position step, enum direction direction) {
    return direction == FORWARD ? step + 1 : step - 1;
}

struct thread_walk walk_from_mark(struct query *query, const struct thread_mark *mark,
                                  enum direction direction, enum event_kind kind) {
    return walk_from_step(query, mark->lane, beside(mark->step, direction), direction, kind);
}

struct thread_walk walk_from_time(struct query *query, uint32_t lane, ticks time,
                                  enum direction direction, enum event_kind kind) {
    if (direction == BACKWARD)
        return walk_from_step(query, lane, query_step_before(query, lane, time + 1), direction,
                              kind);
    position before = query_step_before(query, lane, time);
    return walk_from_step(query, lane, before == NO_POSITION ? 0 : before + 1, direction, kind);
}

/* Looks in one leaf, from `*step` on, and leaves `*step` at the event that it finds. */
static const struct event *find_in_leaf(struct query *query, uint32_t lane, position *step,
                                        enum direction direction, kind_mask kinds) {
    size_t leaf = *step / POSITIONS_PER_LEAF;
    const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
    size_t count = SMALLER(decoded->count, decoded->batch.count);
    size_t i = *step % POSITIONS_PER_LEAF;
    if (direction == BACKWARD)
        i = SMALLER(i, count - 1);
    for (; i < count; i = beside(i, direction)) {
        if (kind_bit(decoded->batch.events[i].kind) & kinds) {
            *step = position_of(leaf, i);
            return &decoded->batch.events[i];
        }
    }
    return NULL;
}

static position edge_of_leaf(size_t leaf, enum direction direction) {
    return position_of(leaf, direction == FORWARD ? 0 : POSITIONS_PER_LEAF - 1);
}

static enum visit go_to_leaf(void *context, const struct tree_node *node) {
    struct thread_walk *walk = context;
    if (!(node->summary->kinds & walk->kinds))
        return VISIT_NEXT;
    if (!node->is_leaf)
        return VISIT_DESCEND;
    walk->next = edge_of_leaf(node->first_leaf, walk->direction);
    return VISIT_STOP;
}

static void leave_leaf(struct thread_walk *walk, const struct tree *tree) {
    size_t leaf = walk->next / POSITIONS_PER_LEAF;
    bool forward = walk->direction == FORWARD;
    walk->next = NO_POSITION;
    if (walk->leaves_left == 0 || cancelled(walk->query->cancel))
        return;
    walk->leaves_left--;
    tree_visit(tree, forward ? leaf + 1 : 0, forward ? SIZE_MAX : leaf, walk->direction, go_to_leaf,
               walk);
}

bool walk_next(struct thread_walk *walk, struct thread_mark *mark) {
    const struct tree *tree = index_tree(walk->query->index, walk->lane);
    const struct decoded_leaf *decoded = &walk->query->decoded;
    while (walk->next / POSITIONS_PER_LEAF < tree_leaf_count(tree)) {
        position step = walk->next;
        const struct event *event = NULL;
        if (tree->leaves.items[step / POSITIONS_PER_LEAF].summary.kinds & walk->kinds)
            event = find_in_leaf(walk->query, walk->lane, &step, walk->direction, walk->kinds);
        if (!event) {
            leave_leaf(walk, tree);
            continue;
        }
        walk->next = beside(step, walk->direction);
        if (walk->next / POSITIONS_PER_LEAF != step / POSITIONS_PER_LEAF) {
            walk->next = step;
            leave_leaf(walk, tree);
        }
        *mark = (struct thread_mark){.lane = walk->lane,
                                     .path = decoded->steps[step % POSITIONS_PER_LEAF].path,
                                     .step = step,
                                     .time = event->time};
        if (read_thread_record(&decoded->batch, event, &mark->record))
            return true;
    }
    return false;
}

static kind_mask moving_kinds(void) {
    return kind_bit(EVENT_ENTER) | kind_bit(EVENT_LEAVE) | kind_bit(EVENT_CONTEXT_ENTER) |
           kind_bit(EVENT_CONTEXT_LEAVE);
}

bool nearest_move(struct query *query, uint32_t lane, position step, enum direction direction,
                  struct move *move) {
    size_t leaves = tree_leaf_count(index_tree(query->index, lane));
    step = beside(step, direction);
    for (int tries = 0; tries < 2 && step / POSITIONS_PER_LEAF < leaves; tries++) {
        const struct event *event = find_in_leaf(query, lane, &step, direction, moving_kinds());
        if (event) {
            *move =
                (struct move){step, query->decoded.steps[step % POSITIONS_PER_LEAF].path, *event};
            return true;
        }
        step = edge_of_leaf(beside(step / POSITIONS_PER_LEAF, direction), direction);
    }
    return false;
}

uint32_t path_inside_team(struct query *query, const struct thread_mark *begin) {
    struct move move;
    if (!nearest_move(query, begin->lane, begin->step, FORWARD, &move) ||
        move.event.kind != EVENT_ENTER || move.path == PATH_ROOT ||
        tasks_running(query, begin->lane, move.step) !=
            tasks_running(query, begin->lane, begin->step))
        return begin->path;
    const struct path *inside = paths_get(query->index->paths, move.path);
    bool is_openmp = query->index->definitions->regions.items[inside->region].group == GROUP_OPENMP;
    return is_openmp && inside->parent == begin->path ? move.path : begin->path;
}
