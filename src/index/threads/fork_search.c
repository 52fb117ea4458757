/* Searches backwards for a thread's fork, by the rules of index/threads/fork_scan.c. */
#include "index/threads/fork_search.h"

#include "index/tasks/tasks.h"
#include "index/threads/fork_paths.h"

bool find_team_begin(struct query *query, uint32_t lane, position step, struct thread_mark *begin) {
    struct event_iterator events =
        events_near_step(query, lane, step, BACKWARD, kind_bit(EVENT_TEAM));
    size_t ended = 0;
    while (next_thread_mark(&events, begin)) {
        if (begin->record.action == THREAD_TEAM_END)
            ended++;
        else if (begin->record.action == THREAD_TEAM_BEGIN && ended-- == 0)
            return true;
    }
    return false;
}

static bool forks_team(struct query *query, const struct thread_mark *fork, uint32_t team) {
    struct event_iterator events = events_near_mark(query, fork, FORWARD, kind_bit(EVENT_TEAM));
    struct thread_mark next;
    if (!next_thread_mark(&events, &next))
        return true; /* The trace ends before the forking thread says which team it is. */
    return next.record.action == THREAD_TEAM_BEGIN && next.record.team == team;
}

bool find_fork(struct query *query, const struct thread_mark *begin, struct thread_mark *fork) {
    if (begin->record.forker == NONE || begin->record.forker == begin->lane) {
        struct event_iterator own = events_near_mark(query, begin, BACKWARD, kind_bit(EVENT_TEAM));
        return next_thread_mark(&own, fork) && fork->record.action == THREAD_FORK;
    }
    struct event_iterator events =
        events_near_time(query, begin->record.forker, begin->time, BACKWARD, kind_bit(EVENT_TEAM));
    size_t joined = 0;
    while (next_thread_mark(&events, fork)) {
        joined += fork->record.action == THREAD_JOIN && fork->time < begin->time;
        if (fork->record.action != THREAD_FORK)
            continue;
        if (forks_team(query, fork, begin->record.team))
            return joined == 0;
        joined -= joined > 0;
    }
    return false;
}

bool find_thread_partner(struct query *query, const struct thread_mark *mark,
                         struct thread_mark *partner) {
    static const enum thread_action partners[] = {[THREAD_CREATE] = THREAD_BEGIN,
                                                  [THREAD_BEGIN] = THREAD_CREATE,
                                                  [THREAD_WAIT] = THREAD_END,
                                                  [THREAD_END] = THREAD_WAIT};
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank_of(definitions, mark->lane)];
    enum thread_action wanted = partners[mark->record.action];
    enum direction direction = wanted == THREAD_BEGIN || wanted == THREAD_WAIT ? FORWARD : BACKWARD;
    for (uint32_t i = 0; i < process->lane_count && mark->record.thread != NO_THREAD; i++) {
        uint32_t lane = process->first_lane + i;
        struct event_iterator events =
            events_near_time(query, lane, mark->time, direction, kind_bit(EVENT_THREAD));
        while (next_thread_mark(&events, partner))
            if (partner->record.action == wanted && partner->record.thread == mark->record.thread)
                return true;
    }
    return false;
}

static bool may_empty_stack(void *context, const struct tree_node *node) {
    (void)context;
    return node->summary->min_depth == 0;
}

static bool empties_stack(void *context, const struct decoded_leaf *decoded, size_t step) {
    (void)context;
    return decoded->steps[step].kept == 0;
}

/* Goes outwards from a call, through the teams and threads that it lies in. */
struct ascent {
    struct query *query;
    uint32_t lane;
    position step;
    index_array pieces; /* The continued path's pieces, the innermost first. */
};

/* Takes the stack at a step, and goes to where that stack began. */
static void take_stack(struct ascent *ascent, uint32_t lane, position step, uint32_t path) {
    array_push(&ascent->pieces, path);
    ascent->lane = lane;
    ascent->step = query_search(ascent->query, lane, step, BACKWARD,
                                &(struct search){may_empty_stack, empties_stack, NULL});
}

static bool ascend_to_creator(struct ascent *ascent) {
    struct event_iterator events = events_near_step(ascent->query, ascent->lane, ascent->step,
                                                    BACKWARD, kind_bit(EVENT_THREAD));
    struct thread_mark mark;
    struct thread_mark create;
    while (next_thread_mark(&events, &mark) && mark.record.action != THREAD_END) {
        if (mark.record.action != THREAD_BEGIN)
            continue;
        if (!begins_as_worker(&mark) || !find_thread_partner(ascent->query, &mark, &create))
            return false;
        take_stack(ascent, create.lane, create.step, create.path);
        return true;
    }
    return false;
}

/* Returns false when nothing is known further out. */
static bool ascend(struct ascent *ascent) {
    struct query *query = ascent->query;
    struct thread_mark begin;
    struct thread_mark fork;
    if (ascent->step == NO_POSITION)
        return false;
    uint32_t task = tasks_running(query, ascent->lane, ascent->step);
    if (!find_team_begin(query, ascent->lane, ascent->step, &begin))
        return task == NONE && ascend_to_creator(ascent);
    if (task != NONE && task != tasks_running(query, begin.lane, begin.step))
        array_push(&ascent->pieces, path_inside_team(query, &begin));
    if (!begins_as_worker(&begin)) {
        ascent->step = begin.step - 1;
        return true;
    }
    if (!find_fork(query, &begin, &fork))
        return false;
    take_stack(ascent, fork.lane, fork.step, fork.path);
    return true;
}

uint32_t continued_path(struct query *query, const struct call *call) {
    enum { MOST_LEVELS = 64 }; /* In a damaged trace, two threads can fork each other. */
    if (query->index->definitions->lanes.items[call->lane].kind != LANE_THREAD)
        return call->path;
    struct ascent ascent = {.query = query};
    take_stack(&ascent, call->lane, call->enter, call->path);
    for (int level = 0; level < MOST_LEVELS; level++)
        if (!ascend(&ascent))
            break;
    struct fork_paths fork_paths = {.paths = query->index->paths};
    uint32_t path = PATH_ROOT;
    while (ascent.pieces.count > 0)
        path = fork_path_join(&fork_paths, path, ascent.pieces.items[--ascent.pieces.count]);
    fork_paths_free(&fork_paths);
    array_free(&ascent.pieces);
    return path;
}
