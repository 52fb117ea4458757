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

static void add_send(struct message_editor *editor, const struct message_event *send,
                     const struct scanned *record) {
    struct edits *edits = editor->edits;
    struct mark mark = record->mark;
    bool is_early = mark.time < edits->window.begin;
    if (mark.time >= edits->window.end || (is_early && !edits->hangs))
        return;
    if (send->kind == EVENT_SEND_START)
        pending_sends_close(&editor->pending, send->request);
    struct message message;
    bool is_listed = send_list_take(&editor->sends[mark.lane - edits->first_lane], send, &message);
    if (is_early) {
        if (is_listed && !message.matched)
            pending_sends_add(&editor->pending, send, record);
        return;
    }
    bool stays = is_listed
                     ? !message.matched ||
                           selection_holds_message(editor->definitions, editor->selection, &message)
                     : send->peer == NONE && !channels_are_filtered(editor->channels);
    if (!stays)
        edits_drop(edits, mark);
    else if (send->kind == EVENT_SEND_START)
        map_put(&editor->open_sends, send->request, mark.lane);
}

static void complete_send(struct message_editor *editor, uint64_t request, struct mark mark) {
    pending_sends_close(&editor->pending, request);
    if (range_holds(editor->edits->window, mark.time) &&
        map_remove(&editor->open_sends, request) == MAP_ABSENT)
        edits_drop(editor->edits, mark);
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

static void remember(struct message_editor *editor, struct map *by_id, uint64_t id,
                     uint64_t number) {
    if (number != MAP_ABSENT)
        postings_lose(&editor->receives, map_put(by_id, id, number));
}

static void add_receive(struct message_editor *editor, const struct message_event *event,
                        struct mark mark) {
    uint64_t number = event->kind == EVENT_RECEIVE
                          ? MAP_ABSENT
                          : map_remove(&editor->receive_by_request, event->request);
    if (number == MAP_ABSENT)
        number = postings_start(&editor->receives, mark);
    struct posting *receive = postings_at(&editor->receives, number);
    receive->envelope = *event;
    receive->last = mark;
    receive->state = POSTING_COMPLETE;
}

static void add_probe(struct message_editor *editor, const struct message_event *event,
                      const struct scanned *record) {
    if (event->handle == NO_HANDLE)
        return;
    uint64_t number = postings_start(&editor->receives, record->mark);
    struct posting *receive = postings_at(&editor->receives, number);
    receive->envelope = *event;
    receive->envelope.request = request_for_handle(event->handle);
    record_decode(&receive->probed, record->batch, record->event);
    remember(editor, &editor->receive_by_handle, event->handle, number);
}

static void complete_probed(struct message_editor *editor, uint64_t number,
                            const struct scanned *record) {
    if (number == MAP_ABSENT || !postings_at(&editor->receives, number)->probed.name) {
        postings_lose(&editor->receives, number);
        edits_drop(editor->edits, record->mark);
        return;
    }
    struct posting *receive = postings_at(&editor->receives, number);
    struct record probe = receive->probed;
    struct record completion = {0};
    record_decode(&completion, record->batch, record->event);
    receive->probed = record_probed_receive(&probe, &completion, receive->envelope.request);
    receive->last = record->mark;
    receive->state = POSTING_COMPLETE;
    record_free(&probe);
    record_free(&completion);
}

static void cancel_receive(struct message_editor *editor, uint64_t number) {
    if (number != MAP_ABSENT)
        postings_at(&editor->receives, number)->state = POSTING_CANCELLED;
}

static void add_event(struct message_editor *editor, const struct message_event *event,
                      const struct scanned *record) {
    struct map *by_request = &editor->receive_by_request;
    struct map *by_handle = &editor->receive_by_handle;
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_SEND_START:
        add_send(editor, event, record);
        break;
    case EVENT_SEND_COMPLETE:
        complete_send(editor, event->request, record->mark);
        break;
    case EVENT_RECEIVE:
    case EVENT_RECEIVE_COMPLETE:
        add_receive(editor, event, record->mark);
        break;
    case EVENT_RECEIVE_POST:
        remember(editor, by_request, event->request,
                 postings_open(&editor->receives, record, editor->edits));
        break;
    case EVENT_CANCEL:
        cancel_receive(editor, map_remove(by_request, event->request));
        edits_drop(editor->edits, record->mark);
        break;
    case EVENT_PROBE:
        add_probe(editor, event, record);
        break;
    case EVENT_PROBED_RECEIVE:
        complete_probed(editor, map_remove(by_handle, event->handle), record);
        break;
    case EVENT_PROBED_POST:
        remember(editor, by_request, event->request, map_remove(by_handle, event->handle));
        break;
    default:
        complete_probed(editor, map_remove(by_request, event->request), record);
    }
}

bool message_editor_add(struct message_editor *editor, const struct scanned *record) {
    if (!event_is_message(record->event->kind) && record->event->kind != EVENT_SEND_COMPLETE)
        return false;
    struct message_event event = {0};
    if (read_messages(record->batch, record->event, 1, &event) == 1)
        add_event(editor, &event, record);
    else
        edits_drop(editor->edits, record->mark);
    postings_release(&editor->receives, false, editor->edits, receive_stays, editor);
    return true;
}

bool message_editor_add_test(struct message_editor *editor, uint64_t request, struct mark mark) {
    uint64_t number = map_get(&editor->receive_by_request, request);
    if (number == MAP_ABSENT)
        return map_get(&editor->open_sends, request) != MAP_ABSENT;
    struct posting *receive = postings_at(&editor->receives, number);
    array_push(&receive->tests, mark);
    return !receive->probed.name;
}

bool message_editor_waits(const struct message_editor *editor) {
    return postings_wait_before(&editor->receives, editor->edits->window.end);
}

void message_editor_finish(struct message_editor *editor) {
    struct edits *edits = editor->edits;
    postings_release(&editor->receives, true, edits, receive_stays, editor);
    pending_sends_finish(&editor->pending, edits);
    for (size_t i = 0; edits_outlive_window(edits) && i < editor->open_sends.capacity; i++) {
        const struct map_slot *slot = &editor->open_sends.slots[i];
        if (slot->value_plus_one)
            array_push(&edits_of(edits, (uint32_t)(slot->value_plus_one - 1))->at_end,
                       (struct addition){edits->innermost++, record_send_complete(slot->key)});
    }
    map_free(&editor->open_sends);
    map_free(&editor->receive_by_request);
    map_free(&editor->receive_by_handle);
    free(editor->sends);
}
