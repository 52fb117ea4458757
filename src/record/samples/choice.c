/* Which processes and threads are the user's own. Declared in sampler.h. */
#include "record/samples/sampler.h"

#include "record/service_libraries.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const launchers[] = {
    "sh",      "bash",    "dash",     "zsh",     "ksh",     "csh",        "tcsh",    "fish",
    "busybox", "mpirun*", "mpiexec*", "orterun", "orted",   "prte",       "prted",   "prterun",
    "hydra_*", "srun",    "salloc",   "sbatch",  "slurm*",  "aprun",      "jsrun",   "ssh",
    "env",     "time",    "timeout",  "nice",    "nohup",   "numactl",    "taskset", "stdbuf",
    "setsid",  "xargs",   "make",     "tview",   "hwloc-*", "likwid-pin", NULL};
static const char *const system_programs[] = {"/bin/*",      "/sbin/*",   "/usr/bin/*",
                                              "/usr/sbin/*", "/usr/lib*", NULL};
static const char *const parallel_runtimes[] = {"*/libmpi*", "*/libgomp*", "*/libomp*", NULL};

static bool matches_any(const char *const *patterns, const char *text) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

static int is_parallel_runtime(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    return matches_any(parallel_runtimes, module->dlpi_name);
}

bool is_process_to_sample(void) {
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0 ||
        matches_any(launchers, basename(path)))
        return false;
    const char *recorder = getenv(SETTING_RECORDER);
    bool is_the_command = recorder && strtol(recorder, NULL, 10) == getppid();
    /* The system's own programs are mostly what a job script calls: mkdir, sed, hostname. */
    return is_the_command || !matches_any(system_programs, path) ||
           fnmatch("python*", basename(path), 0) == 0 || dl_iterate_phdr(is_parallel_runtime, NULL);
}

bool is_thread_to_sample(void *(*routine)(void *)) {
    struct dl_find_object module;
    return _dl_find_object(__extension__(void *) routine, &module) != 0 ||
           !is_service_library(module.dlfo_link_map->l_name);
}
