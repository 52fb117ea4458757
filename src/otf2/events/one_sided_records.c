#include "otf2/events/one_sided_records.h"

#include "otf2/archive/contents.h"
#include "otf2/events/fields.h"
#include "otf2/events/layouts.h"

enum { RECORD_RMA_COMPLETE_BLOCKING = 49 };

static enum one_sided_role role_of(const struct batch *batch, const struct event *event) {
    uint8_t id = event_record_id(batch, event);
    if (event->kind == EVENT_TRANSFER_BEGIN)
        return id == RECORD_RMA_PUT ? ONE_SIDED_PUT : ONE_SIDED_GET;
    if (event->kind == EVENT_TRANSFER_END)
        return id == RECORD_RMA_COMPLETE_BLOCKING ? ONE_SIDED_BLOCKING_END : ONE_SIDED_END;
    return ONE_SIDED_ATOMIC;
}

/* An undefined size counts as nothing. */
static uint64_t read_size(struct bytes *payload) {
    uint64_t size = bytes_c64(payload);
    return size == UINT64_MAX ? 0 : size;
}

static void read_operation(struct bytes *payload, const struct translation *translation,
                           uint32_t window, struct one_sided_record *record) {
    const struct archive *archive = translation->archive;
    uint64_t communicator_id = map_get(&archive->catalog.window_communicators, window);
    record->communicator = map_index(&archive->communicator_by_id, communicator_id);
    uint32_t remote = bytes_c32(payload);
    record->null_target = is_null_peer(remote);
    record->target =
        communicator_peer(&archive->definitions, record->communicator, translation->lane, remote);
    if (record->role == ONE_SIDED_ATOMIC) {
        bytes_u8(payload);
        record->bytes = read_size(payload);
    }
    uint64_t more = read_size(payload);
    record->bytes += SMALLER(more, UINT64_MAX - record->bytes);
}

static bool read_fields(struct bytes payload, const struct batch *batch, const struct event *event,
                        struct one_sided_record *record) {
    *record = (struct one_sided_record){.role = role_of(batch, event)};
    uint32_t window = (uint32_t)translate_id(batch->translation, ID_WINDOW, bytes_c32(&payload));
    if (event->kind != EVENT_TRANSFER_END)
        read_operation(&payload, batch->translation, window, record);
    record->key = matching_key(window, bytes_c64(&payload));
    return !bytes_failed(&payload);
}

INLINE_CALLS bool read_one_sided(const struct batch *batch, const struct event *event,
                                 struct one_sided_record *record) {
    if (LIKELY(event_is_roomy(batch, event)))
        return read_fields(roomy_payload(batch, event), batch, event, record);
    return read_fields(event_payload(batch, event), batch, event, record);
}
