/* The viewer on a pseudo-terminal whose far end is this test, which so decides what the terminal
 * answers, when, and in how many pieces. */
#include "base/buffer.h"
#include "render/theme.h"
#include "tests/support/check.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, LONGER_THAN_AN_ESCAPE_MS = 80 };

#define WHITE "\033]11;rgb:ffff/ffff/ffff\033\\"
#define BLACK "\033]11;rgb:00/00/00\a"
#define XTERM "\033[>41;379;0c\033[?64;1;2c"
#define MOTION_OFF "\033[?1003l"

struct far_end {
    int master;
    int slave;
    pid_t viewer;
    buffer output; /* Since it was last cleared. */
};

static void await(struct far_end *end, const char *text) {
    check_context("waiting for %s", text + (*text == '\033'));
    while (!strstr(buffer_text(&end->output), text)) {
        char bytes[4096];
        check_equal(poll(&(struct pollfd){end->master, POLLIN, 0}, 1, PATIENCE_MS), 1);
        ssize_t size = read(end->master, bytes, sizeof bytes);
        check(size > 0);
        buffer_format(&end->output, "%.*s", (int)size, bytes);
    }
}

static void send_bytes(const struct far_end *end, const char *bytes) {
    check_equal(write(end->master, bytes, strlen(bytes)), strlen(bytes));
}

