/* The prompt, the help, key bindings and the config file. */
#include "app/commands/commands.h"
#include "app/state.h"
#include "render/charts/chart.h"
#include "tests/support/check.h"
#include "tests/support/screen.h"

#include <string.h>

static struct screen *open_with(const char *config) {
    return screen_open_configured("tests/traces/late-sender", 100, 24, config);
}

/* At the line's end, the cursor is one more cell. */
static void check_prompt(struct screen *screen, const char *text) {
    const char *line = screen_line(screen, BOTTOM_ROW);
    size_t length = strlen(line);
    length -= line[length - 1] == ' ';
    if (length != strlen(text) || strncmp(line, text, length) != 0)
        check_failed(__FILE__, __LINE__, "the prompt is \"%s\", not \"%s\"", line, text);
}

TEST(the_prompt_edits_like_readline) {
    static const char *const cases[][2] = {
        {"abc<Left><Left>X", ":aXbc"},
        {"abc<Home>X<End>Y", ":XabcY"},
        {"abc<Ctrl-A><Delete><Right><Backspace>", ":c"},
        {"one two <Ctrl-W>x", ":one x"},
        {"abc<Left><Ctrl-U>", ":c"},
        {"abc<Left><Left><Ctrl-K><F5>", ":a"},
        {"a界é<Left><Backspace>", ":aé"},
    };
    struct screen *screen = open_with("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        screen_type(screen, ":");
        screen_type(screen, cases[i][0]);
        check_prompt(screen, cases[i][1]);
        screen_type(screen, "<Escape>");
        check_bottom(screen, "? help");
    }
    screen_type(screen, ":");
    screen_repeat(screen, "long ", 30);
    screen_type(screen, "end");
    check_bottom(screen, "long end");
    screen_close(screen);
}

TEST(tab_completes_commands_values_and_regions) {
    struct screen *screen = open_with("");
    screen_type(screen, ":the<Tab>l<Tab>");
    check_prompt(screen, ":theme light");
    screen_type(screen, "<Ctrl-U>zo<Tab>");
    check_prompt(screen, ":zoom-");
    check_row(screen, STATUS_ROW, "zoom-in  zoom-out  zoom-call");
    screen_type(screen, "<Tab><Tab>");
    check_prompt(screen, ":zoom-out");
    screen_type(screen, "<Escape>/mpi_r<Tab>");
    check_prompt(screen, "/MPI_Recv");
    screen_close(screen);
}

TEST(commands_and_searches_have_separate_histories) {
    struct screen *screen = open_with("");
    screen_type(screen, ":zoom-in<Enter>/recv<Enter>:whole<Enter>:whole<Enter>:<Up>");
    check_prompt(screen, ":whole");
    screen_type(screen, "<Up><Up>");
    check_prompt(screen, ":zoom-in");
    screen_type(screen, "<Down>");
    check_prompt(screen, ":whole");
    screen_type(screen, "<Escape>/<Up>");
    check_prompt(screen, "/recv");
    screen_close(screen);
}

TEST(a_mistyped_command_names_the_nearest) {
    struct screen *screen = open_with("");
    screen_command(screen, "zom-in");
    check_bottom(screen, "did you mean 'zoom-in'");
    screen_command(screen, "theme ligth");
    check_shows(screen, "did you mean 'light'");
    screen_command(screen, "q");
    check_equal(screen->request.kind, REQUEST_QUIT);
    screen_close(screen);
}

TEST(help_lists_every_command_in_full_at_80x24) {
    struct screen *screen = screen_open("tests/traces/late-sender", 80, 24);
    buffer pages = {0};
    screen_type(screen, "?");
    for (int page = 0; page < 10; page++) {
        buffer_add(&pages, screen_text(screen));
        screen_type(screen, " ");
    }
    for (size_t i = 0; i < command_count; i++)
        if (!strstr(buffer_text(&pages), commands[i].summary))
            check_failed(__FILE__, __LINE__, "the help lacks \"%s\"", commands[i].summary);
    for (const struct chart_type *type = chart_types; type < chart_types + chart_type_count; type++)
        if (type->key)
            check_contains(buffer_text(&pages), chart_summary(type));
    screen_type(screen, "q");
    check_equal(screen->request.kind, REQUEST_NONE);
    check_status(screen, "compute");
    array_free(&pages);
    screen_close(screen);
}

