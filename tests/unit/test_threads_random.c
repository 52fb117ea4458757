/* Continued paths against a simulated program, which knows each call's whole path as it runs. It
 * has nested teams, tasks and pthreads, and a clock so coarse that many events share a tick. */
#include "analysis/profile/path_figures.h"
#include "base/text/text.h"
#include "index/threads/fork_search.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_filter.h"
#include "tests/support/reference/reference_sample.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/writers/thread_writer.h"

/* Thread i of the outer teams forks inner team i, with thread OUTER + i. */
enum { OUTER = 3, PTHREAD = 2 * OUTER, THREADS, DEEPEST = 7, WINDOWS = 12 };
enum { WIDE_TEAM = FIRST_TEAM, NARROW_TEAM, INNER_TEAM };

struct known_call {
    const char *name;
    uint32_t caller; /* On whatever thread; NONE for main. */
    uint32_t thread;
    struct range span;
};

struct known_time {
    uint32_t call;
    struct range span;
};

struct program {
    struct trace_writer *writer;
    struct rng rng;
    ticks clocks[THREADS];
    uint32_t generation;
    uint64_t creations;
    bool is_regular; /* Each region is then reached from one path, for a long while. */
    ARRAY(struct known_call) calls;
    ARRAY(struct known_time) times;
};

struct place {
    uint32_t thread;
    uint32_t call;
    uint32_t depth;
    uint32_t teams;  /* How many it is in. */
    uint32_t team;   /* The innermost, if tasks may run in it; else 0. */
    uint32_t region; /* That team's call. */
    uint32_t task;   /* Its generation; 0 is implicit. */
};

static void run_body(struct program *program, struct place place);

static void spend(struct program *program, struct place place, ticks length) {
    ticks *clock = &program->clocks[place.thread];
    array_push(&program->times, (struct known_time){place.call, {*clock, *clock + length}});
    *clock += length;
}

static void wait_until(struct program *program, struct place place, ticks time) {
    spend(program, place, time - SMALLER(time, program->clocks[place.thread]));
}

static struct place enter(struct program *program, struct place place, const char *name) {
    ticks now = program->clocks[place.thread];
    array_push(&program->calls, (struct known_call){name, place.call, place.thread, {now, now}});
    trace_writer_enter(program->writer, place.thread, now, name);
    place.call = (uint32_t)program->calls.count - 1;
    place.depth++;
    return place;
}

static void leave(struct program *program, struct place place) {
    struct known_call *call = &program->calls.items[place.call];
    call->span.end = program->clocks[place.thread];
    trace_writer_leave(program->writer, place.thread, call->span.end, call->name);
}

/* NOLINTBEGIN(misc-no-recursion): the simulated program's calls nest, DEEPEST deep. */
static void run_call(struct program *program, struct place place, const char *name) {
    place = enter(program, place, name);
    run_body(program, place);
    leave(program, place);
}

static void run_member(struct program *program, struct place place, uint32_t team,
                       const char *region) {
    OTF2_EvtWriter *events = trace_writer_events(program->writer, place.thread);
    OTF2_EvtWriter_ThreadTeamBegin(events, NULL, program->clocks[place.thread], team);
    place = enter(program, place, region);
    place.teams++;
    place.team = place.task ? 0 : team;
    place.region = place.call;
    spend(program, place, 1);
    run_body(program, place);
    leave(program, place);
    OTF2_EvtWriter_ThreadTeamEnd(events, NULL, program->clocks[place.thread], team);
}

static void run_team(struct program *program, struct place place) {
    bool is_inner = place.teams > 0;
    bool is_wide = !is_inner && rng_percent(&program->rng, 50);
    uint32_t team = is_inner ? INNER_TEAM + place.thread : is_wide ? WIDE_TEAM : NARROW_TEAM;
    const char *region = rng_percent(&program->rng, 50) ? "!$omp parallel A" : "!$omp parallel B";
    ticks forked = program->clocks[place.thread];
    ticks done = forked;
    trace_writer_fork(program->writer, place.thread, forked);
    spend(program, place, rng_below(&program->rng, 3));
    run_member(program, place, team, region);
    for (uint32_t i = 0; i < (is_wide ? 2U : 1U); i++) {
        struct place worker = place;
        worker.thread = is_inner ? OUTER + place.thread : 1 + i;
        worker.task = 0;
        program->clocks[worker.thread] = forked + rng_below(&program->rng, 3);
        run_member(program, worker, team, region);
        done = LARGER(done, program->clocks[worker.thread]);
    }
    wait_until(program, place, done);
    trace_writer_join(program->writer, place.thread, program->clocks[place.thread]);
}

