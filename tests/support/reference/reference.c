#include "tests/support/reference/reference.h"

#include "tests/support/reference/reference_definitions.h"
#include "tests/support/reference/reference_forks.h"

struct clerk {
    struct reference *reference;
    struct reference_definitions definitions;
    struct reference_lane *lane;
    struct reference_stack stack;
    struct reference_forks forks;
    struct map posted_at;
    struct map order_of_request;
    size_t order;
    ticks time;
};

static void add_end(struct clerk *clerk, const struct oracle_event *event, bool is_send) {
    const uint64_t *fields = event->fields;
    uint32_t rank = clerk->lane->location.rank;
    uint32_t peer = reference_peer(&clerk->definitions, (uint32_t)fields[1], (uint32_t)fields[0]);
    struct reference_end end = {.posted = clerk->time,
                                .time = clerk->time,
                                .order = clerk->order,
                                .sender = is_send ? rank : peer,
                                .receiver = is_send ? peer : rank,
                                .communicator = (uint32_t)fields[1],
                                .tag = (uint32_t)fields[2],
                                .bytes = fields[3]};
    bool has_request = event->field_count == 5;
    if (!is_send && has_request && map_get(&clerk->posted_at, fields[4]) != MAP_ABSENT) {
        end.posted = map_remove(&clerk->posted_at, fields[4]);
        end.order = map_remove(&clerk->order_of_request, fields[4]);
    }
    reference_ends *ends = is_send ? &clerk->reference->sends : &clerk->reference->receives;
    if (peer != NONE)
        array_push(ends, end);
}

static void add_collective(struct clerk *clerk, const struct oracle_event *event, bool blocks) {
    const uint64_t *fields = event->fields;
    uint64_t name = map_get(&clerk->definitions.name_by_communicator, fields[1]);
    struct reference_collective collective = {
        .time = clerk->time,
        .frame = clerk->stack.frame,
        .blocks = blocks,
        .operation = (uint8_t)fields[0],
        .communicator = name == MAP_ABSENT ? NULL : clerk->reference->strings.items[name],
        .bytes_sent = fields[3],
        .bytes_received = fields[4]};
    uint64_t started = blocks ? MAP_ABSENT : map_remove(&clerk->posted_at, fields[5]);
    collective.started = started == MAP_ABSENT ? clerk->time : started;
    array_push(&clerk->lane->collectives, collective);
}

static void on_event(void *context, const struct oracle_event *event) {
    struct clerk *clerk = context;
    struct reference *reference = clerk->reference;
    const uint64_t *fields = event->fields;
    clerk->time = LARGER(clerk->time, event->time);
    clerk->order = reference->events++;
    reference->range.begin = SMALLER(reference->range.begin, clerk->time);
    reference->range.end = LARGER(reference->range.end, clerk->time + 1);
    clerk->lane->events++;
    reference_stack_follow(&clerk->stack, event, clerk->time);
    reference_forks_follow(&clerk->forks, event, clerk->stack.frame);
    if (event_is(event, "MpiCollectiveEnd")) {
        add_collective(clerk, event, true);
    } else if (event_is(event, "NonBlockingCollectiveRequest")) {
        map_put(&clerk->posted_at, fields[0], clerk->time);
    } else if (event_is(event, "NonBlockingCollectiveComplete")) {
        add_collective(clerk, event, false);
    } else if (event_is(event, "MpiSend") || event_is(event, "MpiIsend")) {
        add_end(clerk, event, true);
    } else if (event_is(event, "MpiRecv") || event_is(event, "MpiIrecv")) {
        add_end(clerk, event, false);
    } else if (event_is(event, "BufferFlush")) {
        clerk->lane->flushes++;
    } else if (event_is(event, "MeasurementOnOff")) {
        clerk->lane->times_turned_off += fields[0] == OTF2_MEASUREMENT_OFF;
    } else if (event_is(event, "MpiIrecvRequest")) {
        map_put(&clerk->posted_at, fields[0], clerk->time);
        map_put(&clerk->order_of_request, fields[0], clerk->order);
    }
}

static int compare_postings(const void *left, const void *right) {
    const struct reference_end *a = left;
    const struct reference_end *b = right;
    if (a->posted != b->posted)
        return COMPARE(a->posted, b->posted);
    return a->sender != b->sender ? COMPARE(a->sender, b->sender) : COMPARE(a->order, b->order);
}

static uint64_t channel_of(const struct reference_end *end) {
    const uint32_t channel[] = {end->sender, end->receiver, end->communicator, end->tag};
    return hash_bytes(channel, sizeof channel, 0);
}

/* The k-th send on a channel goes with its k-th receive. */
static void match(struct reference *reference) {
    array_sort(&reference->sends, compare_postings);
    array_sort(&reference->receives, compare_postings);
    struct map first_waiting = {0};
    uint64_t *next_waiting = memory_new(reference->receives.count, sizeof *next_waiting);
    for (size_t i = reference->receives.count; i-- > 0;)
        next_waiting[i] = map_put(&first_waiting, channel_of(&reference->receives.items[i]), i);
    array_each(send, &reference->sends) {
        uint64_t first = map_remove(&first_waiting, channel_of(send));
        if (first == MAP_ABSENT)
            continue;
        send->matched = reference->receives.items[first].matched = true;
        send->received = reference->receives.items[first].time;
        if (next_waiting[first] != MAP_ABSENT)
            map_put(&first_waiting, channel_of(send), next_waiting[first]);
    }
    free(next_waiting);
    map_free(&first_waiting);
}

struct reference reference_read(const char *anchor) {
    struct reference reference = {.range = {UINT64_MAX, 0}};
    struct clerk clerk = {.reference = &reference, .definitions.reference = &reference};
    OTF2_Reader *reader = oracle_open(anchor);
    reference_definitions_read(&clerk.definitions, reader);
    array_each(lane, &reference.lanes) {
        clerk.lane = lane;
        clerk.time = 0;
        clerk.stack = reference_stack_start(&clerk.definitions, lane);
        clerk.forks = (struct reference_forks){.reference = &reference,
                                               .lane = (uint32_t)(lane - reference.lanes.items)};
        oracle_read(reader, anchor, lane->location.id, on_event, &clerk);
        reference_stack_finish(&clerk.stack);
        reference_forks_finish(&clerk.forks);
        map_free(&clerk.posted_at);
        map_free(&clerk.order_of_request);
    }
    OTF2_Reader_Close(reader);
    reference_definitions_free(&clerk.definitions);
    match(&reference);
    return reference;
}

void reference_free(struct reference *reference) {
    array_each(string, &reference->strings)
        free(*string);
    array_each(name, &reference->names)
        free(*name);
    array_each(lane, &reference->lanes) {
        array_each(task, &lane->tasks)
            array_free(&task->fragments);
        array_free(&lane->tasks);
        array_free(&lane->calls);
        array_free(&lane->stretches);
        array_free(&lane->frames);
        array_free(&lane->collectives);
    }
    map_free(&reference->stack_by_cause);
    array_free(&reference->strings);
    array_free(&reference->names);
    array_free(&reference->lanes);
    array_free(&reference->sends);
    array_free(&reference->receives);
}