TEST(the_first_page_of_help_has_only_the_main_keys) {
    static const char *const lines[] = {"← → ↑ ↓ Move",
                                        "+ - Zoom",
                                        "0 Show the whole run",
                                        "i Skip start-up",
                                        "f Zoom to fit",
                                        "u Undo",
                                        "! Findings:",
                                        "Y Why",
                                        "Enter Inspect",
                                        "/ n Search",
                                        "V Choose a chart",
                                        "P y Save",
                                        "Esc q Close",
                                        "Mouse Point",
                                        "Space lists all commands;"};
    struct screen *screen = screen_open("tests/traces/late-sender", 80, 24);
    screen_type(screen, "?");
    for (int size = 0; size < 2; size++) {
        for (size_t i = 0; i < COUNT_OF(lines); i++)
            check_words(screen, lines[i]);
        check_lacks(screen, "…");
        check_lacks(screen, ":left");
        screen_resize(screen, 200, 55);
    }
    screen_type(screen, " ");
    check_row(screen, 1, ":left");
    screen_close(screen);
}

TEST(the_hints_always_have_help_the_menu_and_zoom) {
    static const char *const states[] = {"", "/recv<Enter>+<Enter>Y", "H", "1", "1<Tab>", "!", "6"};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        struct screen *screen = screen_open("tests/traces/late-sender", 80, 24);
        screen_type(screen, states[i]);
        screen_type(screen, "<Ctrl-L>");
        check_bottom(screen, "? help  V charts  +- zoom");
        screen_close(screen);
    }
}

TEST(a_binding_changes_the_key_the_hints_and_the_help) {
    struct screen *screen = open_with("bind x time 10ms:20ms\nbind q none\nbind ctrl-x quit\n");
    assert_string_equal(app_warnings(screen->app), "");
    check_bottom(screen, "Ctrl-X quit");
    screen_type(screen, "x");
    check_equal(screen_window(screen).end, 20000000);
    screen_type(screen, "q");
    check_bottom(screen, "q does nothing");
    screen_type(screen, "<Ctrl-X>");
    check_equal(screen->request.kind, REQUEST_QUIT);
    screen_type(screen, ":bind X left<Enter>:bind f none<Enter>?");
    check_words(screen, "Esc Ctrl-X Close what is open; quit");
    check_words(screen, ":zoom-call Zoom to fit");
    screen_type(screen, " ");
    check_row(screen, screen_row_of(screen, ":left"), "Left h X");
    screen_repeat(screen, " ", 10);
    screen_repeat(screen, "<Up>", 10);
    check_words(screen, "x :time 10ms:20ms");
    screen_close(screen);
}

TEST(the_config_file_may_be_written_in_any_common_way) {
    static const char *const configs[] = {
        "ranks 1\nexpand 1",
        "ranks 1\r\nexpand 1\r\n",
        "\xef\xbb\xbfranks 1\nexpand 1\n",
        "RANKS 1\nExpand ALL\n",
        "# comment\n\n\t ranks\t1  # why\n  #more\nexpand 1 #\n",
        "ranks = 1\nexpand=\"1\"\n",
        "ranks 1 #why\nexpand 1\n",
        ":ranks 1\n:expand 1\n",
        "ranks\u00a01\nexpand 1\n",
    };
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        check_context("%s", configs[i]);
        struct screen *screen = open_with(configs[i]);
        assert_string_equal(app_warnings(screen->app), "");
        check_equal(screen_band(screen, "rank 1").y, screen_plot(screen).y);
        check_shows(screen, "depth 2");
        check(id_set_holds(&screen->app->view.expansion.opened, 1)); /* Not merely for the room. */
        screen_close(screen);
    }
}

