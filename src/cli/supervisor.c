/* Terminals, launchers and batch systems signal a whole group of processes, and so the command
 * too. Passing such a signal on would double it: many programs abort at a second SIGTERM. Nothing
 * in a signal says whom else it went to. So an idle process, the witness, stands in the same group,
 * and a signal is passed on only if the witness survives it. */
#include "cli/supervisor.h"

#include "base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell has it. */
enum { STATUS_FOR_SIGNALS = 128 };
/* A batch system signals its processes one after another. */
enum { WITNESS_POLLS = 100, POLL_US = 2000 };

/* All that end a process by default, and can be caught. */
static sigset_t fatal_signals(void) {
    static const int others[] = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sigdelset(&signals, others[i]);
    return signals;
}

/* It reads a pipe, and so ends with this process. It has another name than tview, since
 * `pkill tview` does not reach the command. */
static void start_witness(struct supervisor *supervisor) {
    int ends[2];
    supervisor->witness = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigset_t fatal = fatal_signals();
    char program[] = "/bin/cat";
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &fatal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    if (posix_spawn(&supervisor->witness, program, &actions, &attributes, (char *[]){program, NULL},
                    (char *[]){NULL}) == 0) {
        prlimit(supervisor->witness, RLIMIT_CORE, &(struct rlimit){0}, NULL);
        supervisor->to_witness = ends[1];
    } else {
        supervisor->witness = 0;
        close(ends[1]);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
}

static void take_pending(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigtimedwait(&one, NULL, &(struct timespec){0});
}

static bool went_to_the_group(struct supervisor *supervisor, int number) {
    for (int poll = 0; supervisor->witness && poll < WITNESS_POLLS; poll++) {
        if (waitpid(supervisor->witness, NULL, WNOHANG) == 0) {
            usleep(POLL_US);
            continue;
        }
        /* `timeout` signals first its child and then the group. */
        take_pending(number);
        close(supervisor->to_witness);
        start_witness(supervisor);
        return true;
    }
    return false;
}

/* Launchers also look in the working folder, and Open MPI's first in its --path. */
void execute(char **command, bool is_a_rank) {
    const char *first = getenv("OMPI_exec_path");
    bool is_searched = is_a_rank && !strchr(command[0], '/');
    for (const char *rest = is_searched && first ? first : ""; *rest; rest += *rest == ':') {
        char path[PATH_MAX];
        int length = (int)strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, rest, command[0]);
        execv(path, command);
        rest += length;
    }
    execvp(command[0], command);
    if (is_searched && errno == ENOENT)
        execv(command[0], command);
}

/* posix_spawnp would leave two signals ignored, and refuse a script that has no #! line. */
int supervisor_start(struct supervisor *supervisor, char **command, bool is_a_rank) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    sigset_t watched = fatal_signals();
    sigaddset(&watched, SIGCHLD);
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &watched, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    supervisor->command = fork();
    if (supervisor->command == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        execute(command, is_a_rank);
        _exit(write(ends[1], &errno, sizeof errno) > 0);
    }
    int failure = supervisor->command < 0 ? errno : 0;
    close(ends[1]);
    if (read(ends[0], &failure, sizeof failure) > 0)
        waitpid(supervisor->command, NULL, 0);
    close(ends[0]);
    if (!failure)
        start_witness(supervisor);
    return failure;
}

int supervisor_wait(struct supervisor *supervisor) {
    sigset_t watched = fatal_signals();
    sigaddset(&watched, SIGCHLD);
    int status = 0;
    while (waitpid(supervisor->command, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(&watched, NULL);
        if (number <= 0 || number == SIGCHLD)
            continue;
        /* The command may have left the group, as `timeout` does. */
        if (!went_to_the_group(supervisor, number) || getpgid(supervisor->command) != getpgrp())
            kill(supervisor->command, number);
    }
    if (supervisor->witness) {
        kill(supervisor->witness, SIGKILL);
        waitpid(supervisor->witness, NULL, 0);
        close(supervisor->to_witness);
    }
    take_pending(SIGINT);
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
    return status;
}

/* Whoever started tview sees what it would have seen of the command. */
int end_like(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0); /* Our core would replace the program's. */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &own, NULL);
    raise(WTERMSIG(status));
    return STATUS_FOR_SIGNALS + WTERMSIG(status);
}
