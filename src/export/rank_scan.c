#include "export/rank_scan.h"

#include "index/query/events.h"

void rank_scan(struct index *index, uint32_t rank, const cancel_token *cancel, scan_handler *handle,
               void *context) {
    kind_mask kinds = ~(kind_bit(EVENT_ENTER) | kind_bit(EVENT_LEAVE) | kind_bit(EVENT_COUNTER) |
                        kind_bit(EVENT_CONTEXT_ENTER) | kind_bit(EVENT_CONTEXT_LEAVE));
    struct event_iterator *events = events_of_rank(index, rank, kinds, cancel);
    for (const struct lane_event *next; (next = events_next(events));) {
        struct scanned record = {
            {next->event->time, next->step, next->lane}, next->batch, next->event};
        if (!handle(context, &record))
            break;
    }
    events_close(events);
}
