/* Random schedules of OpenMP tasks, against the simulator's own record. */
#include "base/text/text.h"
#include "index/query/calls.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_filter.h"
#include "tests/support/reference/reference_sample.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/selections.h"
#include "tests/support/traces.h"
#include "tests/support/writers/task_simulator.h"

#include <inttypes.h>
#include <string.h>

enum { WINDOWS = 12, JUMPS = 300 };
enum { CALLS, INCLUSIVE, EXCLUSIVE };

/* What a filter leaves of a call. */
struct shown_call {
    uint32_t shown; /* The call itself, or else its innermost shown caller, or NONE. */
    char *path;     /* NULL if it is hidden. */
};

struct trial {
    const struct simulation *run;
    const struct trace *trace;
    struct shown_call *calls;
    struct selection selection;
    ticks zero;
};

static struct kept_table table_of(const struct trial *trial, const char *report,
                                  enum group_by group_by) {
    return table_keep(report, &(struct report_request){.trace = trial->trace,
                                                       .selection = &trial->selection,
                                                       .group_by = group_by});
}

static uint32_t shown_caller(const struct trial *trial, uint32_t call) {
    uint32_t caller = trial->run->calls.items[call].caller;
    return caller == NONE ? NONE : trial->calls[caller].shown;
}

static void show_calls(struct trial *trial, const char *hidden) {
    trial->calls = memory_new(trial->run->calls.count, sizeof *trial->calls);
    for (uint32_t call = 0; call < trial->run->calls.count; call++) {
        const char *region = trial->run->calls.items[call].region;
        uint32_t caller = shown_caller(trial, call);
        struct shown_call *shown = &trial->calls[call];
        shown->shown = strcmp(region, hidden) == 0 ? caller : call;
        if (shown->shown == call)
            shown->path = caller == NONE
                              ? string_copy(region)
                              : string_format("%s > %s", trial->calls[caller].path, region);
    }
}

static bool overlaps(struct range span, struct range window) {
    return range_overlap(span, window) > 0 || range_holds(window, span.begin);
}

static struct range clipped(struct range span, struct range window) {
    return (struct range){LARGER(span.begin, window.begin), SMALLER(span.end, window.end)};
}

static ticks running_time(const struct simulated_task *task, struct range span) {
    ticks time = 0;
    array_each(fragment, &task->fragments)
        time += range_overlap(fragment->span, span);
    return time;
}

/* The figures of one task instance. */
struct instance {
    ticks start;
    ticks run;
    ticks suspended;
    uint64_t fragments;
    uint64_t migrations;
};

/* Returns false if the selection does not hold it. */
static bool measure_task(const struct trial *trial, const struct simulated_task *task,
                         struct instance *instance) {
    struct range window = trial->selection.window;
    struct range life = {task->fragments.items[0].span.begin,
                         array_last(&task->fragments)->span.end};
    if (!task->region || !rank_set_holds(&trial->selection.ranks, task->rank))
        return false;
    *instance = (struct instance){.start = life.begin, .run = running_time(task, window)};
    instance->suspended = range_overlap(life, window) - instance->run;
    array_each(fragment, &task->fragments) {
        instance->fragments += overlaps(fragment->span, window);
        instance->migrations += fragment > task->fragments.items &&
                                fragment->location != fragment[-1].location &&
                                range_holds(window, fragment->span.begin);
    }
    return instance->fragments > 0 || instance->suspended > 0;
}

static uint64_t hash_of(const char *text, const uint64_t *numbers, size_t count) {
    return hash_bytes(numbers, count * sizeof *numbers, key_with_text(0, text));
}

/* Tasks that begin in one tick may be numbered either way, so they are known by their figures. */
static uint64_t hash_of_task(const struct trial *trial, const struct simulated_task *task,
                             const struct instance *instance) {
    const uint64_t numbers[] = {task->rank,
                                task->created - trial->zero,
                                instance->start - trial->zero,
                                instance->start - task->created,
                                task->fragments.items[0].location,
                                instance->run,
                                instance->suspended,
                                instance->fragments,
                                instance->migrations};
    return hash_of(task->region, numbers, COUNT_OF(numbers));
}

static uint64_t hash_of_task_row(const struct kept_table *table, size_t row) {
    static const char *const columns[] = {"rank",  "created_s",   "start_s",   "delay_s",   "lane",
                                          "run_s", "suspended_s", "fragments", "migrations"};
    uint64_t numbers[COUNT_OF(columns)];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        numbers[i] = table_number(table, row, columns[i]);
    return hash_of(table_text(table, row, "region"), numbers, COUNT_OF(numbers));
}

