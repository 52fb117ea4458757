/* Pairs puts, gets and atomics with their completions. Declared in links.h. */
#include "index/mpi/links.h"

#include "index/query/events.h"
#include "otf2/events/one_sided_records.h"

/* One thread's operations. */
struct origin {
    struct link_writer writer;
    /* Of those that are outstanding: the latest for each key, and for each the one before it. */
    struct map latest_by_key;
    struct map earlier;
    bool left_last_out;
};

struct pairing {
    const struct definitions *definitions;
    const struct rank *process;
    struct origin *origins; /* By thread. */
};

/* Ends all of a thread's operations with this key, and returns whether it had any. */
static bool end_operations(struct origin *origin, uint64_t key, ticks time) {
    uint64_t latest = map_remove(&origin->latest_by_key, key);
    for (uint64_t link = latest; link != MAP_ABSENT; link = map_remove(&origin->earlier, link))
        origin->writer.ends.items[link] = time;
    return latest != MAP_ABSENT;
}

/* Threads may share an id, so a blocking end is for its own thread, if that has a use for it. */
static void take_end(struct pairing *pairing, const struct lane_event *found,
                     const struct one_sided_record *end) {
    struct origin *own = &pairing->origins[found->lane - pairing->process->first_lane];
    bool used = end_operations(own, end->key, found->event->time) || own->left_last_out;
    own->left_last_out = false;
    if (used && end->role == ONE_SIDED_BLOCKING_END)
        return;
    for (uint32_t thread = 0; thread < pairing->process->lane_count; thread++)
        end_operations(&pairing->origins[thread], end->key, found->event->time);
}

static void take_operation(struct pairing *pairing, const struct lane_event *found,
                           const struct one_sided_record *operation) {
    static const enum link_kind kinds[] = {
        [ONE_SIDED_PUT] = LINK_PUT, [ONE_SIDED_GET] = LINK_GET, [ONE_SIDED_ATOMIC] = LINK_ATOMIC};
    struct origin *origin = &pairing->origins[found->lane - pairing->process->first_lane];
    origin->left_last_out = operation->target == NONE ||
                            pairing->definitions->lanes.items[operation->target].kind == LANE_GPU;
    if (origin->left_last_out)
        return;
    uint64_t link = link_writer_begin(&origin->writer, pairing->definitions,
                                      (struct message){.sent = found->event->time,
                                                       .bytes = operation->bytes,
                                                       .sender = found->lane,
                                                       .receiver = operation->target,
                                                       .communicator = operation->communicator,
                                                       .tag = kinds[operation->role]});
    uint64_t earlier = map_put(&origin->latest_by_key, operation->key, link);
    if (earlier != MAP_ABSENT)
        map_put(&origin->earlier, link, earlier);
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

void one_sided_link(struct query *query, uint32_t rank, void *lists) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    struct pairing pairing = {definitions, process,
                              memory_new(process->lane_count, sizeof *pairing.origins)};
    for (uint32_t i = 0; i < process->lane_count; i++)
        pairing.origins[i].writer.begins.list = (struct message_list *)lists + i;
    struct event_iterator events =
        events_of_lanes(query->index, 0, 0, ONE_SIDED_KINDS, query->cancel);
    /* Streams have such records too, but theirs are copies. */
    for (uint32_t i = 0; i < process->lane_count; i++)
        if (definitions->lanes.items[process->first_lane + i].kind != LANE_GPU)
            events_add_lane(&events, process->first_lane + i);
    events_each(next, &events)
        take_record(&pairing, next);
    events_close(&events);
    for (uint32_t i = 0; i < process->lane_count; i++) {
        link_writer_finish(&pairing.origins[i].writer, definitions);
        map_free(&pairing.origins[i].latest_by_key);
        map_free(&pairing.origins[i].earlier);
    }
    free(pairing.origins);
}
