#include "tests/support/reference/reference_forks.h"

enum cause_kind { BY_TEAM, BY_CREATION, BY_TASK };

static uint64_t cause_key(const struct reference_forks *forks, enum cause_kind kind, uint64_t group,
                          uint64_t number) {
    uint64_t parts[] = {kind, forks->reference->lanes.items[forks->lane].location.process, group,
                        number};
    return hash_bytes(parts, sizeof parts, 0);
}

static uint64_t offer(struct reference_forks *forks, uint64_t cause, uint32_t frame) {
    map_put(&forks->reference->stack_by_cause, cause, map_pair(forks->lane, frame));
    return cause;
}

/* A stack that begins while a parallel region is open is a task's. */
static void take_new_calls(struct reference_forks *forks) {
    struct reference_lane *lane = &forks->reference->lanes.items[forks->lane];
    for (; forks->calls_seen < lane->calls.count; forks->calls_seen++) {
        struct reference_call *call = &lane->calls.items[forks->calls_seen];
        uint32_t *region = forks->regions.count ? array_last(&forks->regions) : NULL;
        call->cause = forks->cause;
        if (region && *region == 0)
            *region = call->frame;
        else if (region && lane->frames.items[call->frame].depth == 1)
            call->cause = offer(forks, cause_key(forks, BY_TASK, forks->lane, *region), *region);
    }
}

static void begin_team(struct reference_forks *forks, uint64_t team) {
    uint64_t number = map_get(&forks->begins_by_team, team) + 1;
    map_put(&forks->begins_by_team, team, number);
    array_push(&forks->regions, 0);
    if (forks->has_forked)
        offer(forks, cause_key(forks, BY_TEAM, team, number), forks->fork_frame);
    else
        forks->cause = cause_key(forks, BY_TEAM, team, number);
    forks->has_forked = false;
}

void reference_forks_follow(struct reference_forks *forks, const struct oracle_event *event,
                            uint32_t frame) {
    const uint64_t *fields = event->fields;
    take_new_calls(forks);
    if (event_is(event, "ThreadFork")) {
        forks->has_forked = true;
        forks->fork_frame = frame;
    } else if (event_is(event, "ThreadTeamBegin")) {
        begin_team(forks, fields[0]);
    } else if (event_is(event, "ThreadTeamEnd")) {
        forks->regions.count -= forks->regions.count > 0;
    } else if (event_is(event, "ThreadCreate")) {
        offer(forks, cause_key(forks, BY_CREATION, fields[0], fields[1]), frame);
    } else if (event_is(event, "ThreadBegin")) {
        forks->cause = cause_key(forks, BY_CREATION, fields[0], fields[1]);
    }
}

void reference_forks_finish(struct reference_forks *forks) {
    array_free(&forks->regions);
    map_free(&forks->begins_by_team);
}