static void add_wanted(struct map *wanted, uint64_t hash) {
    uint64_t count = map_get(wanted, hash);
    map_put(wanted, hash, count == MAP_ABSENT ? 1 : count + 1);
}

static void take_wanted(struct map *wanted, uint64_t hash, const struct kept_table *table,
                        size_t row) {
    uint64_t count = map_remove(wanted, hash);
    if (count == MAP_ABSENT)
        check_failed(__FILE__, __LINE__, "%s: row %zu, from %" PRIu64 ", is wrong",
                     table->schema.name, row, table_number(table, row, "start_s"));
    if (count > 1)
        map_put(wanted, hash, count - 1);
}

static void check_instances(const struct trial *trial) {
    struct map wanted = {0};
    struct instance instance;
    array_each(task, &trial->run->tasks)
        if (measure_task(trial, task, &instance))
            add_wanted(&wanted, hash_of_task(trial, task, &instance));
    struct kept_table table = table_of(trial, "tasks", GROUP_BY_INSTANCE);
    for (size_t row = 0; row < table.rows; row++)
        take_wanted(&wanted, hash_of_task_row(&table, row), &table, row);
    check_equal(wanted.count, 0);
    kept_table_free(&table);
    map_free(&wanted);
}

/* For the whole trace, where row N is task N + 1. */
static void check_parents(const struct trial *trial) {
    struct map wanted = {0};
    array_each(task, &trial->run->tasks) {
        struct instance own;
        struct instance above;
        if (!measure_task(trial, task, &own))
            continue;
        const struct simulated_task *parent = &trial->run->tasks.items[task->parent];
        uint64_t parent_hash =
            measure_task(trial, parent, &above) ? hash_of_task(trial, parent, &above) : 0;
        add_wanted(&wanted, key_with_number(parent_hash, hash_of_task(trial, task, &own)));
    }
    struct kept_table table = table_of(trial, "tasks", GROUP_BY_INSTANCE);
    for (size_t row = 0; row < table.rows; row++) {
        check_equal(table_number(&table, row, "task"), row + 1);
        uint64_t parent_hash =
            table_cell(&table, row, "parent")->absent
                ? 0
                : hash_of_task_row(&table, table_number(&table, row, "parent") - 1);
        take_wanted(&wanted, key_with_number(parent_hash, hash_of_task_row(&table, row)), &table,
                    row);
    }
    kept_table_free(&table);
    map_free(&wanted);
}

/* Returns how many tasks the construct has. */
static size_t check_construct(const struct trial *trial, const struct kept_table *table,
                              size_t row) {
    ARRAY(ticks) runs = {0};
    struct instance sum = {0};
    ticks delays = 0;
    ticks longest_delay = 0;
    array_each(task, &trial->run->tasks) {
        struct instance instance;
        if (!measure_task(trial, task, &instance) ||
            strcmp(task->region, table_text(table, row, "region")) != 0)
            continue;
        array_push(&runs, instance.run);
        sum.run += instance.run;
        sum.suspended += instance.suspended;
        sum.fragments += instance.fragments;
        sum.migrations += instance.migrations;
        delays += instance.start - task->created;
        longest_delay = LARGER(longest_delay, instance.start - task->created);
    }
    size_t count = runs.count;
    check(count > 0);
    array_sort(&runs, compare_uint64);
    check_equal(table_number(table, row, "tasks"), count);
    check_equal(table_number(table, row, "run_s"), sum.run);
    check_equal(table_number(table, row, "suspended_s"), sum.suspended);
    check_equal(table_number(table, row, "fragments"), sum.fragments);
    check_equal(table_number(table, row, "migrations"), sum.migrations);
    check_equal(table_number(table, row, "min_s"), runs.items[0]);
    check_equal(table_number(table, row, "median_s"), runs.items[(count - 1) / 2]);
    check_equal(table_number(table, row, "p90_s"), runs.items[count - 1 - count / 10]);
    check_equal(table_number(table, row, "max_s"), runs.items[count - 1]);
    check_equal(table_number(table, row, "max_delay_s"), longest_delay);
    table_check_real(table, row, "mean_delay_s", (double)delays / 1e9 / (double)count);
    array_free(&runs);
    return count;
}

static void check_constructs(const struct trial *trial) {
    struct kept_table table = table_of(trial, "tasks", GROUP_BY_CONSTRUCT);
    size_t tasks = 0;
    for (size_t row = 0; row < table.rows; row++)
        tasks += check_construct(trial, &table, row);
    struct instance instance;
    array_each(task, &trial->run->tasks)
        tasks -= measure_task(trial, task, &instance);
    check_equal(tasks, 0);
    kept_table_free(&table);
}

