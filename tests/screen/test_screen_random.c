/* Seeded random keys, prompt lines, mouse and resizes. `test_screen_random N` plays N seeds. */
#include "app/commands/commands.h"
#include "app/state.h"
#include "cli/options.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/rng.h"
#include "tests/support/screen.h"
#include "tests/support/terminal_model.h"
#include "tests/support/writers/known_run.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>
#include <unistd.h>
#include <wordexp.h>

enum { STEPS = 150 };

static uint64_t seed_count = 15;
static const char *traces[5];

#define PICK(rng, choices) (choices)[rng_below(rng, COUNT_OF(choices))]

static const char view_keys[] = "hjklhjklwwwsadf0iuUm,.[]nNLezZpSFcbBRG ";
static const char chart_keys[] = "123456789C||TDDOMHXjjjjkll";
static const char other_keys[] = "grt/:?oyqxvVW%*\"'\\(";
static const char *const named_keys[] = {
    "<Left>",   "<Right>",  "<Up>",     "<Down>", "<PageUp>",    "<PageDown>", "<Home>",
    "<End>",    "<Enter>",  "<Escape>", "<Tab>",  "<Backspace>", "<Delete>",   "<Ctrl-U>",
    "<Ctrl-W>", "<Ctrl-K>", "<Ctrl-L>", "<F5>",   "界",          "\u0301"};

/* None has a slash, so `save` stays in the scratch folder. */
static const char *const arguments[] = {
    "",      "0",         "1",       "3",         "2.1",       "0-2",        "all,^1",
    "none",  "off",       "on",      "50%",       "10%:20%",   "0:1ns",      "init:finalize",
    "12ms",  "99.9%",     "1e300s",  "-1",        "1:2",       "4294967295", "18446744073709551616",
    "MPI_*", "main",      "^c.*e$",  "[",         "計算",      "light",      "16",
    "true",  "a.txt",     "x undo",  "* #102030", "main mine", "\"\"",       "finalize:",
    "flame", "matrix",    "summary", "full",      "beside",    "rank",       "node",
    "time",  "calls:asc", "rate",    "power",     "depth > 1", "bytes < 9"};

static const char *const view_lines[] = {
    "ranks 1",    "ranks 0-1", "ranks all",  "expand all", "fold all",    "fold-node all",
    "pin 0,1",    "pin all",   "sort MPI_*", "search MPI", "search main", "time 10%:20%",
    "time 0:5ns", "time 99%:", "goto 100%",  "goto 0",     "rank 1",      "depth 2",
    "rows 1",     "mark 30%",  "ruler 60%",  "inspect",    "theme light", "expand none"};

static const char *const chart_lines[] = {"view durations",
                                          "view sizes",
                                          "view messages",
                                          "view collectives",
                                          "view counter-map",
                                          "view health",
                                          "view info",
                                          "view filter",
                                          "view timeline",
                                          "focus",
                                          "top 2",
                                          "bins 7",
                                          "select 9",
                                          "region MPI",
                                          "counter power/heat",
                                          "by node",
                                          "by time",
                                          "hide main",
                                          "hide MPI_*",
                                          "only *e*",
                                          "only nothing",
                                          "where duration > 1ms",
                                          "where depth < 3 or rank == 1",
                                          "messages bytes > 2KiB",
                                          "messages sender == 0"};

/* Many ranks, odd names, calls of no length, an empty lane and one that never ends. */
static const char *write_awkward_trace(void) {
    static const char *const names[] = {"計算する関数", "e\u0301te\u0301", "\033[2J\a", "it's",
                                        "MPI_Send"};
    struct rng rng = {1};
    struct trace_writer *writer = trace_writer_new(40);
    for (uint32_t rank = 0; rank < 39; rank++) {
        ticks time = 1000 + rank;
        trace_writer_enter(writer, rank, time, "main");
        for (int call = 0; call < 12; call++) {
            ticks end = time + rng_scale(&rng, 5000) - 1;
            const char *name = PICK(&rng, names);
            trace_writer_enter(writer, rank, time, name);
            if (rng_percent(&rng, 30))
                trace_writer_send(writer, rank, time, (rank + 1) % 40, 0, 8);
            else if (rng_percent(&rng, 30))
                trace_writer_receive(writer, rank, end, (rank + 39) % 40, 0, 8);
            trace_writer_leave(writer, rank, time = end, name);
        }
        if (rank != 1)
            trace_writer_leave(writer, rank, time, "main");
    }
    return trace_writer_finish(writer);
}

static void type_one_of(struct screen *screen, struct rng *rng, const char *keys) {
    char key[] = {keys[rng_below(rng, strlen(keys))], '\0'};
    if (key[0] != '/' || screen->app->mode != MODE_PROMPT)
        screen_type(screen, key);
}

static void use_mouse(struct screen *screen, struct rng *rng) {
    screen_mouse(screen, INPUT_PRESS + rng_below(rng, INPUT_HOVER),
                 (int)rng_below(rng, (uint64_t)screen->grid.columns + 4) - 1,
                 (int)rng_below(rng, (uint64_t)screen->grid.rows + 4) - 1);
}

static void leave_prompt_and_help(struct screen *screen) {
    if (screen->app->mode != MODE_TIMELINE)
        screen_type(screen, "<Ctrl-G>");
}

