/* The records of OTF2's event and definition files, in their first chunk. */
#include "otf2/events/layouts.h"
#include "tests/fuzz/records.h"

enum { LAST_EVENT_AT = 10, LAST_DEFINITION_ID = 44, MOST_DEFINITION_FIELDS = 12 };

static record_bounds split(byte_array file, bool has_events) {
    record_bounds bounds = {0};
    if (file.count < CHUNK_HEADER_SIZE)
        return bounds;
    struct bytes rest = chunk_open(file.items, file.count, 0, file.count).records;
    while (!bytes_failed(&rest)) {
        array_push(&bounds, (size_t)(rest.next - file.items));
        uint8_t id = bytes_u8(&rest);
        if (id <= MARK_END_OF_FILE)
            break;
        if (has_events && id == RECORD_TIMESTAMP)
            bytes_skip(&rest, sizeof(uint64_t));
        else if (has_events && layouts[id].bare_size)
            bytes_c64(&rest);
        else
            bytes_payload(&rest);
    }
    return bounds;
}

/* With the header's count of events, any removal would make the lane a damaged one. */
static record_bounds split_events(byte_array file) {
    if (file.count >= CHUNK_HEADER_SIZE)
        memset(file.items + LAST_EVENT_AT, 0, sizeof(uint64_t));
    return split(file, true);
}

static record_bounds split_definitions(byte_array file) {
    return split(file, false);
}

static void add_fixed(byte_array *record, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        array_push(record, (uint8_t)(value >> 8 * i));
}

static void add_compressed(byte_array *record, uint64_t value, unsigned largest_size) {
    unsigned size = 0;
    while (size < largest_size && value >> 8 * size)
        size++;
    array_push(record, (uint8_t)size);
    add_fixed(record, value, size);
}

static void add_field(byte_array *record, uint8_t type, struct rng *rng) {
    uint64_t value = awkward_number(rng);
    if (type == FIELD_U8 || type == FIELD_TIME)
        add_fixed(record, value, type == FIELD_U8 ? 1 : 8);
    else
        add_compressed(record, value, type == FIELD_C64 ? 8 : 4);
}

static void invent_event(byte_array model, struct rng *rng, byte_array *record) {
    (void)model;
    uint8_t id = 0;
    while (!layouts[id].name)
        id = (uint8_t)rng_below(rng, RECORD_IDS);
    array_push(record, id);
    if (layouts[id].bare_size) {
        add_compressed(record, awkward_number(rng), layouts[id].bare_size);
        return;
    }
    array_push(record, 0);
    for (const uint8_t *type = layouts[id].fields; *type != FIELD_END; type++)
        add_field(record, *type, rng);
    /* A list's members: a type and a value each. */
    for (uint64_t extra = rng_below(rng, 3); id == RECORD_METRIC && extra > 0; extra--) {
        add_field(record, FIELD_U8, rng);
        add_field(record, FIELD_C64, rng);
    }
    record->items[1] = (uint8_t)(record->count - 2);
}

/* A compressed 0 and a plain 0 are the same byte, so a guess at the fields often parses. */
static void invent_definition(byte_array model, struct rng *rng, byte_array *record) {
    (void)model;
    array_push(record, (uint8_t)(RECORD_TIMESTAMP + rng_below(rng, LAST_DEFINITION_ID)));
    array_push(record, 0);
    for (uint64_t fields = rng_below(rng, MOST_DEFINITION_FIELDS); fields > 0; fields--) {
        if (rng_one_in(rng, 3))
            array_push(record, 0);
        else
            add_field(record, rng_one_in(rng, 4) ? FIELD_U8 : FIELD_C32, rng);
    }
    record->items[1] = (uint8_t)(record->count - 2);
}

static void alter_byte(byte_array record, byte_array model, struct rng *rng) {
    (void)model;
    if (record.count > 2)
        record.items[2 + rng_below(rng, record.count - 2)] = (uint8_t)awkward_number(rng);
}

static bool is_timestamp(byte_array record) {
    return record.count > sizeof(uint64_t) && record.items[0] == RECORD_TIMESTAMP;
}

static void alter_event(byte_array record, byte_array model, struct rng *rng) {
    if (!is_timestamp(record)) {
        alter_byte(record, model, rng);
        return;
    }
    uint64_t time = awkward_number(rng);
    if (!rng_one_in(rng, 8))
        time += load_little_endian((is_timestamp(model) ? model : record).items + 1);
    time = htole64(time);
    memcpy(record.items + 1, &time, sizeof time);
}

const struct record_format event_records = {split_events, invent_event, alter_event};
const struct record_format definition_records = {split_definitions, invent_definition, alter_byte};