struct expected_calls {
    struct expected profile;
    struct expected tree;
    struct expected durations;
    struct map list;
    ARRAY(ticks) lengths;
};

static uint64_t *figures_of(struct expected *expected, const char *name) {
    return expect_row(expected, key_with_text(0, name))->figures;
}

static void expect_sums(const struct trial *trial, uint32_t call, ticks length,
                        struct expected_calls *expected) {
    const struct simulated_call *calls = trial->run->calls.items;
    bool is_recursive = false;
    for (uint32_t outer = call; (outer = shown_caller(trial, outer)) != NONE;) {
        is_recursive |= strcmp(calls[outer].region, calls[call].region) == 0;
        figures_of(&expected->tree, trial->calls[outer].path); /* A tree needs its branches. */
    }
    uint64_t *region = figures_of(&expected->profile, calls[call].region);
    uint64_t *path = figures_of(&expected->tree, trial->calls[call].path);
    region[CALLS]++;
    path[CALLS]++;
    region[INCLUSIVE] += is_recursive ? 0 : length;
    path[INCLUSIVE] += length;
    region[EXCLUSIVE] += length;
    path[EXCLUSIVE] += length;
    uint32_t caller = shown_caller(trial, call);
    if (caller != NONE && length > 0) {
        figures_of(&expected->profile, calls[caller].region)[EXCLUSIVE] -= length;
        figures_of(&expected->tree, trial->calls[caller].path)[EXCLUSIVE] -= length;
    }
}

/* Classes begin at 0, 1, 2, 5, 10, 20 and so on. */
static void expect_duration(const char *region, ticks length, struct expected *durations) {
    uint64_t power = 1;
    while (length / power >= 10)
        power *= 10;
    uint64_t from = power * (length / power >= 5 ? 5 : SMALLER(length / power, 2));
    uint64_t *figures =
        expect_row(durations, key_with_number(key_with_text(0, region), from))->figures;
    figures[CALLS]++;
    figures[INCLUSIVE] += length;
}

static void check_call_list(const struct trial *trial, struct expected_calls *expected) {
    struct kept_table table = table_of(trial, "calls", GROUP_BY_NONE);
    for (size_t row = 0; row < table.rows; row++) {
        const uint64_t numbers[] = {table_number(&table, row, "rank"),
                                    table_number(&table, row, "start_s"),
                                    table_number(&table, row, "duration_s")};
        uint64_t hash = hash_of(table_text(&table, row, "path"), numbers, COUNT_OF(numbers));
        take_wanted(&expected->list, hash, &table, row);
    }
    check_equal(expected->list.count, 0);
    kept_table_free(&table);

    array_sort(&expected->lengths, compare_uint64);
    table = table_keep(
        "calls",
        &(struct report_request){.trace = trial->trace, .selection = &trial->selection, .top = 20});
    check_equal(table.total, expected->lengths.count);
    for (size_t row = 0; row < table.rows && row < expected->lengths.count; row++)
        check_equal(table_number(&table, row, "duration_s"),
                    expected->lengths.items[expected->lengths.count - 1 - row]);
    kept_table_free(&table);
}

static void check_table(const struct trial *trial, const char *report, enum group_by group_by,
                        struct expected *expected) {
    struct kept_table table = table_of(trial, report, group_by);
    check_and_free(expected, &table);
}

static void check_calls(const struct trial *trial) {
    struct expected_calls expected = {
        .profile = {.keys = {"region"}, .figures = {"calls", "inclusive_s", "exclusive_s"}},
        .tree = {.keys = {"path"}, .figures = {"calls", "inclusive_s", "exclusive_s"}},
        .durations = {.keys = {"region", "from_s"}, .figures = {"calls", "total_s"}}};
    for (uint32_t number = 0; number < trial->run->calls.count; number++) {
        const struct simulated_call *call = &trial->run->calls.items[number];
        const struct simulated_task *task = &trial->run->tasks.items[call->task];
        if (!trial->calls[number].path || !overlaps(call->span, trial->selection.window) ||
            !rank_set_holds(&trial->selection.ranks, task->rank))
            continue;
        struct range span = clipped(call->span, trial->selection.window);
        ticks length = running_time(task, span);
        expect_sums(trial, number, length, &expected);
        expect_duration(call->region, length, &expected.durations);
        const uint64_t numbers[] = {task->rank, span.begin - trial->zero, length};
        add_wanted(&expected.list, hash_of(trial->calls[number].path, numbers, COUNT_OF(numbers)));
        array_push(&expected.lengths, length);
    }
    check_table(trial, "profile", GROUP_BY_NONE, &expected.profile);
    check_table(trial, "calltree", GROUP_BY_NONE, &expected.tree);
    check_table(trial, "profile", GROUP_BY_DURATION, &expected.durations);
    check_call_list(trial, &expected);
    map_free(&expected.list);
    array_free(&expected.lengths);
}