static void run_task(struct program *program, struct place place) {
    OTF2_EvtWriter *events = trace_writer_events(program->writer, place.thread);
    const ticks *clock = &program->clocks[place.thread];
    struct place task = place;
    task.task = ++program->generation;
    task.call = place.region;
    OTF2_EvtWriter_ThreadTaskSwitch(events, NULL, *clock, place.team, 0, task.task);
    task = enter(program, task, "!$omp task");
    spend(program, task, 1);
    run_body(program, task);
    leave(program, task);
    OTF2_EvtWriter_ThreadTaskComplete(events, NULL, *clock, place.team, 0, task.task);
    OTF2_EvtWriter_ThreadTaskSwitch(events, NULL, *clock, place.team, 0, place.task);
}

static void run_pthread(struct program *program, struct place place) {
    OTF2_EvtWriter *events = trace_writer_events(program->writer, PTHREAD);
    ticks *clock = &program->clocks[PTHREAD];
    uint64_t number = ++program->creations;
    OTF2_EvtWriter_ThreadCreate(trace_writer_events(program->writer, place.thread), NULL,
                                program->clocks[place.thread], PTHREADS, number);
    *clock = LARGER(*clock, program->clocks[place.thread]);
    OTF2_EvtWriter_ThreadBegin(events, NULL, *clock, PTHREADS, number);
    run_call(program, (struct place){PTHREAD, place.call, DEEPEST - 1, 2, 0, 0, 0}, "solve");
    OTF2_EvtWriter_ThreadEnd(events, NULL, *clock, PTHREADS, number);
}

static void run_body(struct program *program, struct place place) {
    static const char *const functions[] = {"solve", "pack", "norm"};
    struct rng *rng = &program->rng;
    for (uint32_t left = place.depth < DEEPEST ? rng_below(rng, 4) : 0; left > 0; left--) {
        uint32_t choice = program->is_regular ? 0 : rng_below(rng, 20);
        if (choice < 9)
            run_call(program, place, functions[rng_below(rng, COUNT_OF(functions))]);
        else if (choice < 14 && place.teams < 2)
            run_team(program, place);
        else if (choice < 19 && place.team)
            run_task(program, place);
        else if (choice == 19 && place.thread != PTHREAD)
            run_pthread(program, place);
        spend(program, place, rng_below(rng, 2));
    }
}
/* NOLINTEND(misc-no-recursion) */

static struct trace *simulate(struct program *program, size_t calls) {
    struct trace_writer *writer = program->writer = trace_writer_new_threaded(THREADS);
    trace_writer_team(writer, WIDE_TEAM, (uint64_t[]){0, 1, 2}, OUTER);
    trace_writer_team(writer, NARROW_TEAM, (uint64_t[]){0, 1}, 2);
    for (uint32_t i = 0; i < OUTER; i++)
        trace_writer_team(writer, INNER_TEAM + i, (uint64_t[]){i, OUTER + i}, 2);
    program->clocks[0] = 1;
    struct place place = enter(program, (struct place){.call = NONE}, "main");
    while (program->calls.count < calls) {
        program->is_regular = program->calls.count > calls / 3;
        if (program->is_regular)
            run_team(program, place);
        else
            run_body(program, place);
    }
    leave(program, place);
    return trace_writer_load(writer);
}

static bool is_shown(const struct known_call *call, const char *hidden) {
    return strcmp(call->name, hidden) != 0;
}

/* By call. A hidden call has the path of its caller. */
static char **path_texts(const struct program *program, const char *hidden) {
    char **texts = (char **)memory_new(program->calls.count, sizeof *texts);
    for (size_t i = 0; i < program->calls.count; i++) {
        const struct known_call *call = &program->calls.items[i];
        const char *caller = call->caller == NONE ? "" : texts[call->caller];
        texts[i] = is_shown(call, hidden)
                       ? string_format("%s%s%s", caller, *caller ? " > " : "", call->name)
                       : string_copy(caller);
    }
    return texts;
}

struct trial {
    const struct program *program;
    const struct trace *trace;
    const char *hidden;
    char **texts;
};

/* A stack's time is nobody's if all its own calls are hidden. */
static bool has_own_shown_call(const struct trial *trial, uint32_t index) {
    for (const struct known_call *calls = trial->program->calls.items;;) {
        const struct known_call *call = &calls[index];
        if (is_shown(call, trial->hidden))
            return true;
        if (call->caller == NONE || calls[call->caller].thread != call->thread ||
            strstr(call->name, "task"))
            return false;
        index = call->caller;
    }
}

enum { CALLS, INCLUSIVE, EXCLUSIVE };

