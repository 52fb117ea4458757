/* What a blocking collective proves about the order of its members' calls: whoever takes data ends
 * after all who give it have begun. */
#ifndef TVIEW_OTF2_EVENTS_CAUSALITY_H
#define TVIEW_OTF2_EVENTS_CAUSALITY_H

#include "otf2/events/cursor.h"

enum causality { CAUSAL_NONE, CAUSAL_ALL, CAUSAL_FROM_ROOT, CAUSAL_TO_ROOT, CAUSALITIES };

/* Each operation's enum causality, by its OTF2 number. */
extern const uint8_t causalities[UINT8_MAX + 1];

struct causal_role {
    uint32_t root; /* A rank, or NONE. */
    uint8_t operation;
    bool gives;
    bool takes;
};

/* Reads an EVENT_COLLECTIVE_END. Returns false if the record is corrupt. `*communicator` is NONE if
 * it is undefined, has only this process, or is an inter-communicator. */
bool read_causal_role(const struct batch *batch, const struct event *event, uint32_t *communicator,
                      struct causal_role *role);

bool event_begins_collective(const struct batch *batch, const struct event *event);

#endif
