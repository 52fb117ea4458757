/* Runs a command and prints the peak of its private memory (RssAnon) in bytes. The kernel's own
 * high-water mark will not do, since it counts the mapped trace. A peak shorter than the interval
 * between two looks can be missed. */
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const struct timespec poll_interval = {.tv_nsec = 1000000};

/* Returns 0 for a process that has ended. */
static uint64_t private_bytes(pid_t process) {
    static const char label[] = "RssAnon:";
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", (int)process);
    FILE *status = fopen(path, "r");
    if (!status)
        return 0;

    uint64_t kibibytes = 0;
    char line[256];
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtoull(line + strlen(label), NULL, 10);
    }
    fclose(status);
    return kibibytes * 1024;
}

/* The command's output goes to stderr, which leaves stdout to the result. */
static pid_t start(char **command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        fprintf(stderr, "peak-memory: %s: %s\n", command[0], strerror(error));
        exit(1);
    }
    return child;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: peak-memory COMMAND [ARGUMENT...]\n", stderr);
        return 2;
    }
    pid_t child = start(argv + 1);

    uint64_t peak = 0;
    int status = 0;
    pid_t ended = 0;
    while (ended == 0) {
        uint64_t bytes = private_bytes(child);
        if (peak < bytes)
            peak = bytes;
        nanosleep(&poll_interval, NULL);
        ended = waitpid(child, &status, WNOHANG);
    }
    if (ended < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        fprintf(stderr, "peak-memory: %s failed\n", argv[1]);
        return 1;
    }
    printf("%" PRIu64 "\n", peak);
    return 0;
}
