/* The event iterator against a plain list of the events that were written. */
#include "index/query/events.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_sample.h"
#include "tests/support/rng.h"
#include "tests/support/writers/thread_writer.h"

enum { LANES = 5, TRACES = 6, QUESTIONS = 150 };

struct written {
    ticks time;
    position step;
    uint32_t lane;
    uint32_t depth; /* After it. */
    enum event_kind kind;
};

typedef ARRAY(struct written) written_list;

struct trial {
    struct rng rng;
    struct trace *trace;
    struct query *query;
    written_list lanes[LANES];
    ticks end;
};

static const enum event_kind used_kinds[] = {EVENT_ENTER, EVENT_LEAVE, EVENT_SEND, EVENT_TEAM,
                                             EVENT_LOCK};

/* Many events share a tick, and the records are anything from dense to many leaves apart. */
static void write_lane(struct trial *trial, struct trace_writer *writer, uint32_t lane) {
    struct rng *rng = &trial->rng;
    uint64_t rarity = rng_scale(rng, 4000);
    struct written event = {.time = rng_below(rng, 50), .lane = lane};
    for (size_t left = lane == 2 ? 0 : rng_below(rng, 12000); left > 0; left--) {
        event.time += rng_one_in(rng, 4);
        if (rng_one_in(rng, rarity))
            event.kind = used_kinds[2 + rng_below(rng, 3)];
        else
            event.kind = event.depth > 0 && rng_one_in(rng, 2) ? EVENT_LEAVE : EVENT_ENTER;
        event.depth += (uint32_t)((event.kind == EVENT_ENTER) - (event.kind == EVENT_LEAVE));
        if (event.kind == EVENT_ENTER)
            trace_writer_enter(writer, lane, event.time, "work");
        else if (event.kind == EVENT_LEAVE)
            trace_writer_leave(writer, lane, event.time, "work");
        else if (event.kind == EVENT_SEND)
            trace_writer_send(writer, lane, event.time, 0, 0, 8);
        else if (event.kind == EVENT_TEAM)
            trace_writer_fork(writer, lane, event.time);
        else
            OTF2_EvtWriter_ThreadAcquireLock(trace_writer_events(writer, lane), NULL, event.time,
                                             OTF2_PARADIGM_OPENMP, 1, 1);
        array_push(&trial->lanes[lane], event);
    }
    trial->end = LARGER(trial->end, event.time + 2);
}

static void run_trials(void (*ask)(struct trial *trial), unsigned questions) {
    for (uint64_t seed = 0; seed < TRACES; seed++) {
        check_context("TVIEW_TEST_SEED=%llu, trace %llu", (unsigned long long)chosen_seed(),
                      (unsigned long long)seed);
        struct trial trial = {.rng = {chosen_seed() * TRACES + seed}};
        struct trace_writer *writer = trace_writer_new_threaded(LANES);
        for (uint32_t lane = 0; lane < LANES; lane++)
            write_lane(&trial, writer, lane);
        trial.trace = trace_writer_load(writer);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            const struct tree *tree = index_tree(trial.trace->index, lane);
            check_equal(tree->events, trial.lanes[lane].count);
            for (size_t leaf = 0, next = 0; leaf < tree_leaf_count(tree); leaf++)
                for (size_t i = 0; i < tree->leaves.items[leaf].events; i++)
                    trial.lanes[lane].items[next++].step = position_of(leaf, i);
        }
        trial.query = query_open(trial.trace->index, NULL);
        for (unsigned question = 0; question < questions; question++)
            ask(&trial);
        query_close(trial.query);
        trace_close(trial.trace);
        for (uint32_t lane = 0; lane < LANES; lane++)
            array_free(&trial.lanes[lane]);
    }
}

static kind_mask some_kinds(struct rng *rng) {
    kind_mask kinds = 0;
    for (size_t i = 0; i < COUNT_OF(used_kinds); i++)
        kinds |= rng_one_in(rng, i < 3 ? 8 : 2) ? kind_bit(used_kinds[i]) : 0;
    return kinds;
}

static void check_event(const struct lane_event *found, const struct written *expected) {
    check(found);
    check_equal(found->lane, expected->lane);
    check_equal(found->step, expected->step);
    check_equal(found->event->time, expected->time);
    check_equal(found->event->kind, expected->kind);
}

struct question {
    uint32_t lane;
    kind_mask kinds;
    enum direction direction;
    struct range window;
    position first; /* These two are included. */
    position last;
};

static struct question some_question(struct rng *rng) {
    return (struct question){
        rng_below(rng, LANES), some_kinds(rng), rng_below(rng, 2), ALL_TIME, 0, NO_POSITION};
}

