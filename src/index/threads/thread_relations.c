/* A call's forks, joins, threads and locks. Declared in relations.h. It costs a few searches of
 * NEARBY_LEAVES on each thread of the process, however long the call and the trace are. */
#include "index/query/relations.h"

#include "base/text/units.h"
#include "index/tasks/tasks.h"
#include "index/threads/fork_search.h"
#include "index/threads/locks.h"

#include <stdarg.h>
#include <stdio.h>

struct relating {
    struct query *query;
    const struct call *call;
    relation_list *relations;
};

static struct short_text time_between(const struct relating *relating, ticks from, ticks to) {
    return format_duration(seconds_of(relating->query->index->definitions, to - SMALLER(from, to)));
}

/* A begin or an end stands outside the calls, so it means the one beside it. */
static position step_meant(struct query *query, const struct thread_mark *mark) {
    struct lane_event move;
    switch (mark->record.action) {
    case THREAD_TEAM_BEGIN:
    case THREAD_BEGIN:
        if (nearest_move(query, mark->lane, mark->step, FORWARD, &move))
            return move.step;
        return NO_POSITION;
    case THREAD_TEAM_END:
    case THREAD_END:
        if (nearest_move(query, mark->lane, mark->step, BACKWARD, &move) &&
            nearest_move(query, mark->lane, move.step, BACKWARD, &move))
            return move.step;
        return NO_POSITION;
    default:
        return mark->step;
    }
}

