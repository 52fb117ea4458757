#include "otf2/events/record.h"

#include "otf2/events/layouts.h"

#include <otf2/otf2.h>

static uint64_t read_field(struct bytes *payload, const struct translation *translation,
                           unsigned type) {
    switch (type) {
    case FIELD_U8:
        return bytes_u8(payload);
    case FIELD_C32:
        return bytes_c32(payload);
    case FIELD_C64:
        return bytes_c64(payload);
    case FIELD_TIME: {
        uint64_t raw = bytes_fixed(payload, 8);
        struct clock_piece clock = clock_piece_at(translation, raw);
        return clock_correct(&clock, raw);
    }
    default:
        return (uint32_t)translate_id(translation, type - FIELD_ID, bytes_c32(payload));
    }
}

static uint64_t read_attribute_value(struct bytes *payload, const struct translation *translation,
                                     uint8_t type) {
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return bytes_u8(payload);
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return bytes_fixed(payload, 2);
    case OTF2_TYPE_UINT32:
    case OTF2_TYPE_INT32:
        return bytes_c32(payload);
    case OTF2_TYPE_FLOAT:
        return bytes_fixed(payload, 4);
    case OTF2_TYPE_DOUBLE:
        return bytes_fixed(payload, 8);
    case OTF2_TYPE_LOCATION:
        return translate_id(translation, ID_LOCATION, bytes_c64(payload));
    default:
        if (type >= OTF2_TYPE_STRING && type < OTF2_TYPE_STRING + ID_TYPES)
            return read_field(payload, translation, FIELD_ID + (unsigned)type - OTF2_TYPE_STRING);
        return bytes_c64(payload);
    }
}

static bool decode_attributes(struct record *record, const struct batch *batch, uint32_t offset) {
    struct bytes rest = batch->chunk;
    rest.next += offset + 1;
    struct bytes payload = bytes_payload(&rest);
    uint32_t count = bytes_c32(&payload);
    for (uint32_t i = 0; i < count && !bytes_failed(&payload); i++) {
        struct attribute attribute;
        attribute.id = (uint32_t)read_field(&payload, batch->translation, FIELD_ID + ID_ATTRIBUTE);
        attribute.type = bytes_u8(&payload);
        attribute.value = read_attribute_value(&payload, batch->translation, attribute.type);
        array_push(&record->attributes, attribute);
    }
    return !bytes_failed(&payload);
}

static void decode_list(struct record *record, struct bytes *payload,
                        const struct translation *translation) {
    uint64_t count = *array_last(&record->fields);
    for (uint64_t i = 0; i < count && !bytes_failed(payload); i++) {
        if (record->id == RECORD_METRIC) {
            array_push(&record->fields, bytes_u8(payload));
            array_push(&record->fields, bytes_c64(payload));
        } else {
            array_push(&record->fields, read_field(payload, translation, FIELD_ID + ID_STRING));
        }
    }
}

bool record_decode(struct record *record, const struct batch *batch, const struct event *event) {
    record->id = event_record_id(batch, event);
    record->name = layouts[record->id].name;
    record->fields.count = 0;
    record->attributes.count = 0;
    struct bytes payload = event_payload(batch, event);
    for (const uint8_t *type = layouts[record->id].fields; *type != FIELD_END; type++)
        array_push(&record->fields, read_field(&payload, batch->translation, *type));
    if (record->id == RECORD_METRIC || record->id == RECORD_PROGRAM_BEGIN)
        decode_list(record, &payload, batch->translation);
    return !bytes_failed(&payload) &&
           (!event->attributes || decode_attributes(record, batch, event->attributes));
}

void record_free(struct record *record) {
    array_free(&record->fields);
    array_free(&record->attributes);
}
