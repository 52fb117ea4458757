#include "index/mpi/clock_probe.h"

static void fold(struct clock_probe *probe, struct probed_collective more) {
    uint32_t place = map_index(&probe->by_key, more.key);
    if (place == NONE) {
        map_put(&probe->by_key, more.key, probe->collectives.count);
        array_push(&probe->collectives, more);
        return;
    }
    struct probed_collective *known = &probe->collectives.items[place];
    known->last_given = LARGER(known->last_given, more.last_given);
    known->first_taken = SMALLER(known->first_taken, more.first_taken);
}

void clock_probe_add(struct clock_probe *probe, struct probe_pace *pace, const struct batch *batch,
                     const struct event *event, ticks entered) {
    /* The gaps are irregular, so that they do not fall in step with the program's loop. */
    uint32_t sample = pace->taken++;
    pace->to_skip = sample * sample / 8;
    uint32_t communicator = NONE;
    struct causal_role role;
    if (!read_causal_role(batch, event, &communicator, &role) || communicator == NONE)
        return;
    uint64_t key = map_pair(communicator, sample * CAUSALITIES + causalities[role.operation]);
    fold(probe, (struct probed_collective){key, role.gives ? entered : 0,
                                           role.takes ? event->time : NO_TIME});
}

void clock_probe_merge(struct clock_probe *into, const struct clock_probe *from) {
    array_each(collective, &from->collectives)
        fold(into, *collective);
}

bool clock_probe_finds_contradiction(const struct clock_probe *probe) {
    array_each(collective, &probe->collectives)
        if (collective->first_taken < collective->last_given)
            return true;
    return false;
}

void clock_probe_free(struct clock_probe *probe) {
    array_free(&probe->collectives);
    map_free(&probe->by_key);
}
