#include "tests/support/ledger.h"

#include "tests/support/check.h"
#include "tests/support/ledger_definitions.h"
#include "tests/support/oracle.h"

struct clerk {
    struct ledger *ledger;
    struct ledger_definitions definitions;
    struct ledger_lane *lane;
    index_array stack; /* Calls. */
    struct map posted_at;
    struct map order_of_request;
    size_t order;
    ticks time;
};

static uint32_t name_of(const struct clerk *clerk, uint64_t region) {
    uint32_t name = map_index(&clerk->definitions.name_by_region, region);
    check(name != NONE);
    return name;
}

static struct ledger_call *open_call(const struct clerk *clerk, size_t index) {
    check(index < clerk->stack.count);
    return &clerk->lane->calls.items[clerk->stack.items[index]];
}

static void enter(struct clerk *clerk, uint32_t name) {
    array_push(&clerk->stack, (uint32_t)clerk->lane->calls.count);
    array_push(&clerk->lane->calls, (struct ledger_call){{clerk->time, clerk->time}, name});
}

static void unwind_to(struct clerk *clerk, size_t depth) {
    for (; clerk->stack.count > depth; clerk->stack.count--)
        open_call(clerk, clerk->stack.count - 1)->span.end = clerk->time;
}

static void leave(struct clerk *clerk, uint32_t name) {
    size_t depth = clerk->stack.count;
    while (depth > 0 && open_call(clerk, depth - 1)->name != name)
        depth--;
    if (depth == 0) {
        clerk->lane->stray_leaves++;
    } else if (clerk->lane->location.is_gpu) {
        open_call(clerk, depth - 1)->span.end = clerk->time;
        for (; depth < clerk->stack.count; depth++)
            clerk->stack.items[depth - 1] = clerk->stack.items[depth];
        clerk->stack.count--;
    } else {
        clerk->lane->missing_leaves += clerk->stack.count - depth;
        unwind_to(clerk, depth - 1);
    }
}

static void go_to_context(struct clerk *clerk, uint32_t context, uint64_t unwind_distance) {
    index_array names = {0};
    while (context != NONE) {
        uint64_t node = map_get(&clerk->definitions.context_by_id, context);
        array_push(&names, name_of(clerk, node >> 32));
        context = (uint32_t)node;
    }
    size_t kept = 0;
    while (names.count > 0 && names.count >= unwind_distance && kept < clerk->stack.count &&
           open_call(clerk, kept)->name == *array_last(&names)) {
        kept++;
        names.count--;
    }
    unwind_to(clerk, kept);
    while (names.count > 0)
        enter(clerk, names.items[--names.count]);
    array_free(&names);
}

static void start_stretch(struct clerk *clerk) {
    struct ledger_lane *lane = clerk->lane;
    struct ledger_stretch stretch = {
        {clerk->time, clerk->time}, lane->frames.count, clerk->stack.count};
    array_push(&lane->stretches, stretch);
    for (size_t i = 0; i < clerk->stack.count; i++)
        array_push(&lane->frames, open_call(clerk, i)->name);
}

static void add_end(struct clerk *clerk, const struct oracle_event *event, bool is_send) {
    const uint64_t *fields = event->fields;
    uint32_t rank = clerk->lane->location.rank;
    uint32_t peer = ledger_peer(&clerk->definitions, (uint32_t)fields[1], (uint32_t)fields[0]);
    struct ledger_end end = {.posted = clerk->time,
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
    ledger_ends *ends = is_send ? &clerk->ledger->sends : &clerk->ledger->receives;
    if (peer != NONE)
        array_push(ends, end);
}

static bool is(const struct oracle_event *event, const char *name) {
    return event->name && strcmp(event->name, name) == 0;
}

static void on_event(void *context, const struct oracle_event *event) {
    struct clerk *clerk = context;
    struct ledger *ledger = clerk->ledger;
    const uint64_t *fields = event->fields;
    clerk->time = LARGER(clerk->time, event->time);
    clerk->order = ledger->events++;
    ledger->range.begin = SMALLER(ledger->range.begin, clerk->time);
    ledger->range.end = LARGER(ledger->range.end, clerk->time + 1);
    if (clerk->lane->stretches.count > 0)
        array_last(&clerk->lane->stretches)->range.end = clerk->time;
    if (is(event, "Metric"))
        return;
    if (is(event, "Enter")) {
        enter(clerk, name_of(clerk, fields[0]));
    } else if (is(event, "Leave")) {
        leave(clerk, name_of(clerk, fields[0]));
    } else if (is(event, "CallingContextEnter") || is(event, "CallingContextSample")) {
        go_to_context(clerk, (uint32_t)fields[0], fields[1]);
    } else if (is(event, "CallingContextLeave")) {
        go_to_context(clerk, map_index(&clerk->definitions.context_by_id, fields[0]), 0);
    } else if (is(event, "MpiSend") || is(event, "MpiIsend")) {
        add_end(clerk, event, true);
    } else if (is(event, "MpiRecv") || is(event, "MpiIrecv")) {
        add_end(clerk, event, false);
    } else if (is(event, "MpiIrecvRequest")) {
        map_put(&clerk->posted_at, fields[0], clerk->time);
        map_put(&clerk->order_of_request, fields[0], clerk->order);
    }
    start_stretch(clerk);
}

static int compare_postings(const void *left, const void *right) {
    const struct ledger_end *a = left;
    const struct ledger_end *b = right;
    if (a->posted != b->posted)
        return COMPARE(a->posted, b->posted);
    return a->sender != b->sender ? COMPARE(a->sender, b->sender) : COMPARE(a->order, b->order);
}

static void match(struct ledger *ledger) {
    array_sort(&ledger->sends, compare_postings);
    array_sort(&ledger->receives, compare_postings);
    array_each(send, &ledger->sends) {
        array_each(receive, &ledger->receives) {
            if (receive->matched || receive->sender != send->sender || receive->tag != send->tag ||
                receive->receiver != send->receiver || receive->communicator != send->communicator)
                continue;
            send->matched = receive->matched = true;
            send->received = receive->time;
            break;
        }
    }
}

struct ledger ledger_read(const char *anchor) {
    struct ledger ledger = {.range = {UINT64_MAX, 0}};
    struct clerk clerk = {.ledger = &ledger, .definitions.ledger = &ledger};
    OTF2_Reader *reader = oracle_open(anchor);
    ledger_definitions_read(&clerk.definitions, reader);
    array_each(lane, &ledger.lanes) {
        clerk.lane = lane;
        clerk.time = 0;
        oracle_read(reader, anchor, lane->location.id, on_event, &clerk);
        lane->unfinished_calls = clerk.stack.count;
        unwind_to(&clerk, 0);
        map_free(&clerk.posted_at);
        map_free(&clerk.order_of_request);
    }
    OTF2_Reader_Close(reader);
    ledger_definitions_free(&clerk.definitions);
    array_free(&clerk.stack);
    match(&ledger);
    return ledger;
}

void ledger_free(struct ledger *ledger) {
    array_each(name, &ledger->names)
        free(*name);
    array_each(lane, &ledger->lanes) {
        array_free(&lane->calls);
        array_free(&lane->stretches);
        array_free(&lane->frames);
    }
    array_free(&ledger->names);
    array_free(&ledger->lanes);
    array_free(&ledger->sends);
    array_free(&ledger->receives);
}
