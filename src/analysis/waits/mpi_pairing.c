/* Gives each send, receive and collective call its partner. Declared in mpi_operations.h. */
#include "analysis/waits/mpi_operations.h"
#include "index/mpi/matcher.h"

static void pair(struct mpi_end *send, struct mpi_end *receive) {
    struct mpi_end sent = *send;
    send->entered = receive->entered;
    send->lane = receive->lane;
    receive->entered = sent.entered;
    receive->lane = sent.lane;
    send->envelope |= PAIRED;
    receive->envelope |= PAIRED;
}

struct unread_receives {
    const struct mpi_end *ends;
    size_t next;
    size_t end;
};

/* A receive's value is its place among the ends. */
static inline bool read_receive(void *context, uint64_t *channel, struct posted_receive *receive) {
    struct unread_receives *unread = context;
    if (unread->next == unread->end)
        return false;
    *channel = unread->ends[unread->next].envelope;
    receive->value = unread->next++;
    return true;
}

INLINE_CALLS void pair_receives(const struct mpi_operations *ranks, uint32_t rank) {
    struct mpi_end *receives = ranks[rank].receives.ends;
    array_each(taken, &ranks[rank].receives.runs) {
        const struct end_run *sent = end_run_of(&ranks[taken->key].sends, rank);
        if (!sent)
            continue;
        struct matcher matcher = {0};
        struct map queues = {0};
        struct unread_receives unread = {receives, taken->first, taken->first + taken->count};
        struct posted_receive receive = {0};
        struct mpi_end *send = ranks[taken->key].sends.ends + sent->first;
        for (const struct mpi_end *end = send + sent->count; send < end; send++)
            if (matcher_find(&matcher, &queues, send->envelope, read_receive, &unread, &receive))
                pair(send, &receives[receive.value]);
        array_free(&matcher.waiting);
        map_free(&queues);
    }
}

struct entry {
    ticks time;
    uint32_t lane;
};

struct operation {
    struct entry latest; /* The latest entry of the members so far. */
    struct entry root;
};

struct member {
    struct mpi_end *parts;
    uint32_t rank;
};

typedef ARRAY(struct member) member_list;

/* Returns how many operations all members have. Once they disagree on what an operation is, a
 * record is missing, and the counts mean nothing from there on. */
static size_t gather_members(const struct definitions *definitions,
                             const struct mpi_operations *ranks, uint32_t key,
                             member_list *members) {
    const struct communicator *communicator =
        &definitions->communicators.items[communicator_of_key(key)];
    if (communicator->self || communicator->comm_group == NONE || communicator->other_group != NONE)
        return 0;
    const struct comm_group *comm_group = &definitions->comm_groups.items[communicator->comm_group];
    size_t count = comm_group->size > 0 ? SIZE_MAX : 0;
    for (uint32_t i = 0; i < comm_group->size; i++) {
        uint32_t rank =
            comm_group->lanes[i] == NONE ? NONE : rank_of(definitions, comm_group->lanes[i]);
        const struct end_run *run = rank == NONE ? NULL : end_run_of(&ranks[rank].collectives, key);
        if (!run)
            return 0;
        struct mpi_end *parts = ranks[rank].collectives.ends + run->first;
        array_push(members, (struct member){parts, rank});
        size_t agreed = 0;
        while (agreed < SMALLER(count, run->count) &&
               parts[agreed].envelope == members->items[0].parts[agreed].envelope)
            agreed++;
        count = agreed;
    }
    return count;
}

static bool is_root(const struct definitions *definitions, const struct member *member,
                    const struct mpi_end *part) {
    uint32_t root = (uint32_t)part->envelope;
    return root != NONE && rank_of(definitions, root) == member->rank;
}

static void depend_on(struct mpi_end *part, struct entry entry) {
    part->entered = entry.time;
    part->lane = entry.lane;
    part->envelope |= PAIRED;
}

/* Members come in the order of their ranks on the communicator, which is that of a scan. */
static void enter_operation(struct operation *operation, struct mpi_end *part, bool as_root) {
    struct entry own = {part->entered, part->lane};
    if (own.time > operation->latest.time || operation->latest.lane == NONE)
        operation->latest = own;
    if (as_root)
        operation->root = own;
    if (collective_pattern(part) == WAIT_EARLY_SCAN)
        depend_on(part, operation->latest);
}

static void leave_operation(const struct operation *operation, struct mpi_end *part, bool as_root) {
    static const struct entry nobody = {0, NONE};
    unsigned pattern = collective_pattern(part);
    if (pattern == WAIT_BARRIER || pattern == WAIT_NXN)
        depend_on(part, operation->latest);
    else if (pattern == WAIT_EARLY_SCAN || operation->root.lane == NONE)
        return;
    else if (pattern == WAIT_LATE_BROADCAST)
        depend_on(part, as_root ? nobody : operation->root);
    else
        depend_on(part, as_root ? operation->latest : nobody);
}

void pair_collectives(const struct definitions *definitions, const struct mpi_operations *ranks,
                      uint32_t key) {
    member_list members = {0};
    size_t count = gather_members(definitions, ranks, key, &members);
    struct operation *operations = memory_new(count, sizeof *operations);
    for (size_t i = 0; i < count; i++)
        operations[i].latest.lane = operations[i].root.lane = NONE;
    array_each(member, &members)
        for (size_t i = 0; i < count; i++)
            enter_operation(&operations[i], &member->parts[i],
                            is_root(definitions, member, &member->parts[i]));
    array_each(member, &members)
        for (size_t i = 0; i < count; i++)
            leave_operation(&operations[i], &member->parts[i],
                            is_root(definitions, member, &member->parts[i]));
    free(operations);
    array_free(&members);
}
