/* Links are packed in the order in which they start, so one that is outstanding holds back the
 * later ones. When too many wait behind it, it is packed without an end. Should that still come,
 * the lane's list is packed once more. So memory follows what is outstanding. */
#include "index/mpi/one_sided.h"

#include "index/mpi/links.h"
#include "index/query/events.h"
#include "otf2/events/one_sided_records.h"

#include <string.h>

enum { MOST_HELD_BACK = 4096 };

struct held_link {
    struct message link;
    uint64_t earlier; /* The outstanding one before it with the same key, or MAP_ABSENT. */
};

/* One thread's operations. They are numbered as they start. */
struct origin {
    struct message_writer writer;
    ARRAY(struct held_link) held; /* Those from `first_held` on are not packed yet. */
    size_t first_held;
    uint64_t outstanding;
    struct map latest_by_key;
    struct map earlier_of_packed; /* These two are by number, for those packed without an end. */
    struct map late_ends;
    bool left_last_out;
};

struct pairing {
    struct index *index;
    const struct rank *process;
    struct message_list *lists; /* By thread. */
    struct origin **origins;    /* By thread; NULL until it starts an operation. */
};

static void pack(const struct index *index, struct message_writer *writer,
                 const struct message *link) {
    message_writer_add(writer, link, rank_of(index->definitions, link->receiver));
}

static void pack_first_held(const struct index *index, struct origin *origin) {
    const struct held_link *first = &origin->held.items[origin->first_held++];
    if (!first->link.matched && first->earlier != MAP_ABSENT)
        map_put(&origin->earlier_of_packed, origin->writer.list->count, first->earlier);
    pack(index, &origin->writer, &first->link);
}

static void pack_what_is_ready(const struct index *index, struct origin *origin) {
    size_t waiting = origin->held.count - origin->first_held;
    for (; waiting > 0; waiting--) {
        bool may_wait = waiting <= MOST_HELD_BACK + 2 * origin->outstanding;
        if (may_wait && !origin->held.items[origin->first_held].link.matched)
            break;
        pack_first_held(index, origin);
    }
    if (origin->first_held > waiting) {
        memmove(origin->held.items, origin->held.items + origin->first_held,
                waiting * sizeof *origin->held.items);
        origin->held.count = waiting;
        origin->first_held = 0;
    }
}

/* Ends all of a thread's operations with this key, and returns whether it had any. */
static bool end_operations(const struct index *index, struct origin *origin, uint64_t key,
                           ticks time) {
    uint64_t number = origin ? map_remove(&origin->latest_by_key, key) : MAP_ABSENT;
    if (number == MAP_ABSENT)
        return false;
    uint64_t packed = origin->writer.list->count;
    for (; number != MAP_ABSENT; origin->outstanding--) {
        if (number < packed) {
            map_put(&origin->late_ends, number, time);
            number = map_remove(&origin->earlier_of_packed, number);
        } else {
            struct held_link *held = &origin->held.items[origin->first_held + number - packed];
            held->link.received = time;
            held->link.matched = true;
            number = held->earlier;
        }
    }
    pack_what_is_ready(index, origin);
    return true;
}

/* Threads may share an id, so a blocking end is for its own thread, if that has a use for it. */
static void take_end(struct pairing *pairing, const struct lane_event *found,
                     const struct one_sided_record *end) {
    struct origin *own = pairing->origins[found->lane - pairing->process->first_lane];
    bool used = end_operations(pairing->index, own, end->key, found->event->time);
    if (own && own->left_last_out) {
        own->left_last_out = false;
        used = true;
    }
    if (used && end->role == ONE_SIDED_BLOCKING_END)
        return;
    for (uint32_t thread = 0; thread < pairing->process->lane_count; thread++)
        end_operations(pairing->index, pairing->origins[thread], end->key, found->event->time);
}

static bool is_stream(const struct index *index, uint32_t lane) {
    return index->definitions->lanes.items[lane].kind == LANE_GPU;
}

static void take_operation(struct pairing *pairing, const struct lane_event *found,
                           const struct one_sided_record *operation) {
    static const enum link_kind kinds[] = {
        [ONE_SIDED_PUT] = LINK_PUT, [ONE_SIDED_GET] = LINK_GET, [ONE_SIDED_ATOMIC] = LINK_ATOMIC};
    uint32_t thread = found->lane - pairing->process->first_lane;
    struct origin *origin = pairing->origins[thread];
    if (!origin) {
        origin = pairing->origins[thread] = memory_new(1, sizeof *origin);
        origin->writer.list = &pairing->lists[thread];
        origin->writer.list->lane = found->lane;
    }
    ticks time = found->event->time;
    origin->left_last_out =
        operation->target == NONE || is_stream(pairing->index, operation->target);
    if (origin->left_last_out)
        return;
    struct message link = {.sent = time,
                           .received = time,
                           .bytes = operation->bytes,
                           .sender = found->lane,
                           .receiver = operation->target,
                           .communicator = operation->communicator,
                           .tag = kinds[operation->role]};
    uint64_t number = origin->writer.list->count + origin->held.count - origin->first_held;
    uint64_t earlier = map_put(&origin->latest_by_key, operation->key, number);
    array_push(&origin->held, (struct held_link){link, earlier});
    origin->outstanding++;
}

static void take_record(struct pairing *pairing, const struct lane_event *found) {
    struct one_sided_record record;
    if (!read_one_sided(found->batch, found->event, &record))
        return;
    if (found->event->kind == EVENT_TRANSFER_END)
        take_end(pairing, found, &record);
    else
        take_operation(pairing, found, &record);
}

static void add_late_ends(const struct index *index, struct message_list *list,
                          const struct map *late_ends) {
    struct message_list before = *list;
    *list = (struct message_list){.lane = before.lane};
    struct message_writer writer = {.list = list};
    struct message_reader reader = {.list = &before};
    for (struct message link; message_read(&reader, &link);) {
        uint64_t end = map_get(late_ends, list->count);
        if (end != MAP_ABSENT) {
            link.received = end;
            link.matched = true;
        }
        pack(index, &writer, &link);
    }
    message_writer_finish(&writer);
    message_list_free(&before);
}

static void finish_origin(const struct index *index, struct origin *origin) {
    for (size_t i = origin->first_held; i < origin->held.count; i++)
        pack(index, &origin->writer, &origin->held.items[i].link);
    message_writer_finish(&origin->writer);
    if (origin->late_ends.count > 0)
        add_late_ends(index, origin->writer.list, &origin->late_ends);
    array_free(&origin->held);
    map_free(&origin->latest_by_key);
    map_free(&origin->earlier_of_packed);
    map_free(&origin->late_ends);
    free(origin);
}

void one_sided_link(struct query *query, uint32_t rank, void *lists) {
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    struct pairing pairing = {query->index, process, lists,
                              memory_new(process->lane_count, sizeof(struct origin *))};
    struct event_iterator events =
        events_of_lanes(query->index, 0, 0, ONE_SIDED_KINDS, query->cancel);
    /* Streams have such records too, but theirs are copies. */
    for (uint32_t i = 0; i < process->lane_count; i++)
        if (!is_stream(query->index, process->first_lane + i))
            events_add_lane(&events, process->first_lane + i);
    events_each(next, &events)
        take_record(&pairing, next);
    events_close(&events);
    for (uint32_t thread = 0; thread < process->lane_count; thread++)
        if (pairing.origins[thread])
            finish_origin(query->index, pairing.origins[thread]);
    free(pairing.origins);
}
