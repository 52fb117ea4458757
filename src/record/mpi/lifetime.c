/* MPI_Init and MPI_Finalize. Declared in hooks.h. */
#include "record/mpi/hooks.h"

atomic_bool is_recording_mpi;
THREAD_LOCAL uint64_t fortran_site;

bool prepare_init(uint64_t site) {
    static atomic_bool has_begun;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (atomic_exchange(&has_begun, true) || !find_open_mpi((const void *)(uintptr_t)site))
        return false;
    struct process_header *header = tview_process();
    if (header)
        header->uses_mpi = true;
    return header != NULL;
}

void finish_init(struct call *call) {
    int level = MPI_THREAD_SINGLE;
    mpi.Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        share_handles_among_threads();
    add_predefined_communicators();
    struct process_header *header = tview_process();
    if (header) {
        mpi.Comm_rank(mpi.world, &header->rank);
        mpi.Comm_size(mpi.world, &header->size);
        header->inverted_size = ~header->size;
        MPI_Comm parent;
        mpi.Comm_get_parent(&parent);
        header->is_spawned = parent != mpi.null_communicator;
    }
    tview_note_modules();
    tview_watch_signals();
    tview_start_heartbeat();
    is_recording_mpi = true;
    call->end = record_now();
}

/* The attributes' callbacks run inside MPI_Finalize, and may still communicate. */
void finish_finalize(void) {
    is_recording_mpi = false;
    tview_stop_heartbeat();
}
