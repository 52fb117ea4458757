#include "export/message_editor.h"

#include "otf2/events/fields.h"
#include "otf2/write/brackets.h"

struct message_editor message_editor_new(const struct index *index,
                                         const struct selection *selection,
                                         struct channels *channels, struct edits *edits) {
    struct send_list *sends = memory_new(edits->lane_count, sizeof *sends);
    for (uint32_t i = 0; i < edits->lane_count; i++)
        sends[i] =
            send_list_at(index, edits->first_lane + i, edits->hangs ? 0 : selection->window.begin);
    return (struct message_editor){.definitions = index->definitions,
                                   .selection = selection,
                                   .channels = channels,
                                   .edits = edits,
                                   .sends = sends};
}

/* A send from before the window that was never received. A hang may wait for it, so the cut sends
 * it again at the window's begin. Of a lane's sends to one peer, only the last blocking and the
 * last non-blocking one are kept. */
struct pending_send {
    struct mark mark;
    struct record record;
    uint64_t request;
    bool is_open;
};

/* A send that stays in the cut is tracked by its lane, and a pending one by this plus its place. */
#define FIRST_PENDING ((uint64_t)1 << 32)

static uint64_t add_pending(struct message_editor *editor, const struct message_event *send) {
    bool has_request = send->kind == EVENT_SEND_START;
    const uint64_t identity[] = {map_pair(send->lane, send->peer), has_request};
    uint64_t key = hash_bytes(identity, sizeof identity, 0);
    struct pending_send *latest = keyed_at(&editor->pending, key, (struct pending_send){0});
    record_decode(&latest->record, editor->record->batch, editor->record->event);
    *latest =
        (struct pending_send){mark_of(editor->record), latest->record, send->request, has_request};
    return FIRST_PENDING + editor->pending.place;
}

static uint64_t start_send(struct message_editor *editor, const struct message_event *send) {
    struct edits *edits = editor->edits;
    struct mark mark = mark_of(editor->record);
    bool is_early = mark.time < edits->window.begin;
    if (mark.time >= edits->window.end || (is_early && !edits->hangs))
        return UNTRACKED;
    struct message message;
    bool is_listed = send_list_take(&editor->sends[mark.lane - edits->first_lane], send, &message);
    if (is_early)
        return is_listed && !message.matched ? add_pending(editor, send) : UNTRACKED;
    bool stays = is_listed
                     ? !message.matched ||
                           selection_holds_message(editor->definitions, editor->selection, &message)
                     : send->peer == NONE && !channels_are_filtered(editor->channels);
    if (!stays)
        edits_drop(edits, mark);
    return stays ? mark.lane : UNTRACKED;
}

static void end_send(struct message_editor *editor, uint64_t number, enum outcome outcome,
                     const struct message_event *event) {
    struct edits *edits = editor->edits;
    if (event->kind == EVENT_SEND)
        return;
    if (number < FIRST_PENDING) {
        bool lacks_end = outcome == OUTCOME_CANCELLED || event->time >= edits->window.end;
        if (lacks_end && edits_outlive_window(edits))
            array_push(&edits_of(edits, (uint32_t)number)->at_end,
                       (struct addition){edits->innermost++, record_send_complete(event->request)});
    } else if (outcome != OUTCOME_NEVER_ENDED) {
        struct pending_send *send = &editor->pending.items[number - FIRST_PENDING];
        struct mark mark = mark_of(editor->record);
        bool has_just_started =
            send->mark.lane == mark.lane && send->mark.position == mark.position;
        send->is_open &= send->request != event->request || has_just_started;
        if (outcome == OUTCOME_COMPLETED)
            edits_drop(edits, mark);
    }
}

/* libotf2 3.0 cannot write probes, so a probed receive becomes a non-blocking one, under an id that
 * real requests are unlikely to have. */
static uint64_t request_for_handle(uint64_t handle) {
    return handle ^ UINT64_C(0xa5a5) << 48;
}

