/* Whom the threads wait for that stand in collectives. An open one has no record of its
 * communicator, so each that holds the rank is tried. */
#include "analysis/hang/standstill_counts.h"
#include "analysis/hang/standstill_steps.h"
#include "otf2/events/call_hints.h"
#include "otf2/events/fields.h"

/* The members that have not entered one collective on one communicator. */
struct absentees {
    uint32_t set; /* NONE if all have. */
    uint64_t hash;
    bool is_guess;
};

/* What the communicators that were tried say about one stand. */
struct trial {
    uint32_t hinted;
    uint32_t usual;
    uint32_t tried;
    uint32_t fitting; /* How many have absentees, */
    bool disagree;    /* and whether those differ. */
    uint32_t first_communicator;
    struct absentees first;
    struct absentees of_usual;
};

struct linking {
    struct standstill *standstill;
    struct map *counts;   /* By rank. */
    struct trial *trials; /* By stand. */

    /* The communicator at hand. It is NONE for MPI_Init and MPI_Finalize, which all ranks call. */
    uint32_t communicator;
    index_array members;
    ARRAY(struct absentees) known;
    struct map known_by_key;
};

static bool waits_in_collective(const struct stand *stand) {
    return stand->state == STAND_WAITING && blocking_is_collective(stand->kind.blocking);
}

static bool is_of_all_ranks(const struct stand *stand) {
    return stand->kind.blocking == BLOCKS_IN_INIT || stand->kind.blocking == BLOCKS_IN_FINALIZE;
}

static void read_clues(struct query *query, const struct stand *stand, struct trial *trial) {
    const struct tree *tree = index_tree(query->index, stand->lane);
    struct habit habit = {0};
    for (size_t leaf = first_leaf_looked_at(tree); leaf < tree_leaf_count(tree); leaf++) {
        const struct decoded_leaf *decoded = query_decode(query, stand->lane, leaf);
        for (size_t step = 0; step < SMALLER(decoded->count, decoded->batch.count); step++) {
            const struct event *event = &decoded->batch.events[step];
            uint32_t communicator = NONE;
            if (position_of(leaf, step) >= stand->call.enter && trial->hinted == NONE)
                trial->hinted = read_call_hints(&decoded->batch, event).communicator;
            if (event->kind == EVENT_COLLECTIVE_END && decoded->steps[step].path == stand->path &&
                read_collective_communicator(&decoded->batch, event, &communicator))
                habit_note(&habit, communicator);
        }
    }
    trial->usual = habit_value(&habit);
}

/* The end record stands just before the leave, and the run may have stopped between the two. */
static bool has_ended(struct query *query, const struct stand *stand) {
    const struct tree *tree = index_tree(query->index, stand->lane);
    const struct decoded_leaf *decoded =
        query_decode(query, stand->lane, tree_leaf_count(tree) - 1);
    for (size_t step = 0; step < decoded->batch.count; step++)
        if (position_of(decoded->leaf, step) > stand->call.enter &&
            decoded->batch.events[step].kind == EVENT_COLLECTIVE_END)
            return true;
    return false;
}

static void read_rank(void *context, size_t rank, struct query *query) {
    const struct linking *linking = context;
    const struct rank_end *end = &linking->standstill->ranks[rank];
    linking->counts[rank] = count_completed_collectives(query, (uint32_t)rank);
    for (uint32_t i = end->first_stand; i < end->first_stand + end->stand_count; i++) {
        struct stand *stand = &linking->standstill->stands.items[i];
        linking->trials[i] = (struct trial){.hinted = NONE, .usual = NONE, .of_usual.set = NONE};
        if (waits_in_collective(stand) && has_ended(query, stand))
            stand->state = STAND_BUSY;
        if (waits_in_collective(stand) && !is_of_all_ranks(stand))
            read_clues(query, stand, &linking->trials[i]);
    }
}

static bool may_be_on_communicator(const struct linking *linking, uint32_t place) {
    const struct stand *stand = &linking->standstill->stands.items[place];
    uint32_t hinted = linking->trials[place].hinted;
    return waits_in_collective(stand) &&
           is_of_all_ranks(stand) == (linking->communicator == NONE) &&
           (hinted == NONE || hinted == linking->communicator);
}

