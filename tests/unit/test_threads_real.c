/* The threads and locks of real archives, against what libotf2 reads. Their call trees are checked
 * with all others, through tests/support/reference/reference_forks.h. */
#include "base/text/text.h"
#include "index/tasks/tasks.h"
#include "index/threads/fork_context.h"
#include "index/threads/fork_search.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_stack.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/traces.h"

static const char *const archives[] = {
    "public/scorep-cuda-jacobi/traces.otf2",      "public/scorep-cuda-mpi-omp/traces.otf2",
    "public/scorep-mpi-pthreads/traces.otf2",     "public/scorep-mpi-thread-multiple/traces.otf2",
    "public/scorep-omp-nested/traces.otf2",       "public/scorep-ompt-nested/traces.otf2",
    "public/scorep-partdiff-16ranks/traces.otf2", "public/scorep-partdiff-4x4/traces.otf2",
    "public/scorep-xeonphi-tasks/traces.otf2",    "eztrace/omp-tasks/eztrace_log.otf2",
    "eztrace/zstd/pthread/eztrace_log.otf2",
};

struct acquisition {
    uint64_t lock; /* Its row's key. */
    uint64_t order;
    ticks asked;
    ticks acquired;
};

struct reading {
    uint32_t rank;
    uint64_t teams;
    ticks latest_enter;
    ARRAY(struct acquisition) acquisitions;
    struct map release_by_turn;
};

static void on_event(void *context, const struct oracle_event *event) {
    struct reading *reading = context;
    bool acquires = event_is(event, "ThreadAcquireLock");
    reading->teams += event_is(event, "ThreadTeamBegin");
    if (event_is(event, "Enter"))
        reading->latest_enter = event->time;
    if (!acquires && !event_is(event, "ThreadReleaseLock"))
        return;
    uint64_t lock = key_with_number(key_with_number(0, reading->rank), event->fields[1]);
    if (acquires)
        array_push(
            &reading->acquisitions,
            (struct acquisition){lock, event->fields[2], reading->latest_enter, event->time});
    else /* No thread holds two locks in these archives. */
        map_put(&reading->release_by_turn,
                key_with_number(lock, array_last(&reading->acquisitions)->order), event->time);
}

static void check_locks(const struct reading *reading, const struct report_request *request) {
    enum { ACQUISITIONS, HELD, LONGEST, WAITED };
    struct expected expected = {.keys = {"rank", "lock"},
                                .figures = {"acquisitions", "held_s", "longest_s", "wait_s"}};
    array_each(turn, &reading->acquisitions) {
        uint64_t *figures = expect_row(&expected, turn->lock)->figures;
        ticks released =
            map_get(&reading->release_by_turn, key_with_number(turn->lock, turn->order));
        ticks freed =
            map_get(&reading->release_by_turn, key_with_number(turn->lock, turn->order - 1));
        figures[ACQUISITIONS]++;
        figures[HELD] += released - turn->acquired;
        figures[LONGEST] = LARGER(figures[LONGEST], released - turn->acquired);
        if (freed != MAP_ABSENT && freed > turn->asked)
            figures[WAITED] += freed - turn->asked;
    }
    struct kept_table table = table_keep("locks", request);
    check_and_free(&expected, &table);
}

static ticks busy_time(const struct reference_lane *lane) {
    ticks busy = 0;
    array_each(stretch, &lane->stretches)
        busy += stretch->frame ? range_length(stretch->range) : 0;
    return busy;
}

static void check_archive(const char *anchor) {
    struct trace *trace = load_trace(anchor, 2);
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    struct reference reference = reference_read(anchor);
    struct reading reading = {0};
    struct expected threads = {.keys = {"lane"}, .figures = {"teams", "busy_s"}};
    if (tasks_present(trace->index)) /* The reference has one stack per lane. */
        threads.figures[1] = NULL;
    OTF2_Reader *reader = oracle_open(anchor);
    array_each(lane, &reference.lanes) {
        if (lane->location.is_gpu || lane->location.is_metric)
            continue;
        reading.rank = lane->location.rank;
        reading.teams = 0;
        oracle_read(reader, anchor, lane->location.id, on_event, &reading);
        uint64_t *figures = expect_row(&threads, key_with_number(0, lane->location.id))->figures;
        figures[0] = reading.teams;
        figures[1] = busy_time(lane);
    }
    OTF2_Reader_Close(reader);
    struct kept_table table = table_keep("threads", &request);
    check_and_free(&threads, &table);
    check_locks(&reading, &request);
    array_free(&reading.acquisitions);
    map_free(&reading.release_by_turn);
    reference_free(&reference);
    trace_close(trace);
}

TEST(threads_and_locks_agree_with_libotf2) {
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        check_context("%s", archives[i]);
        check_archive(real_trace(archives[i]));
    }
}

static void check_first_calls(struct query *query, uint32_t lane) {
    struct fork_paths fork_paths = {.paths = query->index->paths};
    struct call call;
    position next = 0;
    for (int i = 0;
         i < 1000 && call_find(query, lane, next, FORWARD, (struct call_filter){0}, &call); i++) {
        check_equal(continued_path(query, &call),
                    fork_context_path_by_scan(query, &fork_paths, lane, call.enter, call.path));
        next = call.enter + 1;
    }
    fork_paths_free(&fork_paths);
}

TEST(search_and_scan_find_the_same_paths) {
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        check_context("%s", archives[i]);
        struct trace *trace = load_trace(real_trace(archives[i]), 2);
        struct query *query = query_open(trace->index, NULL);
        for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
            check_first_calls(query, lane);
        query_close(query);
        trace_close(trace);
    }
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_locks_agree_with_libotf2),
        cmocka_unit_test(search_and_scan_find_the_same_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
