/* Hands the recorder's variables to the processes of MPI_Comm_spawn. They inherit the launcher's
 * environment, which may lack them; libtview-launch.so then adds them. Declared in hooks.h. */
#include "record/mpi/hooks.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef OPEN_MPI
/* Open MPI passes on the variables that look like its own parameters. */
static void offer_variables(void) {
    for (size_t i = 0; environ[i]; i++) {
        char name[64];
        char copy[sizeof SPAWNED_PREFIX + sizeof name];
        if (sscanf(environ[i], FORWARDED_PREFIX "%63[^=]", name) != 1 || !strchr(environ[i], '='))
            continue;
        snprintf(copy, sizeof copy, SPAWNED_PREFIX "%s", name);
        setenv(copy, strchr(environ[i], '=') + 1, false);
    }
}

static bool has_text(MPI_Info info, const char *key, const char *text) {
    char value[MPI_MAX_INFO_VAL + 1];
    int is_set = false;
    mpi.Info_get(info, key, MPI_MAX_INFO_VAL, value, &is_set);
    return is_set && strstr(value, text);
}

/* Open MPI 4 cuts a value at 255 bytes, which LD_PRELOAD would not fit. So the children get just
 * one library, as an auditor, and keep their own preloads. Whatever the program or the user has set
 * stays, and the children are then missing. */
static void add_auditor(MPI_Info info, const char *library) {
    const char *key = mpi.is_version_5 ? "PMIX_ENVAR" : "ompi_param";
    char variable[MPI_MAX_INFO_VAL - 1];
    if (!getenv("LD_AUDIT") && !has_text(info, key, "") && !has_text(info, "env", "LD_AUDIT=") &&
        snprintf(variable, sizeof variable, "LD_AUDIT=%s", library) < (int)sizeof variable)
        mpi.Info_set(info, key, variable);
}

static void copy_infos(struct spawn *spawn, int count, const MPI_Info *infos) {
    const char *library = getenv(SETTING_SPAWN_AUDITOR);
    offer_variables();
    bool is_valid = library && infos && count > 0;
    for (int i = 0; is_valid && i < count; i++)
        is_valid = infos[i] != NULL;
    spawn->infos = is_valid ? calloc((size_t)count, sizeof(MPI_Info)) : NULL;
    for (; spawn->infos && spawn->count < count; spawn->count++) {
        MPI_Info *copy = &spawn->infos[spawn->count];
        if (infos[spawn->count] == mpi.null_info)
            mpi.Info_create(copy);
        else
            mpi.Info_dup(infos[spawn->count], copy);
        add_auditor(*copy, library);
    }
}
#else
/* Hydra has no key for variables. */
static void copy_infos(struct spawn *spawn, int count, const MPI_Info *infos) {
    (void)spawn, (void)count, (void)infos;
}
#endif

const MPI_Info *begin_spawn(struct spawn *spawn, MPI_Comm comm, int root, int count,
                            const MPI_Info *infos) {
    int rank = -1;
    if (comm && comm != mpi.null_communicator)
        mpi.Comm_rank(comm, &rank);
    *spawn = (struct spawn){.is_root = rank == root};
    if (spawn->is_root)
        copy_infos(spawn, count, infos);
    return spawn->infos ? spawn->infos : infos;
}

void end_spawn(struct spawn *spawn, int result, const MPI_Comm *children) {
    for (int i = 0; i < spawn->count; i++)
        mpi.Info_free(&spawn->infos[i]);
    free(spawn->infos);
    struct process_header *header = tview_process();
    int count = 0;
    if (header && spawn->is_root && result == MPI_SUCCESS && *children != mpi.null_communicator &&
        mpi.Comm_remote_size(*children, &count) == MPI_SUCCESS)
        __atomic_fetch_add(&header->spawned, (uint32_t)count, __ATOMIC_RELAXED);
}
