#include "tui/tmux.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 2000, MOST_WORDS = 8 };

/* Returns false if the end does not come in time. */
static bool read_to_end(int descriptor, buffer *output) {
    char bytes[1024];
    while (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, PATIENCE_MS) == 1) {
        ssize_t size = read(descriptor, bytes, sizeof bytes);
        if (size <= 0)
            return size == 0;
        buffer_format(output, "%.*s", (int)size, bytes);
    }
    return false;
}

/* Returns 0 on failure. */
static pid_t start_tmux(const char *const *words, int output) {
    char *arguments[MOST_WORDS + 2] = {string_copy("tmux")};
    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        arguments[i + 1] = string_copy(words[i]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int failure = posix_spawnp(&child, "tmux", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; arguments[i]; i++)
        free(arguments[i]);
    return failure ? 0 : child;
}

/* The words end with NULL. Returns what tmux printed, to be freed; or NULL on failure. */
static char *run_tmux(const char *const *words) {
    int ends[2];
    if (!getenv("TMUX") || !getenv("TMUX_PANE") || pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    pid_t child = start_tmux(words, ends[1]);
    close(ends[1]);
    buffer output = {0};
    if (child && !read_to_end(ends[0], &output))
        kill(child, SIGKILL);
    close(ends[0]);
    int status = 0;
    bool success = child && waitpid(child, &status, 0) == child && status == 0;
    char *text = success ? string_copy(buffer_text(&output)) : NULL;
    array_free(&output);
    return text;
}

/* The device of the client that was used last, of those whose keys come to this pane alone. The
 * caller frees it. NULL without one. */
static char *find_client(void) {
    static const char format[] = "#{pane_tty} #{client_control_mode}#{client_readonly}"
                                 "#{pane_in_mode}#{pane_synchronized} "
                                 "#{client_activity} #{client_tty}";
    char own[128];
    if (ttyname_r(STDOUT_FILENO, own, sizeof own) != 0)
        return NULL;
    char *clients =
        run_tmux((const char *[]){"list-clients", "-t", getenv("TMUX_PANE"), "-F", format, NULL});
    char *start = string_format("%s 0000 ", own);
    char *device = NULL;
    long long latest = -1;
    for (char *rest = clients, *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, start, strlen(start)) != 0)
            continue;
        long long activity = strtoll(line + strlen(start), &line, 10);
        if (activity > latest && *line == ' ') {
            latest = activity;
            free(device);
            device = string_copy(line + 1);
        }
    }
    free(start);
    free(clients);
    return device;
}

bool tmux_write_to_client(const char *sequence) {
    char *device = find_client();
    int client = device ? open(device, O_WRONLY | O_NOCTTY | O_CLOEXEC) : -1;
    ssize_t size = (ssize_t)strlen(sequence);
    bool success = client >= 0 && isatty(client) && write(client, sequence, (size_t)size) == size;
    if (client >= 0)
        close(client);
    /* On a slow link, the write may have cut one of tmux's own sequences in two. */
    if (success)
        free(run_tmux((const char *[]){"refresh-client", "-t", device, NULL}));
    free(device);
    return success;
}

bool tmux_set_paste_buffer(const char *text) {
    char *output = run_tmux((const char *[]){"set-buffer", "--", text, NULL});
    bool success = output != NULL;
    free(output);
    return success;
}

bool tmux_forbids_clipboard(void) {
    char *value = run_tmux((const char *[]){"show-options", "-sv", "set-clipboard", NULL});
    bool is_off = value && strcmp(value, "off\n") == 0;
    free(value);
    return is_off;
}