static uint64_t completed_by(const struct linking *linking, uint32_t rank,
                             struct mpi_function kind) {
    const struct rank_end *end = &linking->standstill->ranks[rank];
    if (kind.blocking == BLOCKS_IN_INIT)
        return end->has_left_init;
    if (kind.blocking == BLOCKS_IN_FINALIZE)
        return 0;
    uint64_t count = map_get(&linking->counts[rank], linking->communicator);
    return count == MAP_ABSENT ? 0 : count;
}

static bool stands_in(const struct linking *linking, uint32_t rank, struct mpi_function kind) {
    const struct rank_end *end = &linking->standstill->ranks[rank];
    if (kind.blocking == BLOCKS_IN_FINALIZE)
        return end->has_entered_finalize;
    for (uint32_t i = end->first_stand; i < end->first_stand + end->stand_count; i++) {
        struct mpi_function other = linking->standstill->stands.items[i].kind;
        bool is_same = kind.blocking == BLOCKS_IN_INIT ? other.blocking == BLOCKS_IN_INIT
                                                       : other.operation == kind.operation;
        if (is_same && may_be_on_communicator(linking, i))
            return true;
    }
    return false;
}

static bool is_recorded_whole(const struct standstill *standstill, uint32_t rank) {
    const struct rank_end *end = &standstill->ranks[rank];
    return !end->has_gaps && end->stand_count > 0 &&
           standstill->stands.items[end->first_stand].state != STAND_NO_RECORD;
}

/* Members whose count cannot be trusted are named only if no other is absent. */
static struct absentees find_absentees(struct linking *linking, struct mpi_function kind,
                                       uint64_t completed) {
    index_array absent = {0};
    index_array doubtful = {0};
    array_each(member, &linking->members) {
        uint64_t count = completed_by(linking, *member, kind);
        bool are_known = count != COUNT_UNKNOWN && completed != COUNT_UNKNOWN;
        bool is_sure = are_known && is_recorded_whole(linking->standstill, *member);
        bool is_in_step = count == completed || !is_sure;
        if ((are_known && count > completed) || (is_in_step && stands_in(linking, *member, kind)))
            continue;
        array_push(is_sure ? &absent : &doubtful, *member);
    }
    bool is_guess = absent.count == 0;
    index_array named = is_guess ? doubtful : absent;
    array_free(is_guess ? &absent : &doubtful);
    uint64_t hash = named.count ? hash_bytes(named.items, named.count * sizeof *named.items, 0) : 0;
    bool needs_all = kind.blocking != BLOCKS_ON_SOME_MEMBERS;
    return (struct absentees){standstill_add_set(linking->standstill, named, needs_all), hash,
                              is_guess};
}

/* All who stand in one collective share one list. */
static struct absentees absentees_for(struct linking *linking, const struct stand *stand) {
    bool is_counted = is_of_all_ranks(stand) || !linking->standstill->ranks[stand->rank].has_gaps;
    uint64_t completed =
        is_counted ? completed_by(linking, stand->rank, stand->kind) : COUNT_UNKNOWN;
    const uint64_t identity[] = {completed, stand->kind.operation};
    uint64_t key = hash_bytes(identity, sizeof identity, 0);
    uint64_t known = map_get(&linking->known_by_key, key);
    if (known < linking->known.count)
        return linking->known.items[known];
    struct absentees found = find_absentees(linking, stand->kind, completed);
    map_put(&linking->known_by_key, key, linking->known.count);
    array_push(&linking->known, found);
    return found;
}

static void try_stand(struct linking *linking, uint32_t place) {
    struct trial *trial = &linking->trials[place];
    struct absentees found = absentees_for(linking, &linking->standstill->stands.items[place]);
    trial->tried++;
    if (linking->communicator == trial->usual)
        trial->of_usual = found;
    if (found.set == NONE)
        return;
    if (trial->fitting++ == 0) {
        trial->first = found;
        trial->first_communicator = linking->communicator;
    }
    trial->disagree |= found.hash != trial->first.hash;
    trial->first.is_guess |= found.is_guess;
}

