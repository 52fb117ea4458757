/* Bellman-Ford relaxation, with each collective as one edge from its senders to its receivers. */
#include "load/clocks/clock_bounds.h"

#include "load/clocks/contradictions.h"

struct relaxation {
    const struct clock_evidence *evidence;
    const uint32_t *groups;
    tick_difference *shifts;
    /* By group. */
    tick_difference *lifts; /* Not yet in `shifts`. */
    uint32_t *pushed_by;
    bool moved;
};

static uint32_t group_of(const struct relaxation *relaxation, uint32_t rank) {
    return relaxation->groups ? relaxation->groups[rank] : rank;
}

/* `lead` is how long the effect on one rank precedes its cause on the other, by `shifts`. */
static void push(struct relaxation *relaxation, uint32_t cause, uint32_t effect,
                 tick_difference lead) {
    uint32_t pusher = group_of(relaxation, cause);
    uint32_t pushed = group_of(relaxation, effect);
    tick_difference needed = relaxation->lifts[pusher] + lead;
    if (pusher == pushed || needed <= relaxation->lifts[pushed])
        return;
    relaxation->lifts[pushed] = needed;
    relaxation->pushed_by[pushed] = pusher;
    relaxation->moved = true;
}

static void push_takers(struct relaxation *relaxation, const struct communicator_calls *comm) {
    for (size_t operation = 0; operation < comm->operations; operation++) {
        struct last_giver last = last_giver_of(comm, operation, relaxation->shifts);
        for (size_t i = 0; i < comm->size && last.rank != NONE; i++) {
            const struct collective_times *call = call_of_member(&comm->members[i], operation);
            uint32_t rank = comm->members[i].rank;
            if (call && call->role.takes)
                push(relaxation, last.rank, rank,
                     last.entered - call->ended - relaxation->shifts[rank]);
        }
    }
}

/* Going both ways in turn settles a pipeline in two rounds, whichever way it runs. */
static void run_round(struct relaxation *relaxation, bool backward) {
    const struct clock_evidence *evidence = relaxation->evidence;
    tick_difference *shifts = relaxation->shifts;
    size_t communicators = evidence->communicators.count;
    size_t flights = evidence->flights.count;
    relaxation->moved = false;
    for (size_t i = 0; i < communicators; i++)
        push_takers(relaxation,
                    &evidence->communicators.items[backward ? communicators - 1 - i : i]);
    for (size_t i = 0; i < flights; i++) {
        const struct flight *flight = &evidence->flights.items[backward ? flights - 1 - i : i];
        push(relaxation, flight->sender, flight->receiver,
             shifts[flight->sender] - shifts[flight->receiver] - flight->least);
    }
    for (uint32_t rank = 0; rank < evidence->ranks; rank++)
        shifts[rank] += relaxation->lifts[group_of(relaxation, rank)];
    for (uint32_t group = 0; group < evidence->ranks; group++)
        relaxation->lifts[group] = 0;
}

/* Groups that push each other in a circle would do so for ever. */
static bool pushes_in_circle(const struct relaxation *relaxation) {
    size_t count = relaxation->evidence->ranks;
    uint32_t *walk_of = memory_new(count, sizeof *walk_of);
    bool found = false;
    for (uint32_t walk = 1; walk <= count && !found; walk++) {
        uint32_t group = walk - 1;
        for (; group != NONE && walk_of[group] == 0; group = relaxation->pushed_by[group])
            walk_of[group] = walk;
        found = group != NONE && walk_of[group] == walk;
    }
    free(walk_of);
    return found;
}

bool clocks_meet_bounds(const struct clock_evidence *evidence, const uint32_t *groups,
                        tick_difference *shifts, const cancel_token *cancel) {
    struct relaxation relaxation = {
        .evidence = evidence,
        .groups = groups,
        .lifts = memory_new(evidence->ranks, sizeof *relaxation.lifts),
        .pushed_by = memory_new(evidence->ranks, sizeof *relaxation.pushed_by),
        .moved = true,
    };
    relaxation.shifts = shifts;
    for (size_t group = 0; group < evidence->ranks; group++)
        relaxation.pushed_by[group] = NONE;
    for (size_t round = 0; round <= evidence->ranks && relaxation.moved && !cancelled(cancel) &&
                           !pushes_in_circle(&relaxation);
         round++)
        run_round(&relaxation, round % 2 == 1);
    free(relaxation.lifts);
    free(relaxation.pushed_by);
    return !relaxation.moved;
}

/* Makes time run backwards, so that causes and effects change places. */
static void mirror(struct clock_evidence *evidence) {
    array_each(flight, &evidence->flights)
        *flight = (struct flight){flight->least, flight->receiver, flight->sender};
    array_each(member, &evidence->members) {
        array_each(call, &member->calls) {
            struct collective_times forward = *call;
            call->entered = UINT64_MAX - forward.ended;
            call->ended = UINT64_MAX - forward.entered;
            call->role.gives = forward.role.takes;
            call->role.takes = forward.role.gives;
        }
    }
}

/* When one rank is moved far away, the others follow, each as far behind as its bounds allow. */
ticks clocks_leeway(struct clock_evidence *evidence, const tick_difference *shifts,
                    const bool *placed, const cancel_token *cancel) {
    const tick_difference far = NO_TIME;
    tick_difference *dragged = memory_new(evidence->ranks, sizeof *dragged);
    tick_difference leeway = 0;
    size_t first = 0;
    while (first + 1 < evidence->ranks && !placed[first])
        first++;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (size_t rank = 0; rank < evidence->ranks; rank++)
            dragged[rank] = sign * shifts[rank] + (rank == first ? far : 0);
        clocks_meet_bounds(evidence, NULL, dragged, cancel);
        for (size_t rank = 0; rank < evidence->ranks; rank++)
            if (placed[rank])
                leeway = LARGER(leeway, sign * shifts[rank] + far - dragged[rank]);
        mirror(evidence);
    }
    free(dragged);
    return (ticks)leeway;
}
