/* Tells each send, receive and part in a collective what it depends on. Declared in
 * mpi_operations.h. */
#include "analysis/waits/mpi_operations.h"

static void pair(struct mpi_end *send, struct mpi_end *receive) {
    struct mpi_end sent = *send;
    send->entered = receive->entered;
    send->lane = receive->lane;
    receive->entered = sent.entered;
    receive->lane = sent.lane;
    send->envelope |= PAIRED;
    receive->envelope |= PAIRED;
}

static void pair_in_any_order(struct mpi_end *sends, size_t send_count, struct mpi_end *receives,
                              size_t receive_count) {
    struct map first_by_envelope = {0};
    uint64_t *next = memory_new(receive_count, sizeof *next);
    for (size_t i = receive_count; i-- > 0;)
        next[i] = map_put(&first_by_envelope, receives[i].envelope, i);
    for (struct mpi_end *send = sends; send < sends + send_count; send++) {
        uint64_t first = map_remove(&first_by_envelope, send->envelope);
        if (first == MAP_ABSENT)
            continue;
        if (next[first] != MAP_ABSENT)
            map_put(&first_by_envelope, send->envelope, next[first]);
        pair(send, &receives[first]);
    }
    map_free(&first_by_envelope);
    free(next);
}

void pair_receives(const struct mpi_operations *ranks, uint32_t rank) {
    array_each(taken, &ranks[rank].receives.runs) {
        const struct end_run *sent = end_run_of(&ranks[taken->key].sends, rank);
        if (!sent)
            continue;
        struct mpi_end *sends = ranks[taken->key].sends.ends + sent->first;
        struct mpi_end *receives = ranks[rank].receives.ends + taken->first;
        size_t both = SMALLER(sent->count, taken->count);
        size_t done = 0;
        for (; done < both && sends[done].envelope == receives[done].envelope; done++)
            pair(&sends[done], &receives[done]);
        if (done < both)
            pair_in_any_order(sends + done, sent->count - done, receives + done,
                              taken->count - done);
    }
}

struct entry {
    ticks time;
    uint32_t lane;
};

struct operation {
    struct entry latest; /* Of the members so far. */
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
    if (communicator->self || communicator->team == NONE || communicator->other_team != NONE)
        return 0;
    const struct team *team = &definitions->teams.items[communicator->team];
    size_t count = team->size > 0 ? SIZE_MAX : 0;
    for (uint32_t i = 0; i < team->size; i++) {
        uint32_t rank = team->lanes[i] == NONE ? NONE : rank_of(definitions, team->lanes[i]);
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
