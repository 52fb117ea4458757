/* Logs each communicator's parent and members, from which the converter tells which are the same
 * on different ranks. Declared in hooks.h. */
#include "record/mpi/hooks.h"

enum { RANKS_AT_ONCE = 256 };

static struct communicator world;

static struct communicator describe(MPI_Comm comm, uint32_t number) {
    struct communicator own = {.number = number};
    int is_inter = 0;
    mpi.Comm_rank(comm, &own.rank);
    mpi.Comm_size(comm, &own.size);
    mpi.Comm_test_inter(comm, &is_inter);
    own.is_inter = is_inter;
    own.peers = own.size;
    if (is_inter)
        mpi.Comm_remote_size(comm, &own.peers);
    return own;
}

void add_predefined_communicators(void) {
    world = describe(mpi.world, WORLD_NUMBER);
    add_handle((struct handle){mpi.self, .communicator = describe(mpi.self, SELF_NUMBER)});
}

static NEVER_INLINE struct communicator look_up(MPI_Comm comm) {
    static atomic_bool has_met_other_job;
    struct communicator known = copy_of_handle(comm).communicator;
    if (UNLIKELY(!known.number) && comm && comm != mpi.null_communicator &&
        !atomic_exchange(&has_met_other_job, true))
        note_loss("calls that reach another MPI job have no messages");
    return known;
}

struct communicator communicator_of(MPI_Comm comm) {
    return comm == mpi.world ? world : look_up(comm);
}

static void log_runs(uint32_t number, enum side side, const int *members, int count) {
    uint64_t fields[1 + 2 * RANKS_AT_ONCE];
    size_t used = 0;
    fields[used++] = side;
    for (int first = 0, end; first < count; first = end) {
        int stride = first + 1 < count ? members[first + 1] - members[first] : 0;
        for (end = first + 1; end < count && members[end] - members[end - 1] == stride;)
            end++;
        fields[used++] = field_pair((uint32_t)members[first], (uint32_t)(end - first));
        fields[used++] = (uint64_t)(int64_t)stride;
    }
    tview_define(LOG_MPI_MEMBERS, number, fields, used, NULL);
}

/* Returns whether all are in MPI_COMM_WORLD. */
static bool log_members(uint32_t number, MPI_Comm comm, enum side side, int size) {
    MPI_Group all;
    MPI_Group group;
    mpi.Comm_group(mpi.world, &all);
    (side == SIDE_LOCAL ? mpi.Comm_group : mpi.Comm_remote_group)(comm, &group);
    bool are_known = true;
    for (int first = 0; first < size && are_known; first += RANKS_AT_ONCE) {
        int count = SMALLER(size - first, RANKS_AT_ONCE);
        int ranks[RANKS_AT_ONCE];
        int members[RANKS_AT_ONCE];
        for (int i = 0; i < count; i++)
            ranks[i] = first + i;
        mpi.Group_translate_ranks(group, count, ranks, all, members);
        for (int i = 0; i < count; i++)
            are_known &= members[i] != MPI_UNDEFINED;
        if (are_known)
            log_runs(number, side, members, count);
    }
    mpi.Group_free(&group);
    mpi.Group_free(&all);
    return are_known;
}

/* `model` has the same groups. */
static void add_like(MPI_Comm comm, MPI_Comm model, MPI_Comm parent, int tag) {
    struct communicator own = describe(model, new_object_number());
    if (!log_members(own.number, model, SIDE_LOCAL, own.size) ||
        (own.is_inter && !log_members(own.number, model, SIDE_REMOTE, own.peers)))
        return;
    const uint64_t fields[] = {communicator_of(parent).number, (uint32_t)tag};
    tview_define(LOG_MPI_COMMUNICATOR, own.number, fields, COUNT_OF(fields), NULL);
    add_handle((struct handle){comm, .communicator = own});
}

void add_communicator(MPI_Comm comm, MPI_Comm parent, int tag) {
    if (comm != mpi.null_communicator)
        add_like(comm, comm, parent, tag);
}

/* Open MPI gives the handle at once, but it must not be used yet. */
void start_duplicate(struct call *call, MPI_Comm comm, MPI_Comm parent, MPI_Request request) {
    add_like(comm, parent, parent, 0);
    start_request(call, request, dataless(OTF2_COLLECTIVE_OP_CREATE_HANDLE, parent));
}

void forget_communicator(const MPI_Comm *comm) {
    if (comm && *comm != mpi.self)
        take_handle(*comm);
}

void name_object(const void *handle, const char *name) {
    uint32_t number = copy_of_handle(handle).number;
    if (number >= FIRST_FREE_NUMBER)
        tview_define(LOG_MPI_NAME, number, NULL, 0, name);
}
