#include "index/mpi/request_tracker.h"

void request_tracker_end_all(const struct request_tracker *tracker,
                             const struct request_handlers *handlers, void *context) {
    for (const struct map *open = tracker->open; open < tracker->open + NO_ID; open++)
        for (size_t i = 0; i < open->capacity; i++)
            if (open->slots[i].value_plus_one)
                handlers->end(
                    context, tracked_unpack(open->slots[i].value_plus_one - 1), OUTCOME_NEVER_ENDED,
                    &(struct message_event){.time = UINT64_MAX, .request = open->slots[i].key});
}

void request_tracker_free(struct request_tracker *tracker) {
    map_free(&tracker->open[BY_REQUEST]);
    map_free(&tracker->open[BY_HANDLE]);
}
