/* Calls are begin and end events, with the ends of flows between them in the order of the records.
 * Viewers keep that order within an instant, so it settles nesting and what a flow binds to. */
#include "export/perfetto/perfetto.h"

#include "export/message_editor.h"
#include "export/perfetto/slices.h"
#include "otf2/events/fields.h"
#include "report/lanes.h"

enum { WORTH_FORGETTING = 256 };

struct arrival {
    uint64_t hash;
    ticks time;
    uint64_t count;
};

/* The arrivals that one side of a rank's messages has seen, by hash. */
struct flow_ids {
    KEYED(struct arrival) arrivals;
    size_t kept_last_time;
};

struct exporter {
    const struct definitions *definitions;
    const struct selection *selection;
    ticks trace_end;
    struct trace_events events;
    struct channels *channels;
    struct slices slices;

    struct edits edits; /* Of the rank being written. */
    struct flow_ids sent;
    struct flow_ids received;
    uint32_t last_sending_lane;

    uint32_t lane;
    struct send_list sends;
};

/* A flow must start before it ends, by time and then by its place in the file. */
static bool flows_forward(const struct message *message) {
    return message->received != message->sent ? message->received > message->sent
                                              : message->receiver > message->sender;
}

struct flow_end {
    char phase; /* 0 for a message without a flow. */
    ticks time;
    uint64_t id;
    bool backward; /* It is drawn from the receive to the send. */
    struct slice_message message;
};

static void forget_before(struct flow_ids *ids, ticks horizon) {
    struct flow_ids kept = {0};
    array_each(arrival, &ids->arrivals)
        if (arrival->time >= horizon)
            (void)keyed_at(&kept.arrivals, arrival->hash, *arrival);
    kept.kept_last_time = kept.arrivals.count;
    keyed_free(&ids->arrivals);
    *ids = kept;
}

/* An id that a message's sender and its receiver can each work out alone: a hash of its channel, of
 * where and when it arrived, and of how many arrived like that before. No later call may have an
 * arrival before `horizon`. */
static uint64_t flow_id(struct flow_ids *ids, ticks time, uint32_t lane, uint32_t sending_rank,
                        const struct slice_message *message, ticks horizon) {
    if (ids->arrivals.count > 2 * ids->kept_last_time + WORTH_FORGETTING)
        forget_before(ids, horizon);
    const uint64_t words[] = {time, map_pair(lane, sending_rank),
                              map_pair(message->communicator, message->tag)};
    uint64_t hash = hash_bytes(words, sizeof words, 0);
    uint64_t before = keyed_at(&ids->arrivals, hash, (struct arrival){hash, time, 0})->count++;
    /* Some readers take ids as signed. */
    return hash_bytes(&before, sizeof before, hash) & INT64_MAX;
}

static const char *flow_members(const struct flow_end *end) {
    return end->backward ? ",\"name\":\"received before sent\",\"cat\":\"message\""
                         : ",\"name\":\"message\",\"cat\":\"message\"";
}

static void write_flow_end(struct exporter *exporter, const track *where,
                           const struct flow_end *end) {
    if (!end->phase)
        return;
    struct trace_events *events = &exporter->events;
    char id[] = ",\"id\":\"0x0000000000000000\"";
    char *digit = id + sizeof id - sizeof "\"";
    for (uint64_t rest = end->id; rest > 0; rest /= 16)
        *--digit = "0123456789abcdef"[rest % 16];
    event_start(events, end->phase, where, end->time);
    event_add(events, id);
    event_add(events, flow_members(end));
    if (end->phase == 'f')
        event_add(events, ",\"bp\":\"e\"");
    else
        slices_describe(&exporter->slices, &end->message, 1);
    event_add(events, "}");
}

