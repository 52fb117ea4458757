#include "otf2/events/causality.h"

#include "otf2/archive/contents.h"
#include "otf2/events/fields.h"
#include "otf2/events/layouts.h"

#include <otf2/OTF2_Events.h>

/* In the others, a member's totals do not tell whose data it needs. */
const uint8_t causalities[UINT8_MAX + 1] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = CAUSAL_ALL,
    [OTF2_COLLECTIVE_OP_ALLGATHER] = CAUSAL_ALL,
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = CAUSAL_ALL,
    [OTF2_COLLECTIVE_OP_ALLTOALL] = CAUSAL_ALL,
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = CAUSAL_ALL,
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = CAUSAL_ALL,
    [OTF2_COLLECTIVE_OP_BCAST] = CAUSAL_FROM_ROOT,
    [OTF2_COLLECTIVE_OP_SCATTER] = CAUSAL_FROM_ROOT,
    [OTF2_COLLECTIVE_OP_SCATTERV] = CAUSAL_FROM_ROOT,
    [OTF2_COLLECTIVE_OP_GATHER] = CAUSAL_TO_ROOT,
    [OTF2_COLLECTIVE_OP_GATHERV] = CAUSAL_TO_ROOT,
    [OTF2_COLLECTIVE_OP_REDUCE] = CAUSAL_TO_ROOT,
};

static bool is_one_comm_group(const struct definitions *definitions, uint32_t communicator) {
    if (communicator == NONE)
        return false;
    const struct communicator *used = &definitions->communicators.items[communicator];
    return !used->self && used->comm_group != NONE && used->other_group == NONE;
}

INLINE_CALLS bool read_causal_role(const struct batch *batch, const struct event *event,
                                   uint32_t *communicator, struct causal_role *role) {
    const struct definitions *definitions = &batch->translation->archive->definitions;
    struct collective_event fields;
    if (!read_collective(batch, event, &fields))
        return false;
    struct bytes payload = event_payload(batch, event);
    uint8_t operation = bytes_u8(&payload);
    enum causality causality = causalities[operation];
    bool has_root = causality >= CAUSAL_FROM_ROOT && fields.root != NONE;
    uint32_t root = has_root ? rank_of(definitions, fields.root) : NONE;
    bool is_root = root == rank_of(definitions, batch->translation->lane);
    bool may_give = causality == CAUSAL_FROM_ROOT ? is_root : causality != CAUSAL_NONE;
    bool may_take = causality == CAUSAL_TO_ROOT ? is_root : causality != CAUSAL_NONE;
    /* Without bytes to move, any operation but a barrier may return at once. */
    bool is_barrier = operation == OTF2_COLLECTIVE_OP_BARRIER;
    *role = (struct causal_role){
        .root = root,
        .operation = operation,
        .gives = may_give && (is_barrier || fields.bytes_sent > 0),
        .takes = may_take && (is_barrier || fields.bytes_received > 0),
    };
    *communicator =
        is_one_comm_group(definitions, fields.communicator) ? fields.communicator : NONE;
    return true;
}

bool event_begins_collective(const struct batch *batch, const struct event *event) {
    enum { RECORD_COLLECTIVE_BEGIN = 22 };
    return event->kind == EVENT_OTHER && event_record_id(batch, event) == RECORD_COLLECTIVE_BEGIN;
}
