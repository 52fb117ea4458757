/* A call's launches, copies and one-sided transfers, as relations. Declared in partners.h. */
#include "app/panes/partners.h"

#include "app/state.h"
#include "base/buffer.h"
#include "base/text/units.h"
#include "index/mpi/links.h"
#include "index/mpi/message_queries.h"
#include "report/lanes.h"

#include <stdio.h>

/* An outer call spans any number of its callees' links; only so many are looked at. */
enum { MOST_CANDIDATES = 256 };

struct gathering {
    struct query *query;
    const struct call *call;
    relation_list *relations;
    size_t candidates;
};

static uint32_t region_of_call(const struct query *query, const struct call *call) {
    return paths_get(query->index->paths, call->path)->region;
}

/* Finds the enter of a region's call that begins at `time`, or NO_POSITION. It tries each depth,
 * since calls may overlap on a stream, or begin on one tick. */
static position enter_of(struct query *query, uint32_t lane, ticks time, uint32_t region) {
    struct call call;
    for (uint32_t depth = 1; call_at(query, lane, time, depth, &call); depth++)
        if (call.span.begin == time && region_of_call(query, &call) == region)
            return call.enter;
    return NO_POSITION;
}

static bool is_innermost_at(const struct gathering *gathering, ticks time) {
    const struct call *call = gathering->call;
    struct call owner;
    return call_at(gathering->query, call->lane, time, INNERMOST, &owner) &&
           is_same_call(&owner, call);
}

/* Whether the link begins or ends in this very call. */
static bool belongs_to_call(const struct gathering *gathering, const struct message *link) {
    const struct call *call = gathering->call;
    bool on_gpu = gathering->query->index->definitions->lanes.items[call->lane].kind == LANE_GPU;
    bool is_region = link->communicator == region_of_call(gathering->query, call);
    if (link->tag == LINK_LAUNCH)
        return on_gpu ? link->received == call->span.begin && is_region
                      : link->sent == call->span.begin;
    return on_gpu ? link->sent == call->span.begin && is_region
                  : is_innermost_at(gathering, link->sent);
}

static void describe_launch(const struct gathering *gathering, const struct message *link,
                            struct relation *relation) {
    const struct definitions *definitions = gathering->query->index->definitions;
    struct short_text latency =
        format_duration(seconds_of(definitions, link->received - link->sent));
    if (link->sender == gathering->call->lane) {
        snprintf(relation->text, sizeof relation->text, "latency %.20s, of %.60s", latency.text,
                 definitions->regions.items[link->communicator].short_name);
        relation->time = link->received;
        relation->step =
            enter_of(gathering->query, link->receiver, link->received, link->communicator);
    } else {
        snprintf(relation->text, sizeof relation->text, "latency %s", latency.text);
        relation->own_time = link->received;
        relation->time = link->sent;
    }
}

static void describe_transfer(const struct gathering *gathering, const struct message *link,
                              struct relation *relation) {
    const struct definitions *definitions = gathering->query->index->definitions;
    double seconds = seconds_of(definitions, link->received - link->sent);
    buffer text = {0};
    buffer_add(&text, format_bytes((double)link->bytes).text);
    if (!link->matched)
        buffer_add(&text, ", never completed");
    else if (seconds > 0)
        buffer_format(&text, " in %s, %s/s", format_duration(seconds).text,
                      format_bytes((double)link->bytes / seconds).text);
    snprintf(relation->text, sizeof relation->text, "%s", buffer_text(&text));
    array_free(&text);
    relation->leads_here = link_flows_back(link) == (link->sender == gathering->call->lane);
    *(relation->leads_here ? &relation->own_time : &relation->time) = link->received;
    if (definitions->lanes.items[relation->lane].kind == LANE_GPU)
        relation->step = enter_of(gathering->query, relation->lane, link->sent, link->communicator);
}

static bool consider(void *context, const struct message *link) {
    struct gathering *gathering = context;
    uint32_t own = gathering->call->lane;
    if (belongs_to_call(gathering, link)) {
        struct relation relation = {.label = link_kind_names[link->tag],
                                    .own_time = link->sent,
                                    .lane = link->sender == own ? link->receiver : link->sender,
                                    .time = link->sent,
                                    .step = NO_POSITION};
        (link->tag == LINK_LAUNCH ? describe_launch : describe_transfer)(gathering, link,
                                                                         &relation);
        relation.lane = relation.lane == own ? NONE : relation.lane;
        array_push(gathering->relations, relation);
    }
    return ++gathering->candidates < MOST_CANDIDATES;
}

static void add_own(struct gathering *gathering, enum link_class which) {
    const struct call *call = gathering->call;
    struct message_reader reader = message_reader_at(
        index_links(gathering->query->index, call->lane, which), call->span.begin);
    for (struct message link; message_read(&reader, &link) && link.sent <= call->span.end;)
        if (!consider(gathering, &link))
            break;
}

/* A kernel may wait behind thousands of others, whose launches pass by its begin. */
static bool consider_launch_of_kernel(void *context, const struct message *link) {
    const struct gathering *gathering = context;
    return link->received != gathering->call->span.begin || consider(context, link);
}

void link_relations(struct query *query, const struct call *call, relation_list *relations) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = process_of(definitions, call->lane);
    struct gathering gathering = {query, call, relations, 0};
    for (enum link_class which = 0; which < LINK_CLASSES; which++)
        add_own(&gathering, which);
    for (uint32_t lane = process->first_lane; lane < process->first_lane + process->lane_count;
         lane++) {
        if (lane == call->lane)
            continue;
        messages_in_flight(index_links(query->index, lane, LINKS_LAUNCH),
                           (struct range){call->span.begin, call->span.begin + 1}, call->lane,
                           call->lane, consider_launch_of_kernel, &gathering);
        messages_in_flight(index_links(query->index, lane, LINKS_COPY),
                           (struct range){call->span.begin, call->span.end + 1}, call->lane,
                           call->lane, consider, &gathering);
    }
}