static bool receive_stays(void *context, struct posting *receive) {
    struct message_editor *editor = context;
    struct edits *edits = editor->edits;
    if (!channels_take_receive(editor->channels, &receive->envelope, receive->last.time))
        return false;
    uint64_t request = receive->envelope.request;
    if (receive->first.time < edits->window.begin) {
        /* All go on one lane, since nothing else keeps records of one instant in order. */
        array_push(&edits->lanes[0].at_begin,
                   (struct addition){edits->innermost++, record_receive_request(request)});
    } else if (receive->probed.name) {
        edits_replace(edits, receive->first,
                      (struct replacement){.record = record_receive_request(request)});
    }
    if (receive->probed.name) {
        edits_replace(edits, receive->last,
                      (struct replacement){receive->probed, receive->envelope});
        receive->probed = (struct record){0};
    }
    return true;
}

static uint64_t start_operation(void *context, enum tracked_kind kind,
                                const struct message_event *event) {
    struct message_editor *editor = context;
    const struct lane_event *record = editor->record;
    if (event->kind == EVENT_SEND || event->kind == EVENT_SEND_START)
        return start_send(editor, event);
    if (event->kind == EVENT_RECEIVE_POST)
        return postings_open(&editor->receives, record, editor->edits);
    if (kind == TRACKED_RECEIVE || event->kind == EVENT_PROBE)
        return postings_start(&editor->receives, mark_of(record));
    edits_drop(editor->edits, mark_of(record));
    return UNTRACKED;
}

static void address(void *context, struct tracked operation, const struct message_event *event) {
    struct message_editor *editor = context;
    if (operation.kind == TRACKED_SEND)
        return;
    struct posting *receive = postings_at(&editor->receives, operation.number);
    receive->envelope = *event;
    if (operation.kind == TRACKED_PROBED) {
        receive->envelope.request = request_for_handle(event->handle);
        record_decode(&receive->probed, editor->record->batch, editor->record->event);
    }
}

static void end_operation(void *context, struct tracked operation, enum outcome outcome,
                          const struct message_event *event) {
    struct message_editor *editor = context;
    if (operation.kind == TRACKED_SEND) {
        end_send(editor, operation.number, outcome, event);
        return;
    }
    struct posting *receive = postings_at(&editor->receives, operation.number);
    postings_end(&editor->receives, operation.number, outcome, editor->record);
    if (receive->probed.name && outcome != OUTCOME_CANCELLED) {
        /* As in the index, a probed message that is never received is received by its probe. */
        struct record probe = receive->probed;
        receive->envelope.bytes = outcome == OUTCOME_COMPLETED ? event->bytes : 0;
        receive->probed =
            record_probed_receive(&probe, receive->envelope.bytes, receive->envelope.request);
        receive->outcome = OUTCOME_COMPLETED;
        record_free(&probe);
    }
}

static const struct request_handlers handlers = {
    .start = start_operation, .envelope = address, .end = end_operation};

bool message_editor_add(struct message_editor *editor, const struct lane_event *record) {
    if (!(kind_bit(record->event->kind) & POINT_TO_POINT_KINDS))
        return false;
    struct message_event event = {0};
    bool is_sound = read_messages(record->batch, record->event, 1, &event) == 1;
    editor->record = record;
    if (is_sound)
        request_tracker_add(&editor->tracker, &event, &handlers, editor);
    if (!is_sound || event.kind == EVENT_CANCEL)
        edits_drop(editor->edits, mark_of(record));
    postings_release(&editor->receives, false, editor->edits, receive_stays, editor);
    return true;
}

bool message_editor_add_test(struct message_editor *editor, uint64_t request, struct mark mark) {
    struct tracked tested = request_tracker_find(&editor->tracker, request);
    if (tested.number == UNTRACKED || tested.kind == TRACKED_SEND)
        return tested.number < FIRST_PENDING;
    struct posting *receive = postings_at(&editor->receives, tested.number);
    array_push(&receive->tests, mark);
    return !receive->probed.name;
}

void message_editor_finish(struct message_editor *editor) {
    struct edits *edits = editor->edits;
    request_tracker_end_all(&editor->tracker, &handlers, editor);
    postings_release(&editor->receives, true, edits, receive_stays, editor);
    array_each(send, &editor->pending) {
        struct record record =
            send->is_open ? record_copy(&send->record) : record_blocking_send(&send->record);
        edits_repeat(edits, send->mark, record);
        record_free(&send->record);
    }
    keyed_free(&editor->pending);
    request_tracker_free(&editor->tracker);
    free(editor->sends);
}
