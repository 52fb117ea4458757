/* What a launcher of parallel jobs tells a process through its environment, and where it runs. */
#ifndef TVIEW_RECORD_LAUNCHERS_H
#define TVIEW_RECORD_LAUNCHERS_H

#include "base/common.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct launched_rank {
    int32_t rank;  /* -1 if no launcher has started this process. */
    int32_t size;  /* 0 if the launcher does not say. */
    char job[128]; /* Empty if the launcher does not say. */
};

static inline const char *variable_or_empty(const char *name) {
    const char *value = name ? getenv(name) : NULL;
    return value ? value : "";
}

/* `words` are as in /proc/PID/cmdline. */
static inline const char *value_of_option(const char *words, size_t length, const char *option) {
    const char *found = memmem(words, length, option, strlen(option) + 1);
    return found ? found + strlen(option) + 1 : NULL;
}

/* Hydra, MPICH's launcher, gives a job an id only in Intel's version. But its proxy on each node,
 * which has made the socket PMI_FD, is told the port at which mpiexec listens. Each MPI_Comm_spawn
 * makes a new process group there. */
static inline void ask_hydra(struct launched_rank *own) {
    const char *uuid = getenv("I_MPI_HYDRA_UUID");
    if (uuid)
        snprintf(own->job, sizeof own->job, "%.100s.%.20s", uuid,
                 variable_or_empty("HYDRA_BSTRAP_PGID"));
    const char *descriptor = getenv("PMI_FD");
    struct ucred proxy;
    if (!descriptor || getsockopt((int)strtol(descriptor, NULL, 10), SOL_SOCKET, SO_PEERCRED,
                                  &proxy, &(socklen_t){sizeof proxy}) != 0)
        return;
    char words[1024];
    snprintf(words, sizeof words, "/proc/%d/cmdline", proxy.pid);
    int file = open(words, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    ssize_t result = read(file, words, sizeof words - 1);
    size_t length = (size_t)LARGER(result, 0);
    close(file);
    words[length] = '\0';
    const char *port = value_of_option(words, length, "--control-port");
    const char *group = value_of_option(words, length, "--pgid");
    if (port && group)
        snprintf(own->job, sizeof own->job, "%.100s.%.20s", port, group);
}

static inline struct launched_rank ask_launcher(void) {
    /* Innermost first, since mpirun may run inside a step of Slurm's. */
    static const struct {
        const char *rank;
        const char *size;
        const char *job[2];
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE"}},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
        {"PALS_RANKID", "PMI_SIZE", {"PALS_APID"}},
        {"PMI_RANK", "PMI_SIZE", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
        {"PMIX_RANK", NULL, {"PMIX_NAMESPACE"}},
    };
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        struct launched_rank own = {0};
        const char *rank = getenv(launchers[i].rank);
        /* Slurm sets a rank for a batch script and an interactive shell too. */
        bool is_shell = strcmp(launchers[i].rank, "SLURM_PROCID") == 0 &&
                        (!getenv(launchers[i].size) || getenv("SLURM_PTY_PORT"));
        if (!rank || is_shell)
            continue;
        own.rank = (int32_t)strtol(rank, NULL, 10);
        own.size = (int32_t)strtol(variable_or_empty(launchers[i].size), NULL, 10);
        const char *step = variable_or_empty(launchers[i].job[1]);
        snprintf(own.job, sizeof own.job, "%.100s%s%.20s", variable_or_empty(launchers[i].job[0]),
                 *step ? "." : "", step);
        if (strcmp(launchers[i].rank, "PMI_RANK") == 0)
            ask_hydra(&own);
        return own;
    }
    return (struct launched_rank){.rank = -1, .size = 1};
}

/* Names one boot of one machine. */
struct boot_id {
    char text[37];
};

/* Where the kernel does not tell it, the host's name stands in. */
static inline struct boot_id own_boot_id(void) {
    struct boot_id boot = {""};
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, boot.text, sizeof boot.text - 1) <= 0)
        gethostname(boot.text, sizeof boot.text - 1);
    if (file >= 0)
        close(file);
    return boot;
}

#endif