/* Returns after the first frame, with no question answered. */
static struct far_end start(const char *variables, const char *options) {
    struct far_end end = {.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    check(end.master >= 0 && grantpt(end.master) == 0 && unlockpt(end.master) == 0);
    end.slave = open(ptsname(end.master), O_RDWR | O_NOCTTY | O_CLOEXEC);
    check_equal(ioctl(end.master, TIOCSWINSZ, &(struct winsize){24, 200, 0, 0}), 0);
    char *line = string_format("unset TMUX STY NO_COLOR COLORFGBG; XDG_CONFIG_HOME=/dev/null "
                               "LC_ALL=C.UTF-8 TERM=xterm-256color COLORTERM=truecolor %s exec "
                               "\"${TVIEW:-build/tview}\" %s tests/traces/late-sender",
                               variables, options);
    end.viewer = fork();
    if (end.viewer == 0) {
        dup2(end.slave, STDIN_FILENO);
        dup2(end.slave, STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    free(line);
    await(&end, "\033]11;?");
    await(&end, "quit");
    return end;
}

static void await_exit(const struct far_end *end) {
    int status = -1;
    check_equal(waitpid(end->viewer, &status, 0), end->viewer);
    check_equal(status, 0);
}

static void hang_up(struct far_end *end) {
    close(end->master);
    close(end->slave);
    array_free(&end->output);
}

static void quit(struct far_end *end) {
    buffer_clear(&end->output);
    send_bytes(end, "q");
    await(end, MOTION_OFF);
    send_bytes(end, XTERM);
    await_exit(end);
    hang_up(end);
}

/* Has the whole screen drawn again, after all that was sent so far. */
static void check_theme(struct far_end *end, struct theme theme) {
    send_bytes(end, "y");
    await(end, "OSC");
    buffer_clear(&end->output);
    send_bytes(end, "\f");
    await(end, "\033[2J");
    uint32_t colour = theme_colour(theme, paint_of(ROLE_ACCENT));
    char *code = string_format("38;2;%u;%u;%u", colour >> 16, colour >> 8 & 255, colour & 255);
    await(end, code);
    free(code);
}

TEST(the_answer_beats_the_hint_and_a_chosen_theme_beats_both) {
    static const struct {
        const char *variables, *options, *answer;
        struct theme theme;
    } cases[] = {
        {"", "", WHITE XTERM, {.light = true}},
        {"", "", "\033]11;rgba:fd/f6/e3/ff\a" XTERM, {.light = true}},
        {"", "", "\033]11;rgb:ffff/ffff\a" XTERM, {.light = false}},
        {"COLORFGBG='0;default;15'", "", XTERM, {.light = true}},
        {"COLORFGBG='15;0'", "", XTERM, {.light = false}},
        {"COLORFGBG='0;15'", "", BLACK XTERM, {.light = false}},
        {"", "--theme dark", WHITE XTERM, {.light = false}},
        {"", "--theme light", BLACK XTERM, {.light = true}},
        {"", "--theme colorblind", WHITE XTERM, {.light = true, .colourblind = true}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct far_end end = start(cases[i].variables, cases[i].options);
        send_bytes(&end, cases[i].answer);
        check_theme(&end, cases[i].theme);
        quit(&end);
    }
}

TEST(an_answer_in_pieces_is_no_keys_and_no_option) {
    static const char *const pieces[] = {"\033",    "]",     "11;rgb:ff",      "ff/ffff/ffff\033",
                                         "\\\033[", ">41;3", "79;0c\033[?64;", "1;2c"};
    struct far_end end = start("", "");
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        send_bytes(&end, pieces[i]);
        poll(NULL, 0, LONGER_THAN_AN_ESCAPE_MS);
    }
    send_bytes(&end, "u");
    await(&end, "nothing");
    check_theme(&end, (struct theme){.light = true});
    send_bytes(&end, "q");
    await(&end, MOTION_OFF);
    send_bytes(&end, XTERM);
    await(&end, "tview --");
    await(&end, "late-sender\r\n");
    check(!strstr(buffer_text(&end.output), "--theme"));
    await_exit(&end);
    hang_up(&end);
}

/* What the shell would read after the viewer. */
static void check_nothing_is_left(struct far_end *end) {
    char line[256] = "";
    await_exit(end);
    send_bytes(end, "next\n");
    check(read(end->slave, line, sizeof line - 1) > 0);
    assert_string_equal(line, "next\n");
    hang_up(end);
}

TEST(an_answer_that_comes_after_quitting_does_not_reach_the_shell) {
    struct far_end end = start("", "");
    send_bytes(&end, "q");
    await(&end, MOTION_OFF);
    send_bytes(&end, WHITE XTERM);
    check_nothing_is_left(&end);
}

TEST(nor_does_the_motion_of_the_mouse) {
    struct far_end end = start("", "");
    send_bytes(&end, BLACK XTERM "q");
    await(&end, MOTION_OFF "\033[?1002l\033[?1006l\033[c");
    send_bytes(&end, "\033[<35;51;8M\033[?64;1;2c");
    check_nothing_is_left(&end);
}

/* These are the keys "Cq%" to a reader that does not know the form. */
TEST(an_old_mouse_report_is_no_keys) {
    struct far_end end = start("", "");
    send_bytes(&end, BLACK XTERM "\033[MCq%");
    await(&end, "pointer");
    quit(&end);
}

TEST(kitty_is_asked_for_graphics_and_a_multiplexer_is_not) {
    static const char *const multiplexers[] = {BLACK "\033[>84;0;0c\033[?1;2c",
                                               BLACK "\033[>83;40900;0c\033[?1;2c"};
    for (size_t i = 0; i < 2 * COUNT_OF(multiplexers); i++) {
        struct far_end end = start("", "");
        send_bytes(&end, multiplexers[i / 2]);
        send_bytes(&end, i % 2 ? "v" : ":picture kitty\r");
        await(&end, "cannot");
        check(!strstr(buffer_text(&end.output), "\033_"));
        quit(&end);
    }
    struct far_end end = start("TMUX=inherited", "");
    send_bytes(&end, BLACK XTERM "v");
    await(&end, "\033_Gi=31");
    send_bytes(&end, "\033_Gi=31;OK\033\\\033[?62c");
    await(&end, "Any key goes back");
    send_bytes(&end, "\033[<35;50;8Mx");
    await(&end, "\033_Ga=d");
    quit(&end);
}

TEST(a_tmux_on_another_machine_is_told_how_to_allow_the_clipboard) {
    struct far_end end = start("", "");
    send_bytes(&end, "\033[>84;0;0c\033[?1;2cy");
    await(&end, "\033]52;c;");
    await(&end, "set-clipboard");
    quit(&end);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_beats_the_hint_and_a_chosen_theme_beats_both),
        cmocka_unit_test(an_answer_in_pieces_is_no_keys_and_no_option),
        cmocka_unit_test(an_answer_that_comes_after_quitting_does_not_reach_the_shell),
        cmocka_unit_test(nor_does_the_motion_of_the_mouse),
        cmocka_unit_test(an_old_mouse_report_is_no_keys),
        cmocka_unit_test(kitty_is_asked_for_graphics_and_a_multiplexer_is_not),
        cmocka_unit_test(a_tmux_on_another_machine_is_told_how_to_allow_the_clipboard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