/* A flow can only bind to a slice, so this gives it one of no length. */
static void write_in_own_slice(struct exporter *exporter, const track *where,
                               const struct flow_end *end, bool is_described) {
    struct trace_events *events = &exporter->events;
    event_start(events, 'B', where, end->time);
    event_add(events, flow_members(end));
    if (is_described)
        slices_describe(&exporter->slices, &end->message, 1);
    event_add(events, "}");
    write_flow_end(exporter, where, end);
    event_start(events, 'E', where, end->time);
    event_add(events, "}");
}

static void write_own_end(struct exporter *exporter, const struct flow_end *end) {
    const track *where = slices_hold_message(&exporter->slices, &end->message);
    if (where)
        write_flow_end(exporter, where, end);
    else
        write_in_own_slice(exporter, slices_track(&exporter->slices), end, true);
}

/* The receiver leaves out a flow that does not run forward, so the sender writes both ends. What is
 * open on the other lane is not known here, so that end needs a slice of its own. */
static void write_both_ends(struct exporter *exporter, const struct change *change,
                            const struct message *message, struct flow_end own) {
    const uint64_t place[] = {exporter->lane, change->position};
    own.id = hash_bytes(place, sizeof place, 0) & INT64_MAX;
    own.backward = message->received < message->sent;
    own.phase = own.backward ? 'f' : 's';
    struct flow_end other = own;
    other.phase = own.backward ? 's' : 'f';
    other.time = message->received;
    track receiver = track_of_lane(exporter->definitions, message->receiver);
    write_own_end(exporter, &own);
    write_in_own_slice(exporter, &receiver, &other, false);
}

static void write_send(struct exporter *exporter, const struct change *change) {
    const struct definitions *definitions = exporter->definitions;
    struct message_event send;
    struct message message;
    if (!read_message(change->batch, change->event, &send) ||
        !send_list_take(&exporter->sends, &send, &message))
        return;
    struct flow_end end = {.time = message.sent,
                           .message = {true, rank_of(definitions, message.receiver),
                                       message.communicator, message.tag, message.bytes}};
    bool has_flow = selection_holds_message(definitions, exporter->selection, &message);
    if (has_flow && !flows_forward(&message)) {
        write_both_ends(exporter, change, &message, end);
        return;
    }
    if (has_flow) {
        ticks horizon = exporter->lane == exporter->last_sending_lane ? message.sent : 0;
        end.phase = 's';
        end.id = flow_id(&exporter->sent, message.received, message.receiver, exporter->edits.rank,
                         &end.message, horizon);
    }
    write_own_end(exporter, &end);
}

static void write_receive(struct exporter *exporter, const struct change *change) {
    const struct lane_edits *edits = edits_of(&exporter->edits, exporter->lane);
    const struct replacement *probed = edits_replacement(edits, change->position);
    bool has_flow = !edits_dropped(edits, change->position);
    struct message_event receive;
    /* Without a flow, nothing says whether the message passes the filter. */
    if ((!has_flow && channels_are_filtered(exporter->channels)) ||
        (!probed && change->event->kind > EVENT_RECEIVE_COMPLETE) ||
        !read_message(change->batch, change->event, &receive))
        return;
    const struct message_event *envelope = probed ? &probed->envelope : &receive;
    /* A probe ends a flow only if nothing else receives its message. */
    if (envelope->peer == NONE || (probed && envelope->kind != EVENT_PROBE))
        return;
    uint32_t sender = rank_of(exporter->definitions, envelope->peer);
    struct flow_end end = {
        .time = change->time,
        .message = {false, sender, envelope->communicator, envelope->tag, envelope->bytes}};
    if (has_flow) {
        end.phase = 'f';
        end.id = flow_id(&exporter->received, change->time, exporter->lane, sender, &end.message,
                         change->time);
    }
    write_own_end(exporter, &end);
}