TEST(a_mistake_names_its_line_and_the_nearest_word_and_the_rest_still_runs) {
    struct screen *screen = open_with("# mine\r\ntheem dark\r\ntheme drak\n\nbind Lefft undo\n"
                                      "bind x unod\nquit\ncolor main red\ntime 5s:6s\nranks 1\n");
    const char *warnings = app_warnings(screen->app);
    check_contains(warnings, "config:2: unknown command 'theem'; did you mean 'theme'");
    check_contains(warnings, "config:3: unknown value 'drak'; did you mean 'dark'");
    check_contains(warnings, "config:5: unknown key 'Lefft'; did you mean 'Left'");
    check_contains(warnings, "config:6: unknown command 'unod'; did you mean 'undo'");
    check_contains(warnings, "config:7: quit is an action");
    check_contains(warnings, "config:8: 'red' is not a colour");
    check_contains(warnings, "config:9: ");
    check_equal(screen_band(screen, "rank 1").y, screen_plot(screen).y);
    screen_close(screen);
}

TEST(the_config_gives_regions_colours_and_groups) {
    struct screen *screen =
        open_with("waits off\ncolor MPI_Recv #123456 # mine\ngroup comp* solver\n"
                  "color not_in_this_trace #ffffff\nbind # whole\n");
    assert_string_equal(app_warnings(screen->app), "");
    int row = screen_row_of(screen, "MPI_Recv");
    check_equal(screen_cell(screen, screen_column_of(screen, row, "MPI_Recv"), row)->background,
                DIRECT_COLOUR | 0x123456);
    check_shows(screen, "solver 59%");
    screen_type(screen, "+#");
    check_equal(screen_window(screen).begin, 0);
    screen_close(screen);
}

TEST(the_printed_command_undoes_what_the_config_set) {
    struct screen *screen = open_with("inspect\nfit\nexpand 0\ntime 1ms:2ms\ntheme dark\n");
    screen_type(screen, "<Enter>Fe0:theme light<Enter>y");
    check_equal(screen->request.kind, REQUEST_COPY);
    check_contains(screen->request.text, " --inspect=off ");
    check_contains(screen->request.text, " --fit=off ");
    check_contains(screen->request.text, " --expand none ");
    check_contains(screen->request.text, " --time : ");
    check_contains(screen->request.text, " --theme light ");
    screen_close(screen);
}

TEST(the_printed_command_has_typed_colours_and_no_mark_twice) {
    struct screen *screen = open_with("color compute #112233\nmark 5ms\n");
    screen_type(screen, ":color MPI_* #445566<Enter>:group compute solver<Enter>y");
    check_contains(screen->request.text, " --color 'MPI_* #445566' --group 'compute solver' ");
    check_contains(screen->request.text, " --mark off ");
    check(!strstr(screen->request.text, "112233"));
    screen_close(screen);
}

TEST(the_picture_key_draws_one_that_fits_the_terminal) {
    struct screen *screen = open_with("");
    app_resize(screen->app, (struct screen_size){100, 30, 900, 600});
    screen_type(screen, "v");
    check_equal(screen->request.kind, REQUEST_PICTURE);
    check_equal(screen->request.image.width, 900);
    check_equal(screen->request.image.height, 560);
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_prompt_edits_like_readline),
        cmocka_unit_test(the_printed_command_has_typed_colours_and_no_mark_twice),
        cmocka_unit_test(the_picture_key_draws_one_that_fits_the_terminal),
        cmocka_unit_test(tab_completes_commands_values_and_regions),
        cmocka_unit_test(commands_and_searches_have_separate_histories),
        cmocka_unit_test(a_mistyped_command_names_the_nearest),
        cmocka_unit_test(help_lists_every_command_in_full_at_80x24),
        cmocka_unit_test(the_first_page_of_help_has_only_the_main_keys),
        cmocka_unit_test(the_hints_always_have_help_the_menu_and_zoom),
        cmocka_unit_test(a_binding_changes_the_key_the_hints_and_the_help),
        cmocka_unit_test(the_config_file_may_be_written_in_any_common_way),
        cmocka_unit_test(a_mistake_names_its_line_and_the_nearest_word_and_the_rest_still_runs),
        cmocka_unit_test(the_config_gives_regions_colours_and_groups),
        cmocka_unit_test(the_printed_command_undoes_what_the_config_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