static void try_members(struct linking *linking) {
    array_each(member, &linking->members) {
        const struct rank_end *end = &linking->standstill->ranks[*member];
        for (uint32_t i = end->first_stand; i < end->first_stand + end->stand_count; i++)
            if (may_be_on_communicator(linking, i))
                try_stand(linking, i);
    }
    linking->members.count = 0;
    linking->known.count = 0;
    map_free(&linking->known_by_key);
}

static void add_members(struct linking *linking, uint32_t comm_group_index) {
    if (comm_group_index == NONE)
        return;
    const struct comm_group *comm_group =
        &linking->standstill->trace->definitions->comm_groups.items[comm_group_index];
    for (uint32_t i = 0; i < comm_group->size && comm_group->sorted_ranks[i] != NONE; i++)
        if (i == 0 || comm_group->sorted_ranks[i] != comm_group->sorted_ranks[i - 1])
            array_push(&linking->members, comm_group->sorted_ranks[i]);
}

static void try_communicators(struct linking *linking, const cancel_token *cancel) {
    const struct trace *trace = linking->standstill->trace;
    const struct definitions *definitions = trace->definitions;
    linking->communicator = NONE;
    for (uint32_t rank = 0; rank < definitions->ranks.count; rank++)
        array_push(&linking->members, rank);
    try_members(linking);
    bool *is_mpi = mpi_communicators(trace->index->archive);
    for (uint32_t i = 0; i < definitions->communicators.count && !cancelled(cancel); i++) {
        const struct communicator *used = &definitions->communicators.items[i];
        if (!is_mpi[i] || used->self)
            continue;
        linking->communicator = i;
        add_members(linking, used->comm_group);
        add_members(linking, used->other_group);
        if (linking->members.count == 1) /* Nobody stands still in a collective of one. */
            linking->members.count = 0;
        try_members(linking);
    }
    free(is_mpi);
}

static void conclude(struct stand *stand, const struct trial *trial) {
    stand->communicator = trial->hinted;
    if (trial->fitting > 0 && !trial->disagree) {
        stand->awaited = trial->first.set;
        /* On another communicator all have come, and the call may just have been running. */
        stand->is_guess = trial->first.is_guess || trial->fitting < trial->tried;
        stand->communicator = trial->fitting == 1 ? trial->first_communicator : NONE;
    } else if (trial->of_usual.set != NONE) {
        stand->awaited = trial->of_usual.set;
        stand->is_guess = true;
        stand->communicator = trial->usual;
    } else {
        stand->is_unknown = trial->disagree || (trial->tried == 0 && trial->hinted == NONE);
    }
    stand->may_go_on = trial->fitting < trial->tried || trial->tried == 0 || trial->first.is_guess;
}

void standstill_link_collectives(struct standstill *standstill, const cancel_token *cancel) {
    bool is_needed = false;
    array_each(stand, &standstill->stands)
        is_needed |= waits_in_collective(stand);
    if (!is_needed)
        return;
    const struct trace *trace = standstill->trace;
    size_t ranks = trace->definitions->ranks.count;
    struct linking linking = {.standstill = standstill,
                              .counts = memory_new(ranks, sizeof(struct map)),
                              .trials = memory_new(standstill->stands.count, sizeof(struct trial))};
    queries_run(index_unfiltered(trace->index), trace->threads, ranks, read_rank, &linking, cancel);
    try_communicators(&linking, cancel);
    for (size_t i = 0; i < standstill->stands.count && !cancelled(cancel); i++)
        if (waits_in_collective(&standstill->stands.items[i]))
            conclude(&standstill->stands.items[i], &linking.trials[i]);
    for (size_t rank = 0; rank < ranks; rank++)
        map_free(&linking.counts[rank]);
    free(linking.counts);
    free(linking.trials);
    array_free(&linking.members);
    array_free(&linking.known);
}