static void check_jumps(const struct trial *trial, struct rng *rng) {
    struct query *query = query_open(trial->trace->index, NULL);
    const struct paths *paths = trial->trace->index->paths;
    for (int jump = 0; jump < JUMPS; jump++) {
        const struct simulated_stretch *stretch =
            &trial->run->stretches.items[rng_below(rng, trial->run->stretches.count)];
        ticks time = stretch->span.begin + rng_scale(rng, range_length(stretch->span)) - 1;
        uint32_t lane = lane_at_location(trial->trace, stretch->location);
        struct call found;
        uint32_t path = call_at(query, lane, time, INNERMOST, &found) ? found.path : PATH_ROOT;
        for (uint32_t call = trial->calls[stretch->call].shown; call != NONE;
             call = shown_caller(trial, call)) {
            check_equal(paths_get(paths, path)->region,
                        region_named(trial->trace, trial->run->calls.items[call].region));
            path = paths_get(paths, path)->parent;
        }
        check_equal(path, PATH_ROOT);
    }
    query_close(query);
}

static void check_windows(struct trial *trial, struct rng *rng, const char *label) {
    check_context("%s", label);
    trial->selection = (struct selection){.window = trace_range(trial->trace)};
    trial->zero = trial->selection.window.begin;
    check_parents(trial);
    check_jumps(trial, rng);
    for (int round = 0; round < WINDOWS; round++) {
        check_context("%s, ticks %" PRIu64 " to %" PRIu64, label, trial->selection.window.begin,
                      trial->selection.window.end);
        check_instances(trial);
        check_constructs(trial);
        check_calls(trial);
        trial->selection = pick_selection(rng, trial->trace);
        if (round % 2)
            trial->selection.window.end = trial->selection.window.begin + rng_scale(rng, 1000);
    }
}

static void check_simulation(uint64_t seed, unsigned tasks) {
    static const char *const hidden[] = {"", "f", "task a"};
    struct rng rng = {seed};
    struct simulation run = simulate_tasks(&rng, tasks, seed % 4 == 3);
    struct trace *whole = load_trace(run.folder, 2);
    check_equal(whole->index->anomalies.count, 0);
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        struct filter_text text = {0};
        snprintf(text.hide, sizeof text.hide, "%s", hidden[i]);
        struct trace *filtered = i > 0 ? filter_by_text(whole, &text) : NULL;
        struct trial trial = {.run = &run, .trace = filtered ? filtered : whole};
        show_calls(&trial, hidden[i]);
        char *label =
            string_format("seed %" PRIu64 ", %u tasks, hide '%s'", seed, tasks, hidden[i]);
        check_windows(&trial, &rng, label);
        free(label);
        for (size_t call = 0; call < run.calls.count; call++)
            free(trial.calls[call].path);
        free(trial.calls);
        if (filtered)
            trace_close(filtered);
    }
    trace_close(whole);
    simulation_free(&run);
}

TEST(small_schedules_give_the_simulator_s_figures) {
    enum { RUNS = 24 };
    for (uint64_t run = 0; run < RUNS; run++)
        check_simulation(chosen_seed() * RUNS + run, 5 + 5 * (unsigned)run);
}

TEST(a_large_schedule_gives_the_simulator_s_figures) {
    check_simulation(chosen_seed(), 4000);
}

TEST(reports_are_the_same_for_any_number_of_threads) {
    static const char *const names[] = {"tasks", "profile", "calltree", "calls"};
    struct simulation run = simulate_tasks(&(struct rng){chosen_seed()}, 1000, false);
    struct trace *alone = load_trace(run.folder, 1);
    struct trace *together = load_trace(run.folder, 5);
    struct selection selection = {.window = trace_range(alone)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct report_request request = {.trace = alone, .selection = &selection};
        char *wanted = printed_report(names[i], &request, FORMAT_CSV);
        request.trace = together;
        char *found = printed_report(names[i], &request, FORMAT_CSV);
        check(strcmp(found, wanted) == 0);
        free(wanted);
        free(found);
    }
    trace_close(alone);
    trace_close(together);
    simulation_free(&run);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_schedules_give_the_simulator_s_figures),
        cmocka_unit_test(a_large_schedule_gives_the_simulator_s_figures),
        cmocka_unit_test(reports_are_the_same_for_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