static void change_view(struct screen *screen, struct rng *rng) {
    uint32_t kind = rng_below(rng, 100);
    if (kind < 45) {
        type_one_of(screen, rng, view_keys);
    } else if (kind < 65) {
        type_one_of(screen, rng, chart_keys);
    } else if (kind < 68) {
        screen_type(screen, rng_percent(rng, 50) ? "<Enter>" : "<Escape>");
    } else if (kind < 80) {
        use_mouse(screen, rng);
    } else {
        leave_prompt_and_help(screen);
        screen_command(screen, "%s", kind < 90 ? PICK(rng, view_lines) : PICK(rng, chart_lines));
    }
}

static void do_anything(struct screen *screen, struct rng *rng) {
    uint32_t kind = rng_below(rng, 100);
    if (kind < 55) {
        change_view(screen, rng);
    } else if (kind < 63) {
        type_one_of(screen, rng, other_keys);
    } else if (kind < 80) {
        screen_type(screen, PICK(rng, named_keys));
    } else if (kind < 95) {
        const char *name = commands[rng_below(rng, command_count)].name;
        leave_prompt_and_help(screen);
        screen_command(screen, "%s %s", name ? name : "nonsense", PICK(rng, arguments));
    } else if (kind < 97) { /* Around the smallest that is drawn. */
        int columns = SMALLEST_COLUMNS + (int)rng_below(rng, 3);
        screen_resize(screen, columns, SMALLEST_ROWS + (int)rng_below(rng, 7));
    } else {
        int columns = 1 + (int)rng_below(rng, 260);
        screen_resize(screen, columns, 1 + (int)rng_below(rng, 50));
    }
}

static void check_consistent(const struct screen *screen) {
    struct range window = screen_window(screen);
    check(window.begin < window.end && window.end <= range_length(trace_range(screen->trace)));
    check(range_holds(window, screen_cursor_time(screen)));
    if (screen->app->look.ascii)
        for (const char *byte = screen_text(screen); *byte; byte++)
            check((unsigned char)*byte < 0x7f);
}

TEST(any_input_leaves_a_consistent_screen) {
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        struct rng rng = {seed};
        struct screen *screen = screen_open(traces[seed % COUNT_OF(traces)], 100, 24);
        struct terminal_model terminal = {0};
        for (int step = 0; step < STEPS; step++) {
            check_context("seed %d, step %d", (int)seed, step);
            do_anything(screen, &rng);
            check_consistent(screen);
            terminal_model_update(&terminal, &screen->grid);
        }
        terminal_model_free(&terminal);
        screen_close(screen);
    }
}

/* Does with a command line what the program does, short of using a terminal. */
static struct screen *open_command_line(const char *line, int columns, int rows) {
    wordexp_t words;
    check_equal(wordexp(line, &words, WRDE_NOCMD), 0);
    struct options options = {0};
    struct error error;
    if (!options_parse(&options, words.we_wordv + 1, &error))
        check_failed(__FILE__, __LINE__, "%s", error.message);
    struct screen *screen = screen_open(options.traces.items[0], columns, rows);
    array_each(option, &options.view_options)
        if (!app_run_option(screen->app, option->command->name, option->value, &error))
            check_failed(__FILE__, __LINE__, "%s", error.message);
    screen_draw(screen);
    array_free(&options.view_options);
    array_free(&options.traces);
    wordfree(&words);
    return screen;
}

/* All but the bottom line, whose hints depend on what there is to undo. */
static void check_command_reproduces(struct screen *screen, uint64_t seed) {
    screen_mouse(screen, INPUT_RELEASE, 50, 0);
    screen_type(screen, "y");
    char *line = string_copy(screen->request.text);
    check_context("seed %d: %s", (int)seed, line);
    screen_type(screen, "<Ctrl-L>");
    if (!strstr(line, "$'")) { /* wordexp lacks this form; test_terminal.sh gives it to bash. */
        struct screen *copy = open_command_line(line, screen->grid.columns, screen->grid.rows);
        check_equal(screen_window(copy).begin, screen_window(screen).begin);
        check_equal(screen_window(copy).end, screen_window(screen).end);
        for (int row = 0; row < screen->grid.rows - 1; row++)
            check_row(copy, row, screen_line(screen, row));
        screen_close(copy);
    }
    free(line);
}

TEST(the_printed_command_reproduces_any_view) {
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        struct rng rng = {seed};
        struct screen *screen = screen_open(traces[seed % COUNT_OF(traces)], 100, 20);
        for (int step = 1; step <= STEPS / 2; step++) {
            change_view(screen, &rng);
            if (step % 15 == 0)
                check_command_reproduces(screen, seed);
        }
        screen_close(screen);
    }
}

int main(int argc, char **argv) {
    if (argc > 1)
        seed_count = strtoull(argv[1], NULL, 10);
    traces[0] = realpath("sample-traces/gpu-jacobi", NULL);
    traces[1] = realpath("tests/traces/hybrid-stencil", NULL);
    traces[2] = realpath("tests/traces/late-sender", NULL);
    traces[3] = write_awkward_trace();
    traces[4] = write_known_run();
    check_equal(chdir(scratch_folder()), 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_input_leaves_a_consistent_screen),
        cmocka_unit_test(the_printed_command_reproduces_any_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
