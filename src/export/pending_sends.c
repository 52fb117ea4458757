#include "export/pending_sends.h"

#include "otf2/write/brackets.h"

struct pending_send {
    struct mark mark;
    struct record record;
    uint64_t request;
    bool is_open;
};

uint32_t pending_sends_add(struct pending_sends *sends, const struct message_event *send,
                           const struct lane_event *record) {
    bool has_request = send->kind == EVENT_SEND_START;
    const uint64_t identity[] = {map_pair(send->lane, send->peer), has_request};
    uint64_t key = hash_bytes(identity, sizeof identity, 0);
    if (map_add(&sends->by_peer, key, sends->list.count))
        array_push(&sends->list, (struct pending_send){0});
    uint32_t place = map_index(&sends->by_peer, key);
    struct pending_send *latest = &sends->list.items[place];
    record_decode(&latest->record, record->batch, record->event);
    latest->mark = mark_of(record);
    latest->request = send->request;
    latest->is_open = has_request;
    return place;
}

void pending_sends_close(struct pending_sends *sends, uint32_t place, uint64_t request,
                         struct mark mark) {
    struct pending_send *send = &sends->list.items[place];
    bool has_just_started = send->mark.lane == mark.lane && send->mark.position == mark.position;
    if (send->request == request && !has_just_started)
        send->is_open = false;
}

void pending_sends_finish(struct pending_sends *sends, struct edits *edits) {
    array_each(send, &sends->list) {
        struct record record =
            send->is_open ? record_copy(&send->record) : record_blocking_send(&send->record);
        edits_repeat(edits, send->mark, record);
        record_free(&send->record);
    }
    array_free(&sends->list);
    map_free(&sends->by_peer);
}
