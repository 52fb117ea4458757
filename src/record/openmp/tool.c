/* Where an OpenMP runtime finds the recorder. */
#include "record/openmp/tool.h"

#include "record/module_span.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool was_asked;

/* libomp registers itself in /dev/shm, and a kill leaves that file behind. Where it stands in for
 * libgomp, under that name among the logs, the program would have left none. */
static void unregister_stand_in(uint64_t address_in_runtime) {
    struct loaded_module runtime;
    const char *logs = getenv(SETTING_FOLDER);
    if (!logs || !find_loaded_module(address_in_runtime, &runtime) ||
        strncmp(runtime.name, logs, strlen(logs)) != 0)
        return;
    int saved = errno;
    char path[64];
    snprintf(path, sizeof path, "/dev/shm/__KMP_REGISTERED_LIB_%d_%u", getpid(), getuid());
    unlink(path);
    errno = saved;
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data) {
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    if (!set)
        return false;
    locate_runtime((uint64_t)(uintptr_t)lookup);
    unregister_stand_in((uint64_t)(uintptr_t)lookup);
    watch_teams(set);
    watch_constructs(set);
    watch_locks(set);
    watch_tasks(set, lookup);
    return true;
}

static void finalize(ompt_data_t *data) {
    (void)data;
}

EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

static void note_other_tool(void) {
    note_loss("OpenMP is not recorded, since the program has another OMPT tool");
}

/* OMPT serves one tool, and the program's own comes first. */
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
    __typeof__(ompt_start_tool) *next =
        __extension__(__typeof__(next)) dlsym(RTLD_NEXT, "ompt_start_tool");
    ompt_start_tool_result_t *other = next ? next(version, runtime) : NULL;
    const char *named = getenv("OMP_TOOL_LIBRARIES");
    bool is_first_call = !atomic_exchange(&was_asked, true);
    if (!other && !(named && *named))
        return tview_process() ? &tool : NULL;
    if (is_first_call)
        note_other_tool();
    return other;
}

/* The runtime never asks us if the executable, or an earlier preload, has the tool. It is looked
 * for at load and at exit: the program may be killed, or load the runtime late. */
__attribute__((constructor, destructor)) static void look_for_earlier_tool(void) {
    Dl_info first;
    Dl_info own;
    if (dladdr(dlsym(RTLD_DEFAULT, "ompt_start_tool"), &first) && dladdr(&was_asked, &own) &&
        first.dli_fbase != own.dli_fbase && dlsym(RTLD_DEFAULT, "__kmpc_fork_call") &&
        !atomic_exchange(&was_asked, true))
        note_other_tool();
    dlerror();
}