static bool write_change(void *context, const struct change *change) {
    struct exporter *exporter = context;
    slices_follow(&exporter->slices, change);
    enum event_kind kind = change->event ? change->event->kind : EVENT_OTHER;
    if (kind == EVENT_SEND || kind == EVENT_SEND_START)
        write_send(exporter, change);
    else if (kind == EVENT_RECEIVE || kind == EVENT_RECEIVE_COMPLETE || kind == EVENT_PROBE ||
             kind == EVENT_PROBED_RECEIVE || kind == EVENT_PROBED_COMPLETE)
        write_receive(exporter, change);
    return !exporter->events.write_error;
}

static void write_loss(struct exporter *exporter, struct index *index) {
    struct range window = exporter->selection->window;
    ticks begin =
        LARGER(lanes_known_until(index_unfiltered(index), exporter->lane, 1), window.begin);
    ticks end = SMALLER(window.end, exporter->trace_end);
    if (begin >= end)
        return;
    const track *where = slices_track(&exporter->slices);
    event_start(&exporter->events, 'B', where, begin);
    event_add(&exporter->events, ",\"name\":\"data missing\",\"cat\":\"damage\"}");
    event_start(&exporter->events, 'E', where, end);
    event_add(&exporter->events, "}");
}

static void write_lane(struct exporter *exporter, struct query *query, uint32_t lane) {
    struct range window = exporter->selection->window;
    exporter->lane = lane;
    exporter->sends = send_list_at(query->index, lane, window.begin);
    if (exporter->definitions->lanes.items[lane].kind != LANE_METRIC) {
        slices_start_lane(&exporter->slices, lane);
        lane_walk(query, lane, window, false, write_change, exporter);
        write_loss(exporter, query->index);
    }
    write_counter_tracks(&exporter->events, query, lane, window);
    forget_before(&exporter->received, NO_TIME);
}

static void write_rank(struct exporter *exporter, struct query *query, uint32_t rank) {
    const struct rank *process = &exporter->definitions->ranks.items[rank];
    if (process->lane_count == 0)
        return;
    char *name = string_format("rank %u", rank);
    track first = track_of_lane(exporter->definitions, process->first_lane);
    events_name(&exporter->events, "process", &first, name, rank);
    free(name);

    exporter->edits = edits_new(query->index, rank, exporter->selection->window);
    struct message_editor editor =
        message_editor_new(query->index, exporter->selection, exporter->channels, &exporter->edits);
    struct event_iterator events = events_of_rank(query->index, rank, EDITED_KINDS, NULL);
    events_each(record, &events) {
        message_editor_add(&editor, record);
        if (record->event->time >= exporter->selection->window.end &&
            !postings_wait_before(&editor.receives, exporter->selection->window.end))
            break;
    }
    events_close(&events);
    message_editor_finish(&editor);

    rank_each_lane(lane, process)
        if (index_messages(query->index, lane)->count > 0)
            exporter->last_sending_lane = lane;
    rank_each_lane(lane, process)
        if (!exporter->events.write_error)
            write_lane(exporter, query, lane);
    forget_before(&exporter->sent, NO_TIME);
    edits_free(&exporter->edits);
}

bool export_perfetto(const struct trace *trace, const struct selection *selection, FILE *out,
                     struct error *error) {
    const struct definitions *definitions = trace->definitions;
    struct exporter exporter = {
        .definitions = definitions,
        .selection = selection,
        .trace_end = trace_range(trace).end,
        .events = events_begin(trace, out),
        .channels = channels_new(trace, selection, flows_forward, NULL),
    };
    exporter.slices = slices_new(definitions, &exporter.events);
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t rank = 0; rank < definitions->ranks.count && !exporter.events.write_error; rank++)
        if (rank_set_holds(&selection->ranks, rank))
            write_rank(&exporter, query, rank);
    query_close(query);
    events_finish(&exporter.events);

    channels_free(exporter.channels);
    slices_free(&exporter.slices);
    if (exporter.events.write_error)
        return fail(error, "cannot write: %s", strerror(exporter.events.write_error));
    return trace_check(trace, error);
}