/* `other` is NULL if the other end is not known. */
PRINTF_LIKE(5)
static void relate(const struct relating *relating, const char *label, ticks own_time,
                   const struct thread_mark *other, const char *format, ...) {
    struct relation relation = {
        .label = label, .own_time = own_time, .lane = NONE, .time = own_time, .step = NO_POSITION};
    if (other) {
        relation.lane = other->lane;
        relation.time = other->time;
        relation.step = step_meant(relating->query, other);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(relation.text, sizeof relation.text, format, arguments);
    va_end(arguments);
    array_push(relating->relations, relation);
}

static bool skip_to(struct event_iterator *events, enum thread_action action, uint32_t team,
                    struct thread_mark *mark) {
    while (next_thread_mark(events, mark))
        if (mark->record.action == action && mark->record.team == team)
            return true;
    return false;
}

/* The last to begin and to end are known only if all members' records were found. */
struct stragglers {
    uint32_t begun;
    uint32_t ended;
    struct thread_mark last_begin;
    struct thread_mark last_end;
    ticks forker_end;
};

static void add_member(struct query *query, struct event_iterator *events, uint32_t team,
                       const struct thread_mark *fork, struct stragglers *stragglers) {
    struct thread_mark mark;
    struct thread_mark its_fork;
    if (!skip_to(events, THREAD_TEAM_BEGIN, team, &mark) || !find_fork(query, &mark, &its_fork) ||
        its_fork.step != fork->step)
        return;
    if (stragglers->begun++ == 0 || mark.time > stragglers->last_begin.time)
        stragglers->last_begin = mark;
    if (!skip_to(events, THREAD_TEAM_END, team, &mark))
        return;
    if (stragglers->ended++ == 0 || mark.time > stragglers->last_end.time)
        stragglers->last_end = mark;
    if (mark.lane == fork->lane)
        stragglers->forker_end = mark.time;
}

static void relate_team(const struct relating *relating, const struct thread_mark *fork,
                        uint32_t team, bool with_fork) {
    struct query *query = relating->query;
    struct peers members = communicator_peers(query->index->definitions, team, &fork->lane);
    struct stragglers stragglers = {0};
    for (uint32_t i = 0; i < members.size && members.lanes[i] != NONE; i++) {
        struct event_iterator events =
            members.lanes[i] == fork->lane
                ? events_near_mark(query, fork, FORWARD, kind_bit(EVENT_TEAM))
                : events_near_time(query, members.lanes[i], fork->time, FORWARD,
                                   kind_bit(EVENT_TEAM));
        add_member(query, &events, team, fork, &stragglers);
    }
    struct short_text size = format_counted(members.size, "thread");
    if (with_fork && members.size > 1 && stragglers.begun == members.size)
        relate(relating, "fork", fork->time, &stragglers.last_begin, "%s; the last began after %s",
               size.text, time_between(relating, fork->time, stragglers.last_begin.time).text);
    else if (with_fork)
        relate(relating, "fork", fork->time, NULL, "%s", size.text);
    if (members.size > 1 && stragglers.ended == members.size)
        relate(relating, "join", SMALLER(relating->call->span.end, stragglers.forker_end),
               &stragglers.last_end, "the last of %s ended %s after the fork", size.text,
               time_between(relating, fork->time, stragglers.last_end.time).text);
}

static void relate_fork(const struct relating *relating, const struct thread_mark *fork) {
    struct event_iterator events =
        events_near_mark(relating->query, fork, FORWARD, kind_bit(EVENT_TEAM));
    struct thread_mark begin;
    if (next_thread_mark(&events, &begin) && begin.record.action == THREAD_TEAM_BEGIN &&
        begin.record.forker == fork->lane)
        relate_team(relating, fork, begin.record.team, true);
    else
        relate(relating, "fork", fork->time, NULL, "%s requested",
               format_counted(fork->record.requested_threads, "thread").text);
}

static uint32_t depth_at(const struct relating *relating, const struct thread_mark *mark) {
    return paths_get(relating->query->index->paths, mark->path)->depth;
}

static void relate_membership(const struct relating *relating) {
    const struct call *call = relating->call;
    struct thread_mark begin;
    struct thread_mark fork;
    if (!find_team_begin(relating->query, call->lane, call->enter, &begin) ||
        depth_at(relating, &begin) + 1 != call->depth ||
        tasks_running(relating->query, call->lane, call->enter) !=
            tasks_running(relating->query, call->lane, begin.step) ||
        !find_fork(relating->query, &begin, &fork))
        return;
    if (fork.lane == call->lane) {
        relate_fork(relating, &fork);
        return;
    }
    relate(relating, "fork", begin.time, &fork, "began %s after it",
           time_between(relating, fork.time, begin.time).text);
    relate_team(relating, &fork, begin.record.team, false);
}

static void relate_thread(const struct relating *relating, const struct thread_mark *mark) {
    struct thread_mark other;
    bool found = find_thread_partner(relating->query, mark, &other);
    enum thread_action action = mark->record.action;
    if (!found && action == THREAD_CREATE)
        relate(relating, "create", mark->time, NULL, "a thread whose begin was not found");
    if (!found)
        return;
    if (action == THREAD_CREATE)
        relate(relating, "create", mark->time, &other, "a thread that began after %s",
               time_between(relating, mark->time, other.time).text);
    else if (action == THREAD_BEGIN)
        relate(relating, "create", mark->time, &other, "began %s after it",
               time_between(relating, other.time, mark->time).text);
    else if (action == THREAD_WAIT)
        relate(relating, "join", mark->time, &other, "waited %s for a thread's end",
               time_between(relating, relating->call->span.begin, other.time).text);
    else
        relate(relating, "join", mark->time, &other, "%s after this thread's end",
               time_between(relating, mark->time, other.time).text);
}

/* For an outermost call: its thread's begin or end, if no other call lies between. */
static void relate_thread_edge(const struct relating *relating, enum direction direction) {
    const struct call *call = relating->call;
    position edge = direction == BACKWARD ? call->enter : call->leave;
    enum thread_action wanted = direction == BACKWARD ? THREAD_BEGIN : THREAD_END;
    struct event_iterator events =
        events_near_step(relating->query, call->lane, edge, direction, kind_bit(EVENT_THREAD));
    struct thread_mark mark;
    struct call beside;
    if (!next_thread_mark(&events, &mark) || mark.record.action != wanted)
        return;
    if (call_find(relating->query, call->lane, mark.step,
                  direction == BACKWARD ? FORWARD : BACKWARD, (struct call_filter){.deepest = 1},
                  &beside) &&
        beside.enter == call->enter)
        relate_thread(relating, &mark);
}

static void relate_lock(const struct relating *relating, const struct thread_mark *mark) {
    struct thread_mark other;
    bool acquires = mark->record.action == THREAD_ACQUIRE;
    const char *label = acquires ? "lock" : "unlock";
    const char *paradigm = lock_paradigm(mark->record.lock);
    uint32_t number = lock_number(mark->record.lock);
    if (!find_lock_partner(relating->query, mark, &other)) {
        relate(relating, label, mark->time, NULL, "%s lock %u", paradigm, number);
    } else if (acquires) {
        struct query *unfiltered =
            query_open(index_unfiltered(relating->query->index), relating->query->cancel);
        struct range asking = {lock_asked_at(unfiltered, mark), mark->time};
        struct range wait = lock_wait(unfiltered, mark->lane, mark->step, asking, other.time);
        query_close(unfiltered);
        relate(relating, label, mark->time, &other, "%s lock %u; waited %s for its release",
               paradigm, number, time_between(relating, wait.begin, wait.end).text);
    } else {
        relate(relating, label, mark->time, &other, "%s lock %u; acquired again after %s", paradigm,
               number, time_between(relating, mark->time, other.time).text);
    }
}

/* The first record of each action that stands in the call itself, near its start or its end. */
static void relate_own_records(const struct relating *relating, enum direction direction,
                               unsigned *actions_seen) {
    const struct call *call = relating->call;
    kind_mask kinds = kind_bit(EVENT_TEAM) | kind_bit(EVENT_THREAD) | kind_bit(EVENT_LOCK);
    struct event_iterator events =
        events_near_step(relating->query, call->lane,
                         direction == FORWARD ? call->enter : call->leave, direction, kinds);
    struct thread_mark mark;
    while (next_thread_mark(&events, &mark) && mark.step >= call->enter &&
           mark.step <= call->leave) {
        enum thread_action action = mark.record.action;
        if (mark.path != call->path || *actions_seen & 1U << action)
            continue;
        *actions_seen |= 1U << action;
        if (action == THREAD_FORK)
            relate_fork(relating, &mark);
        else if (action == THREAD_ACQUIRE || action == THREAD_RELEASE)
            relate_lock(relating, &mark);
        else if (action != THREAD_JOIN && action != THREAD_TEAM_BEGIN && action != THREAD_TEAM_END)
            relate_thread(relating, &mark);
    }
}

void thread_relations(struct query *query, const struct call *call, relation_list *relations) {
    struct relating relating = {query, call, relations};
    unsigned actions_seen = 0;
    relate_membership(&relating);
    relate_own_records(&relating, FORWARD, &actions_seen);
    relate_own_records(&relating, BACKWARD, &actions_seen);
    if (call->depth == 1) {
        relate_thread_edge(&relating, BACKWARD);
        relate_thread_edge(&relating, FORWARD);
    }
}
