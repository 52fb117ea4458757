#include "app/panes/partners.h"

#include "app/state.h"
#include "base/text/units.h"
#include "index/mpi/message_queries.h"
#include "index/query/tracer_overhead.h"

#include <stdio.h>

/* An outer call spans any number of its callees' messages; only so many are looked at. */
enum { MOST_CANDIDATES = 512 };

struct record_search {
    ticks time;
    bool is_send;
    bool found;
};

static bool is_message_record(void *context, const struct decoded_leaf *decoded, size_t step) {
    struct record_search *search = context;
    if (step >= decoded->batch.count || decoded->steps[step].time > search->time)
        return true;
    enum event_kind kind = decoded->batch.events[step].kind;
    bool sends = kind == EVENT_SEND || kind == EVENT_SEND_START;
    bool receives = kind == EVENT_RECEIVE || kind == EVENT_RECEIVE_COMPLETE ||
                    kind == EVENT_PROBED_RECEIVE || kind == EVENT_PROBED_COMPLETE;
    search->found =
        decoded->steps[step].time == search->time && (search->is_send ? sends : receives);
    return search->found;
}

/* Searches for the record, since one call may end on the tick on which the next begins. */
bool call_of_link(struct query *query, const struct link *link, struct call *call) {
    const struct message *message = &link->message;
    uint32_t lane = link->is_send ? message->sender : message->receiver;
    struct record_search search = {link->is_send ? message->sent : message->received, link->is_send,
                                   false};
    position start = query_step_before(query, lane, search.time);
    position record =
        query_search(query, lane, start == NO_POSITION ? 0 : start, FORWARD,
                     &(struct search){.accept = is_message_record, .context = &search});
    return search.found && call_after_step(query, lane, record, INNERMOST, call);
}

struct gathering {
    struct query *query;
    const struct call *call;
    struct partners *partners;
    size_t candidates;
};

static bool consider(struct gathering *gathering, struct link link) {
    struct call owner;
    if (call_of_link(gathering->query, &link, &owner) && is_same_call(&owner, gathering->call))
        array_push(&gathering->partners->links, link);
    gathering->partners->more_links = ++gathering->candidates >= MOST_CANDIDATES;
    return !gathering->partners->more_links;
}

static bool consider_receive(void *context, const struct message *message) {
    struct gathering *gathering = context;
    struct range span = gathering->call->span;
    if (!message->matched || message->received < span.begin || message->received > span.end)
        return true;
    return consider(gathering, (struct link){*message, false});
}

static int compare_links(const void *left, const void *right) {
    const struct link *a = left;
    const struct link *b = right;
    if (a->is_send != b->is_send)
        return COMPARE(a->is_send, b->is_send);
    int order = a->is_send ? COMPARE(b->message.received, a->message.received)
                           : COMPARE(b->message.sent, a->message.sent);
    return order ? order
                 : COMPARE(map_pair(a->message.sender, a->message.receiver),
                           map_pair(b->message.sender, b->message.receiver));
}

struct tracer_overhead_sums {
    struct range span;
    ticks times[TRACER_OVERHEAD_KINDS];
    size_t count;
};

static bool add_tracer_overhead(void *context, enum tracer_overhead_kind kind, struct range span) {
    struct tracer_overhead_sums *sums = context;
    sums->times[kind] += range_overlap(span, sums->span);
    return ++sums->count < MOST_CANDIDATES;
}

static void add_tracer_overheads(struct query *query, const struct call *call,
                                 relation_list *relations) {
    static const char *const causes[TRACER_OVERHEAD_KINDS] = {"flushing its buffer",
                                                              "with measurement off"};
    struct tracer_overhead_sums sums = {.span = call->span};
    bool is_all = tracer_overheads_overlapping(query->index, call->lane, call->span,
                                               add_tracer_overhead, &sums);
    for (size_t kind = 0; kind < TRACER_OVERHEAD_KINDS; kind++) {
        struct relation relation = {.label = "tracer", .lane = NONE};
        snprintf(relation.text, sizeof relation.text, "%s%.20s of this call %s",
                 is_all ? "" : "over ",
                 format_duration(seconds_of(query->index->definitions, sums.times[kind])).text,
                 causes[kind]);
        if (sums.times[kind] > 0)
            array_push(relations, relation);
    }
}

void partners_find(struct query *query, const struct call *call, bool with_members,
                   struct partners *partners) {
    const struct index *index = query->index;
    *partners = (struct partners){0};
    partners->is_collective = collective_of_call(query, call, &partners->collective);
    if (partners->is_collective && with_members)
        collective_find_members(query, call, &partners->collective);

    struct gathering gathering = {query, call, partners, 0};
    struct range span = {call->span.begin, call->span.end + 1};
    for (uint32_t lane = 0; lane < index->definitions->lanes.count && !partners->more_links; lane++)
        messages_in_flight(index_messages(index, lane), span, call->lane, call->lane,
                           consider_receive, &gathering);
    struct message_reader reader = message_reader_at(index_messages(index, call->lane), span.begin);
    for (struct message message;
         !partners->more_links && message_read(&reader, &message) && message.sent < span.end;)
        consider(&gathering, (struct link){message, true});
    array_sort(&partners->links, compare_links);
    link_relations(query, call, &partners->relations);
    collective_relations(query, call, &partners->relations);
    thread_relations(query, call, &partners->relations);
    add_tracer_overheads(query, call, &partners->relations);
}

void partners_free(struct partners *partners) {
    array_free(&partners->links);
    array_free(&partners->relations);
    array_free(&partners->collective.members);
}

const struct call *last_to_enter(const struct partners *partners) {
    const struct call *last = NULL;
    array_each(member, &partners->collective.members)
        if (!last || member->span.begin > last->span.begin)
            last = member;
    return last;
}

const struct relation *relation_to_follow(const struct partners *partners) {
    array_each(relation, &partners->relations)
        if (relation->lane != NONE)
            return relation;
    return NULL;
}
