#include "index/gpu/copies.h"

#include "index/mpi/links.h"
#include "index/query/events.h"
#include "otf2/events/offload.h"

struct waiting_copy {
    struct message link;
    uint64_t next; /* The next with its key, or MAP_ABSENT. */
};

/* Links are written in the order of their begins, so an open copy holds back the later ones. */
struct pairing {
    uint32_t rank;
    uint32_t lane;
    struct message_writer writer;
    ARRAY(struct waiting_copy) waiting;
    size_t open;
    struct map oldest; /* By key: the ends of a queue in `waiting`. */
    struct map newest;
};

static void write_waiting(struct pairing *pairing) {
    array_each(copy, &pairing->waiting)
        message_writer_add(&pairing->writer, &copy->link, pairing->rank);
    pairing->waiting.count = 0;
}

static void begin_copy(struct pairing *pairing, const struct device_copy *copy, ticks time) {
    struct message link = {
        .sent = time,
        .received = time,
        .bytes = copy->bytes,
        .sender = pairing->lane,
        .receiver = copy->peer,
        .communicator = copy->region,
        .tag = LINK_COPY_TO_DEVICE + (copy->region - REGION_COPY_TO_DEVICE),
    };
    size_t place = pairing->waiting.count;
    array_push(&pairing->waiting, (struct waiting_copy){link, MAP_ABSENT});
    uint64_t previous = map_put(&pairing->newest, copy->key, place);
    if (previous == MAP_ABSENT)
        map_put(&pairing->oldest, copy->key, place);
    else
        pairing->waiting.items[previous].next = place;
    pairing->open++;
}

static void end_copy(struct pairing *pairing, uint64_t key, ticks time) {
    uint64_t place = map_remove(&pairing->oldest, key);
    if (place == MAP_ABSENT)
        return;
    struct waiting_copy *copy = &pairing->waiting.items[place];
    copy->link.received = time;
    copy->link.matched = true;
    if (copy->next == MAP_ABSENT)
        map_remove(&pairing->newest, key);
    else
        map_put(&pairing->oldest, key, copy->next);
    if (--pairing->open == 0)
        write_waiting(pairing);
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
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    for (uint32_t i = 0; i < process->lane_count; i++) {
        struct message_list *list = (struct message_list *)lists + i;
        list->lane = process->first_lane + i;
        struct pairing pairing = {.rank = rank, .lane = list->lane, .writer.list = list};
        struct event_iterator events =
            events_of_lane(query, list->lane, COPY_KINDS, ALL_TIME, FORWARD);
        events_each(found, &events)
            follow_record(&pairing, found);
        write_waiting(&pairing);
        message_writer_finish(&pairing.writer);
        array_free(&pairing.waiting);
        map_free(&pairing.oldest);
        map_free(&pairing.newest);
    }
}
