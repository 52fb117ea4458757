#include "app/panes/call_facts.h"

#include "index/mpi/io.h"
#include "index/query/sites.h"
#include "otf2/events/describe.h"

#include <string.h>

enum { MOST_IO_CANDIDATES = 256 };

void describe_link(const struct app *app, const struct link *link, bool in_full, buffer *text) {
    const struct definitions *definitions = app_definitions(app);
    const struct message *message = &link->message;
    buffer_format(text, "%s rank %u, %s", link->is_send ? "to" : "from",
                  rank_of(definitions, link->is_send ? message->receiver : message->sender),
                  format_bytes((double)message->bytes).text);
    if (!in_full)
        return;
    buffer_format(text, ", tag %u, %s, ", message->tag,
                  definitions->communicators.items[message->communicator].name);
    if (!message->matched) {
        buffer_add(text, "no receive record");
    } else if (message->received < message->sent) {
        buffer_format(text, "received %s before it was sent",
                      length_of(app, message->sent - message->received).text);
    } else {
        ticks flight = message->received - message->sent;
        buffer_add(text, length_of(app, flight).text);
        if (flight > 0)
            buffer_format(
                text, ", %s/s",
                format_bytes((double)message->bytes / seconds_of(definitions, flight)).text);
    }
}

void describe_collective(const struct inspection *inspection, buffer *text) {
    const struct definitions *definitions = app_definitions(inspection->app);
    const struct collective_event *fields = &inspection->partners.collective.fields;
    buffer_format(text, "%s on %s", fields->operation,
                  definitions->communicators.items[fields->communicator].name);
    if (fields->root != NONE)
        buffer_format(text, ", root %u", rank_of(definitions, fields->root));
    if (inspection->app->inspecting)
        buffer_format(text, ", sent %s, received %s", format_bytes((double)fields->bytes_sent).text,
                      format_bytes((double)fields->bytes_received).text);
}

void describe_members(const struct inspection *inspection, buffer *text) {
    const struct collective *collective = &inspection->partners.collective;
    const struct call *last = last_to_enter(&inspection->partners);
    if (collective->members.count < collective->size)
        buffer_format(text, "%zu found of ", collective->members.count);
    buffer_add(text, format_counted(collective->size, "rank").text);
    if (last && last->lane == inspection->call.lane)
        buffer_add(text, "; this one entered last");
    else if (last)
        buffer_format(
            text, "; rank %u entered last, %s after this one",
            rank_of(app_definitions(inspection->app), last->lane),
            length_of(inspection->app, last->span.begin - inspection->call.span.begin).text);
}

static const struct event *event_at(const struct inspection *inspection, position step,
                                    const struct batch **batch) {
    *batch =
        &query_decode(inspection->query, inspection->call.lane, step / POSITIONS_PER_LEAF)->batch;
    return step % POSITIONS_PER_LEAF < (*batch)->count
               ? &(*batch)->events[step % POSITIONS_PER_LEAF]
               : NULL;
}

const char *how_it_ends(const struct inspection *inspection) {
    const position ends[] = {inspection->call.enter, inspection->call.leave};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct batch *batch = NULL;
        const struct event *event = event_at(inspection, ends[i], &batch);
        if (event && (i == 0 ? event_switches_task(event->kind) : event->kind == EVENT_TASK_SWITCH))
            return " (one fragment)";
    }
    return inspection->call.unfinished ? " (unfinished)" : "";
}

struct io_search {
    const struct inspection *inspection;
    const struct io_operation *longest;
    size_t count;
    size_t candidates;
};

static bool consider_io(void *context, const struct io_operation *operation) {
    struct io_search *search = context;
    const struct call *call = &search->inspection->call;
    struct call owner;
    if (call_at(search->inspection->query, call->lane, operation->span.begin, INNERMOST, &owner) &&
        is_same_call(&owner, call)) {
        search->count++;
        if (!search->longest || range_length(operation->span) > range_length(search->longest->span))
            search->longest = operation;
    }
    return ++search->candidates < MOST_IO_CANDIDATES;
}

void describe_io(const struct inspection *inspection, buffer *text) {
    const struct definitions *definitions = app_definitions(inspection->app);
    struct io_search search = {.inspection = inspection};
    io_overlapping(inspection->query->index, inspection->call.lane, inspection->call.span,
                   consider_io, &search);
    const struct io_operation *operation = search.longest;
    if (!operation)
        return;
    const char *file = definitions->io_files.items[operation->file];
    buffer_format(text, "%s %s", io_kind_names[operation->kind],
                  inspection->app->inspecting ? file : basename(file));
    if (operation->bytes > 0)
        buffer_format(text, ", %s", format_bytes((double)operation->bytes).text);
    if (operation->bytes > 0 && range_length(operation->span) > 0)
        buffer_format(text, ", %s/s",
                      format_bytes((double)operation->bytes /
                                   seconds_of(definitions, range_length(operation->span)))
                          .text);
    if (search.count > 1)
        buffer_format(text, ", and %zu%s more", search.count - 1,
                      search.candidates < MOST_IO_CANDIDATES ? "" : " or");
}

static bool add_parameter(void *context, const struct decoded_leaf *decoded, size_t step) {
    bool ends = step >= decoded->batch.count || event_moves_stack(decoded->batch.events[step].kind);
    if (!ends)
        describe_parameter(&decoded->batch, &decoded->batch.events[step], context);
    return ends || ((buffer *)context)->count > PATTERN_SIZE;
}

/* Parameters follow the enter; attributes hang on the enter or the leave. */
void describe_values(const struct inspection *inspection, buffer *text) {
    const struct call *call = &inspection->call;
    query_search(inspection->query, call->lane, call->enter + 1, FORWARD,
                 &(struct search){.accept = add_parameter, .context = text});
    const position ends[] = {call->enter, call->leave};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct batch *batch = NULL;
        bool is_own = call_owns_event(inspection->query, call, ends[i]);
        const struct event *event = is_own ? event_at(inspection, ends[i], &batch) : NULL;
        if (event)
            describe_attributes(batch, event, text);
    }
}

void describe_relation(const struct inspection *inspection, const struct relation *relation,
                       buffer *text) {
    buffer_add(text, relation->text);
    if (relation->lane == NONE || relation->lane == inspection->call.lane)
        return;
    buffer_add(text, "; ");
    lane_name(app_definitions(inspection->app), relation->lane, text);
}
