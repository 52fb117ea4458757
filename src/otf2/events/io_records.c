#include "otf2/events/io_records.h"

#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"
#include "otf2/events/record.h"

#include <otf2/otf2.h>

enum {
    RECORD_IO_CREATE = 69,
    RECORD_IO_DESTROY = 70,
    RECORD_IO_DUPLICATE = 71,
    RECORD_IO_SEEK = 72,
    RECORD_IO_DELETE = 74,
    RECORD_IO_BEGIN = 75,
    RECORD_IO_COMPLETE = 78,
    RECORD_IO_CANCELLED = 79
};

static uint32_t look_up(const struct map *by_id, uint64_t id) {
    uint32_t index = map_index(by_id, id);
    return index == NONE ? IO_UNDEFINED : index;
}

/* Returns the producer's id, which tells undefined handles apart too. */
static uint64_t read_handle(struct bytes *payload, const struct translation *translation,
                            struct io_operation *operation) {
    const struct archive *archive = translation->archive;
    uint64_t id = translate_id(translation, ID_FILE_HANDLE, bytes_c32(payload));
    operation->handle = look_up(&archive->io_handle_by_id, id);
    operation->file = archive->definitions.io_handles.items[operation->handle].file;
    operation->layer = archive->definitions.io_handles.items[operation->handle].layer;
    return id;
}

static void read_begin(struct bytes *payload, const struct translation *translation,
                       struct io_record *record) {
    static const uint8_t kinds[] = {[OTF2_IO_OPERATION_MODE_READ] = IO_READ,
                                    [OTF2_IO_OPERATION_MODE_WRITE] = IO_WRITE,
                                    [OTF2_IO_OPERATION_MODE_FLUSH] = IO_FLUSH};
    uint64_t handle = read_handle(payload, translation, &record->operation);
    uint8_t mode = bytes_u8(payload);
    record->operation.blocking = !(bytes_c32(payload) & OTF2_IO_OPERATION_FLAG_NON_BLOCKING);
    bytes_c64(payload); /* The bytes asked for, which need not be those moved. */
    record->key = matching_key(handle, bytes_c64(payload));
    record->operation.outcome = IO_UNFINISHED;
    if (mode < COUNT_OF(kinds)) {
        record->role = IO_ROLE_BEGIN;
        record->operation.kind = kinds[mode];
    }
}

static void read_end(struct bytes *payload, const struct translation *translation, bool completes,
                     struct io_record *record) {
    uint64_t handle = read_handle(payload, translation, &record->operation);
    uint64_t bytes = completes ? bytes_c64(payload) : 0;
    record->role = IO_ROLE_END;
    record->key = matching_key(handle, bytes_c64(payload));
    if (!completes)
        record->operation.outcome = IO_CANCELLED;
    else if (bytes > INT64_MAX) /* Undefined, or a negative result of the call. */
        record->operation.outcome = IO_DONE_WITHOUT_SIZE;
    else
        record->operation.bytes = bytes;
}

static void read_delete(struct bytes *payload, const struct translation *translation,
                        struct io_record *record) {
    const struct archive *archive = translation->archive;
    record->role = IO_ROLE_INSTANT;
    record->operation.kind = IO_DELETE;
    record->operation.layer = look_up(&archive->io_layer_by_id, bytes_u8(payload));
    record->operation.file =
        look_up(&archive->io_file_by_id, translate_id(translation, ID_FILE, bytes_c32(payload)));
}

static void read_instant(struct bytes *payload, const struct translation *translation,
                         enum io_kind kind, struct io_record *record) {
    record->role = IO_ROLE_INSTANT;
    record->operation.kind = (uint8_t)kind;
    read_handle(payload, translation, &record->operation);
}

static NEVER_INLINE uint32_t read_merged(const struct batch *batch, const struct event *event) {
    const struct map *terms = &batch->translation->archive->attribute_terms;
    uint64_t merged = 0;
    struct record record = {0};
    if (record_decode(&record, batch, event))
        array_each(attribute, &record.attributes)
            if (attribute->type == OTF2_TYPE_UINT64 &&
                map_index(terms, attribute->id) == TERM_MERGED_CALLS)
                merged = attribute->value;
    record_free(&record);
    return (uint32_t)SMALLER(merged, UINT32_MAX);
}

INLINE_CALLS bool read_io_record(const struct batch *batch, const struct event *event,
                                 struct io_record *record) {
    const struct translation *translation = batch->translation;
    struct bytes payload = event_payload(batch, event);
    uint8_t id = event_record_id(batch, event);
    *record =
        (struct io_record){.operation = {.span = {event->time, event->time}, .blocking = true}};
    switch (id) {
    case RECORD_IO_DUPLICATE:
        bytes_c32(&payload); /* The old handle. */
        read_instant(&payload, translation, IO_OPEN, record);
        break;
    case RECORD_IO_CREATE:
        read_instant(&payload, translation, IO_OPEN, record);
        break;
    case RECORD_IO_DESTROY:
        read_instant(&payload, translation, IO_CLOSE, record);
        break;
    case RECORD_IO_SEEK:
        read_instant(&payload, translation, IO_SEEK, record);
        break;
    case RECORD_IO_DELETE:
        read_delete(&payload, translation, record);
        break;
    case RECORD_IO_BEGIN:
        read_begin(&payload, translation, record);
        record->operation.merged = event->attributes ? read_merged(batch, event) : 0;
        break;
    case RECORD_IO_COMPLETE:
    case RECORD_IO_CANCELLED:
        read_end(&payload, translation, id == RECORD_IO_COMPLETE, record);
        break;
    default:
        break;
    }
    return !bytes_failed(&payload);
}