static void add_figures(const struct trial *trial, struct expected *expected, uint32_t index,
                        uint64_t calls, ticks time) {
    const struct known_call *all = trial->program->calls.items;
    uint64_t *figures = expect_row(expected, key_with_text(0, trial->texts[index]))->figures;
    figures[CALLS] += calls;
    figures[EXCLUSIVE] += time;
    for (; index != NONE; index = all[index].caller)
        if (is_shown(&all[index], trial->hidden))
            expect_row(expected, key_with_text(0, trial->texts[index]))->figures[INCLUSIVE] += time;
}

static void check_window(const struct trial *trial, struct range window) {
    const struct program *program = trial->program;
    struct expected expected = {.keys = {"path"},
                                .figures = {"calls", "inclusive_s", "exclusive_s"}};
    struct map listed = {0};
    for (uint32_t i = 0; i < program->calls.count; i++) {
        const struct known_call *call = &program->calls.items[i];
        bool is_open = call->span.begin < window.begin && call->span.end > window.begin;
        if (is_shown(call, trial->hidden) && (is_open || range_holds(window, call->span.begin))) {
            add_figures(trial, &expected, i, 1, 0);
            map_put(&listed, key_with_text(call->thread, trial->texts[i]), 0);
        }
    }
    array_each(time, &program->times)
        if (range_overlap(time->span, window) > 0 && has_own_shown_call(trial, time->call))
            add_figures(trial, &expected, time->call, 0, range_overlap(time->span, window));
    struct report_request request = {.trace = trial->trace,
                                     .selection = &(struct selection){.window = window}};
    struct kept_table tree = table_keep("calltree", &request);
    check_and_free(&expected, &tree);

    request.top = 50;
    struct kept_table calls = table_keep("calls", &request);
    for (size_t row = 0; row < calls.rows; row++)
        check(map_get(&listed, key_with_text(table_number(&calls, row, "lane"),
                                             table_text(&calls, row, "path"))) == 0);
    kept_table_free(&calls);
    map_free(&listed);
}

/* The search from a single call, for all of a thread's calls. */
static void check_single_calls(const struct trial *trial, uint32_t thread) {
    struct query *query = query_open(trial->trace->index, NULL);
    buffer text = {0};
    position next = 0;
    for (size_t i = 0; i < SMALLER(trial->program->calls.count, 3000); i++) {
        const struct known_call *known = &trial->program->calls.items[i];
        struct call call;
        if (known->thread != thread || !is_shown(known, trial->hidden))
            continue;
        check(call_find(query, thread, next, FORWARD, (struct call_filter){0}, &call));
        next = call.enter + 1;
        path_text(trial->trace, continued_path(query, &call), &text);
        assert_string_equal(buffer_text(&text), trial->texts[i]);
    }
    array_free(&text);
    query_close(query);
}

static void check_hiding(struct program *program, const struct trace *whole, const char *hidden) {
    struct filter_text text = {0};
    if (*hidden)
        snprintf(text.hide, sizeof text.hide, "%s\n", hidden);
    struct trace *filtered = *hidden ? filter_by_text(whole, &text) : NULL;
    struct trial trial = {program, filtered ? filtered : whole, hidden,
                          path_texts(program, hidden)};
    struct range all = trace_range(whole);
    check_window(&trial, all);
    for (int i = 0; i < WINDOWS; i++) {
        ticks begin = all.begin + rng_below(&program->rng, range_length(all) / (i % 2 ? 3 : 1));
        check_window(&trial,
                     (struct range){begin, begin + rng_scale(&program->rng, all.end - begin)});
    }
    for (uint32_t thread = 0; thread < THREADS; thread++)
        check_single_calls(&trial, thread);
    for (size_t i = 0; i < program->calls.count; i++)
        free(trial.texts[i]);
    free((void *)trial.texts);
    if (filtered)
        trace_close(filtered);
}

TEST(call_trees_agree_with_the_simulation) {
    static const char *const hidden[] = {"", "solve", "main", "!$omp parallel A", "!$omp task"};
    static const size_t sizes[] = {100, 300, 1000, 3000, 15000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct program program = {.rng = {chosen_seed() * COUNT_OF(sizes) + i}};
        struct trace *trace = simulate(&program, sizes[i]);
        for (size_t j = 0; j < COUNT_OF(hidden); j++) {
            check_context("TVIEW_TEST_SEED=%llu, %zu calls, hide '%s'",
                          (unsigned long long)chosen_seed(), sizes[i], hidden[j]);
            check_hiding(&program, trace, hidden[j]);
        }
        trace_close(trace);
        array_free(&program.calls);
        array_free(&program.times);
    }
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {cmocka_unit_test(call_trees_agree_with_the_simulation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