/* Now and then it sends the query to another lane between two events. */
static void check_lane(struct trial *trial, struct event_iterator *events, struct question asked) {
    const written_list *list = &trial->lanes[asked.lane];
    events->with_outermost_calls = rng_one_in(&trial->rng, 4);
    for (size_t i = 0; i < list->count; i++) {
        const struct written *event =
            &list->items[asked.direction == FORWARD ? i : list->count - 1 - i];
        bool begins_stack = event->kind == EVENT_ENTER && event->depth == 1;
        if (!(kind_bit(event->kind) & asked.kinds ||
              (events->with_outermost_calls && begins_stack)) ||
            !range_holds(asked.window, event->time) || event->step < asked.first ||
            event->step > asked.last)
            continue;
        check_event(events_next(events), event);
        check_equal(paths_get(trial->trace->index->paths, events_step(events)->path)->depth,
                    event->depth);
        if (rng_one_in(&trial->rng, 200))
            query_step_before(trial->query, rng_below(&trial->rng, LANES), trial->end / 2);
    }
    check(!events_next(events));
    check(!events_next(events));
}

static void ask_for_window(struct trial *trial) {
    struct question asked = some_question(&trial->rng);
    asked.window.begin = rng_below(&trial->rng, trial->end);
    asked.window.end = asked.window.begin + rng_scale(&trial->rng, trial->end) - 1;
    struct event_iterator events =
        events_of_lane(trial->query, asked.lane, asked.kinds, asked.window, asked.direction);
    check_lane(trial, &events, asked);
}

TEST(a_window_gives_its_events_in_either_direction) {
    run_trials(ask_for_window, QUESTIONS);
}

static void ask_from_step(struct trial *trial) {
    struct question asked = some_question(&trial->rng);
    const written_list *list = &trial->lanes[asked.lane];
    position step = list->count ? list->items[rng_below(&trial->rng, list->count)].step : 0;
    *(asked.direction == FORWARD ? &asked.first : &asked.last) = step;
    struct event_iterator events =
        events_from_step(trial->query, asked.lane, asked.kinds, step, asked.direction);
    check_lane(trial, &events, asked);
}

TEST(a_step_is_the_first_that_is_given) {
    run_trials(ask_from_step, QUESTIONS / 3);
}

static void ask_leaf_by_leaf(struct trial *trial) {
    struct question asked = some_question(&trial->rng);
    struct event_iterator events =
        events_from_step(trial->query, asked.lane, asked.kinds, 0, FORWARD);
    size_t leaf = 0;
    events.leaves_left = 0;
    array_each(event, &trial->lanes[asked.lane]) {
        if (!(kind_bit(event->kind) & asked.kinds))
            continue;
        const struct lane_event *found = events_next(&events);
        check_equal(found != NULL, event->step / POSITIONS_PER_LEAF == leaf);
        for (; !found && events.leaves_left == 0; found = events_next(&events))
            events.leaves_left = 1;
        check_event(found, event);
        leaf = event->step / POSITIONS_PER_LEAF;
    }
}

TEST(an_iterator_pauses_at_its_last_leaf_and_goes_on) {
    run_trials(ask_leaf_by_leaf, QUESTIONS / 10);
}

static void ask_for_merge(struct trial *trial) {
    uint32_t first = rng_below(&trial->rng, LANES / 2 + 1);
    uint32_t end = LANES - rng_below(&trial->rng, LANES / 2 + 1);
    kind_mask kinds = some_kinds(&trial->rng);
    struct event_iterator events =
        events_of_lanes(trial->trace->index, first, end - first, kinds, NULL);
    size_t passed[LANES] = {0};
    for (ticks time = 0; time < trial->end; time++) {
        for (uint32_t lane = first; lane < end; lane++) {
            const written_list *list = &trial->lanes[lane];
            for (; passed[lane] < list->count && list->items[passed[lane]].time == time;
                 passed[lane]++)
                if (kind_bit(list->items[passed[lane]].kind) & kinds)
                    check_event(events_next(&events), &list->items[passed[lane]]);
        }
    }
    check(!events_next(&events));
    events_close(&events);
}

TEST(lanes_merge_by_time_and_then_by_lane) {
    run_trials(ask_for_merge, QUESTIONS / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_gives_its_events_in_either_direction),
        cmocka_unit_test(a_step_is_the_first_that_is_given),
        cmocka_unit_test(an_iterator_pauses_at_its_last_leaf_and_goes_on),
        cmocka_unit_test(lanes_merge_by_time_and_then_by_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
