#include "tui/errands.h"

#include "base/base64.h"
#include "tui/keyboard.h"
#include "tui/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY_TIMEOUT_MS = 2000, SHELL_CANNOT_RUN = 126 };

static void send_text(const char *text) {
    terminal_write(text, strlen(text));
}

void copy_to_clipboard(const char *text) {
    buffer sequence = {0};
    buffer_add(&sequence, "\033]52;c;");
    base64_add(&sequence, text, strlen(text));
    buffer_add(&sequence, "\a");
    send_text(buffer_text(&sequence));
    array_free(&sequence);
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

/* Asks for kitty graphics, and then for the device attributes, which every terminal answers. */
static enum picture_protocol ask_for_protocol(void) {
    send_text("\033_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\033\\\033[c");
    char reply[256] = "";
    const char *attributes = NULL;
    struct pollfd input = {terminal_input_descriptor(), POLLIN, 0};
    for (size_t size = 0; size + 1 < sizeof reply && !(attributes && strchr(attributes, 'c'));
         size++) {
        if (poll(&input, 1, REPLY_TIMEOUT_MS) != 1 || read(input.fd, &reply[size], 1) != 1)
            break;
        attributes = strstr(reply, "\033[?");
    }
    if (strstr(reply, "_Gi=31;OK"))
        return PROTOCOL_KITTY;
    return attributes && (strstr(attributes, ";4;") || strstr(attributes, ";4c")) ? PROTOCOL_SIXEL
                                                                                  : PROTOCOL_AUTO;
}

static void wait_for_key(void) {
    struct pollfd sources[] = {{terminal_input_descriptor(), POLLIN, 0},
                               {terminal_signal_descriptor(), POLLIN, 0}};
    struct input input = {.kind = INPUT_RELEASE};
    while (!(keyboard_read(&input) && input.kind == INPUT_KEY))
        if (poll(sources, COUNT_OF(sources), -1) < 0 || sources[1].revents ||
            sources[0].revents & ~POLLIN)
            return;
}

bool show_picture(const struct image *image, enum picture_protocol protocol, struct error *error) {
    if (protocol == PROTOCOL_AUTO)
        protocol = ask_for_protocol();
    if (protocol == PROTOCOL_AUTO)
        return fail(
            error,
            "this terminal offers neither sixel nor kitty graphics; `:picture sixel` tries anyway");
    send_text("\033[0m\033[H\033[2J");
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
        send_text("\033_Ga=d,q=2\033\\");
    return success;
}
