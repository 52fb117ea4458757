#include "tui/terminal_requests.h"

#include "base/text/base64.h"
#include "tui/answers.h"
#include "tui/keyboard.h"
#include "tui/terminal.h"
#include "tui/tmux.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_CANNOT_RUN = 126, SCREEN_STRING_BYTES = 200 };

/* screen passes DCS strings on to the outer terminal, but only short ones. */
static void send_through_screen(const char *sequence) {
    buffer strings = {0};
    for (size_t sent = 0; sent < strlen(sequence); sent += SCREEN_STRING_BYTES)
        buffer_format(&strings, "\033P%.*s\033\\", SCREEN_STRING_BYTES, sequence + sent);
    terminal_write(buffer_text(&strings));
    array_free(&strings);
}

static const char *copy_in_tmux(const char *text, const char *sequence) {
    if (!tmux_set_paste_buffer(text)) {
        terminal_write(sequence);
        return "tmux lets this reach the clipboard only after: tmux set -s set-clipboard on";
    }
    if (tmux_forbids_clipboard())
        return "In tmux's paste buffer. For the clipboard: tmux set -s set-clipboard on";
    return tmux_write_to_client(sequence)
               ? "In tmux's buffer; copied if the terminal allows OSC 52 (man tview: CLIPBOARD)"
               : "In tmux's paste buffer only: no terminal could be reached for its clipboard";
}

const char *copy_to_clipboard(const char *text) {
    buffer sequence = {0};
    buffer_add(&sequence, "\033]52;c;");
    base64_add(&sequence, text, strlen(text));
    buffer_add(&sequence, "\a");
    const char *outcome =
        "Copied if the terminal allows OSC 52 (man tview: CLIPBOARD); printed at exit";
    if (terminal_traits().multiplexer == MULTIPLEXER_TMUX)
        outcome = copy_in_tmux(text, buffer_text(&sequence));
    else if (terminal_traits().multiplexer == MULTIPLEXER_SCREEN)
        send_through_screen(buffer_text(&sequence));
    else
        terminal_write(buffer_text(&sequence));
    array_free(&sequence);
    return outcome;
}

/* Ctrl-C and Ctrl-\ were meant for the editor; a signal to end still counts. */
static void drop_keyboard_signals(void) {
    int ending = 0;
    for (int number; (number = terminal_take_signal());)
        if (number == SIGTERM || number == SIGHUP)
            ending = number;
    if (ending)
        raise(ending);
}

bool run_editor(const char *file, uint32_t line, struct error *error) {
    /* $EDITOR may hold options, so a shell splits it. The file's name is an argument, never code.
     */
    char shell[] = "sh";
    char flag[] = "-c";
    char script[] = "exec ${VISUAL:-${EDITOR:-vi}} \"$@\"";
    char *place = string_format("+%u", line);
    char *name = string_copy(file);
    char *const arguments[] = {shell, flag, script, shell, place, name, NULL};

    keyboard_drain();
    terminal_leave();
    pid_t editor = 0;
    int status = 0;
    int failure = posix_spawn(&editor, "/bin/sh", NULL, NULL, arguments, environ);
    while (!failure && waitpid(editor, &status, WUNTRACED) == editor && WIFSTOPPED(status))
        raise(SIGSTOP); /* Ctrl-Z in the editor stops the whole job. */
    drop_keyboard_signals();
    terminal_return();
    free(place);
    free(name);
    if (failure || (WIFEXITED(status) && WEXITSTATUS(status) >= SHELL_CANNOT_RUN))
        return fail(error, "cannot start an editor; set EDITOR to one");
    return true;
}

static bool choose_protocol(enum picture_protocol *protocol, struct error *error) {
    keyboard_await_answers(); /* They tell whether this is a multiplexer. */
    if (*protocol == PROTOCOL_AUTO) {
        ask_about_graphics();
        keyboard_await_answers();
    }
    struct terminal_traits traits = terminal_traits();
    if (*protocol == PROTOCOL_AUTO && (traits.has_kitty_graphics || traits.has_sixel))
        *protocol = traits.has_kitty_graphics ? PROTOCOL_KITTY : PROTOCOL_SIXEL;
    /* tmux and screen take kitty's picture for a title, and screen would print sixels as text. */
    if (traits.multiplexer == MULTIPLEXER_SCREEN ||
        (traits.multiplexer == MULTIPLEXER_TMUX && *protocol != PROTOCOL_SIXEL))
        return fail(error, "this %s cannot show the picture; `:save` writes it to a file",
                    traits.multiplexer == MULTIPLEXER_TMUX ? "tmux" : "screen session");
    return *protocol != PROTOCOL_AUTO ||
           fail(error, "this terminal offers neither sixel nor kitty graphics; "
                       "`:picture sixel` tries anyway");
}

static void wait_for_key(void) {
    struct pollfd sources[] = {{terminal_input_descriptor(), POLLIN, 0},
                               {terminal_signal_descriptor(), POLLIN, 0}};
    do {
        for (struct input input; keyboard_read(&input);)
            if (input.kind == INPUT_KEY)
                return;
    } while (poll(sources, COUNT_OF(sources), -1) >= 0 && !sources[1].revents &&
             !(sources[0].revents & ~POLLIN));
}

bool show_picture(const struct image *image, enum picture_protocol protocol, struct error *error) {
    if (!choose_protocol(&protocol, error))
        return false;
    terminal_write("\033[0m\033[H\033[2J");
    bool success = true;
    if (protocol == PROTOCOL_KITTY)
        success = image_write_kitty(image, stdout, error);
    else
        image_write_sixel(image, stdout);
    printf("\033[%d;1HAny key goes back", terminal_size().rows);
    fflush(stdout);
    if (success)
        wait_for_key();
    if (protocol == PROTOCOL_KITTY)
        terminal_write("\033_Ga=d,q=2\033\\");
    return success;
}
