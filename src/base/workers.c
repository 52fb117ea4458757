#include "base/workers.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The default stack of 8 MiB would only use up `ulimit -v`. */
enum { STACK_SIZE = 1 << 20 };

struct loop {
    job_function *run;
    void *context;
    const cancel_token *cancel;
    size_t count;
    atomic_size_t next_job;
    atomic_uint next_worker;
};

/* Reads up to two numbers from FOLDER/NAME. One that is absent, or "max", is 0. */
static void read_numbers(const char *folder, const char *name, long numbers[2]) {
    char path[PATH_MAX + 64];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest = NULL;
    numbers[0] = strtol(line, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

static long cpus_of_cgroup(const char *folder) {
    long quota[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) {
        long period[2];
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (quota[0] + quota[1] - 1) / quota[1] : LONG_MAX;
}

/* A quota may sit on any ancestor; on login nodes it is usually the user's slice. */
static long cpus_of_hierarchy(const char *root, const char *group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, group);
    long cpus = LONG_MAX;
    while (strlen(folder) >= strlen(root)) {
        long allowed = cpus_of_cgroup(folder);
        cpus = SMALLER(cpus, allowed);
        *strrchr(folder, '/') = '\0';
    }
    return cpus;
}

static long cpus_by_quota(void) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return LONG_MAX;
    long cpus = LONG_MAX;
    char line[1024];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strstr(line, ":/");
        bool unified = strncmp(line, "0::", 3) == 0;
        if (!group || !(unified || strstr(line, ":cpu,") || strstr(line, "cpu:")))
            continue;
        long allowed =
            cpus_of_hierarchy(unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu", group + 1);
        cpus = SMALLER(cpus, allowed);
    }
    fclose(file);
    return cpus;
}

unsigned workers_default(void) {
    cpu_set_t allowed;
    long cpus = cpus_by_quota();
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cpus = SMALLER(cpus, CPU_COUNT(&allowed));
    return (unsigned)CLAMP(cpus, 1, WORKERS_DEFAULT_LIMIT);
}

static void *take_jobs(void *argument) {
    struct loop *loop = argument;
    unsigned worker = atomic_fetch_add(&loop->next_worker, 1);
    while (!cancelled(loop->cancel)) {
        size_t job = atomic_fetch_add(&loop->next_job, 1);
        if (job >= loop->count)
            break;
        loop->run(loop->context, job, worker);
    }
    return NULL;
}

void workers_run(unsigned threads, size_t count, job_function *run, void *context,
                 const cancel_token *cancel) {
    struct loop loop = {.run = run, .context = context, .cancel = cancel, .count = count};
    size_t wanted = SMALLER(SMALLER(threads, count), WORKERS_MAX);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);

    /* Where the process limit refuses a thread, the others do its share. */
    pthread_t helpers[WORKERS_MAX];
    size_t started = 0;
    while (started + 1 < wanted &&
           pthread_create(&helpers[started], &attributes, take_jobs, &loop) == 0)
        started++;
    take_jobs(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    pthread_attr_destroy(&attributes);
}
