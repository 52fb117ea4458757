/* Pairs the begins and ends of copies to, from and on devices. Declared in links.h. */
#include "index/mpi/links.h"

#include "index/query/events.h"
#include "otf2/events/offload.h"

struct pairing {
    const struct definitions *definitions;
    uint32_t lane;
    struct link_writer writer;
    /* The open copies of one key form a queue: its two ends by key, and each copy's successor. */
    struct map oldest;
    struct map newest;
    struct map next;
};

static void begin_copy(struct pairing *pairing, const struct device_copy *copy, ticks time) {
    struct message link = {
        .sent = time,
        .bytes = copy->bytes,
        .sender = pairing->lane,
        .receiver = copy->peer,
        .communicator = copy->region,
        .tag = LINK_COPY_TO_DEVICE + (copy->region - REGION_COPY_TO_DEVICE),
    };
    uint64_t number = link_writer_begin(&pairing->writer, pairing->definitions, link);
    uint64_t previous = map_put(&pairing->newest, copy->key, number);
    if (previous == MAP_ABSENT)
        map_put(&pairing->oldest, copy->key, number);
    else
        map_put(&pairing->next, previous, number);
}

static void end_copy(struct pairing *pairing, uint64_t key, ticks time) {
    uint64_t number = map_remove(&pairing->oldest, key);
    if (number == MAP_ABSENT)
        return;
    pairing->writer.ends.items[number] = time;
    uint64_t next = map_remove(&pairing->next, number);
    if (next == MAP_ABSENT)
        map_remove(&pairing->newest, key);
    else
        map_put(&pairing->oldest, key, next);
}

static void follow_record(struct pairing *pairing, const struct lane_event *found) {
    struct device_copy copy;
    if (!read_device_copy(found->batch, found->event, &copy))
        return;
    if (found->event->kind == EVENT_TRANSFER_BEGIN)
        begin_copy(pairing, &copy, found->event->time);
    else
        end_copy(pairing, copy.key, found->event->time);
}

void copies_link(struct query *query, uint32_t rank, void *lists) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    for (uint32_t i = 0; i < process->lane_count; i++) {
        struct pairing pairing = {definitions, process->first_lane + i,
                                  .writer.begins.list = (struct message_list *)lists + i};
        struct event_iterator events =
            events_of_lane(query, pairing.lane, TRANSFER_KINDS, ALL_TIME, FORWARD);
        events_each(found, &events)
            follow_record(&pairing, found);
        link_writer_finish(&pairing.writer, definitions);
        map_free(&pairing.oldest);
        map_free(&pairing.newest);
        map_free(&pairing.next);
    }
}
