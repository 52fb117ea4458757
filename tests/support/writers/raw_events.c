#include "tests/support/writers/raw_events.h"

#include "tests/support/files.h"

static void add_fixed(struct raw_events *raw, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        array_push(&raw->bytes, (uint8_t)(value >> 8 * (raw->big_endian ? size - 1 - i : i)));
}

static void add_compressed(struct raw_events *raw, uint64_t value) {
    if (value == UINT64_MAX) {
        add_fixed(raw, 0xff, 1);
        return;
    }
    unsigned size = 0;
    while (size < 8 && value >> 8 * size)
        size++;
    add_fixed(raw, size, 1);
    add_fixed(raw, value, size);
}

void raw_time(struct raw_events *raw, uint64_t time) {
    RAW_BYTES(raw, "\x05", 0);
    add_fixed(raw, time, 8);
}

void raw_bytes(struct raw_events *raw, const char *bytes, size_t size, unsigned events) {
    for (size_t i = 0; i < size; i++)
        array_push(&raw->bytes, (uint8_t)bytes[i]);
    raw->count += events;
}

void raw_record(struct raw_events *raw, uint64_t time, uint8_t id, const uint64_t *fields,
                size_t count) {
    raw_time(raw, time);
    add_fixed(raw, id, 1);
    add_fixed(raw, 0, 1);
    size_t payload = raw->bytes.count;
    for (size_t i = 0; i < count; i++)
        add_compressed(raw, fields[i]);
    raw->bytes.items[payload - 1] = (uint8_t)(raw->bytes.count - payload);
    raw->count++;
}

void raw_save(struct raw_events *raw, const char *path) {
    struct raw_events file = {.big_endian = raw->big_endian};
    raw_bytes(&file, raw->big_endian ? "\x03\x23" : "\x03\x42", 2, 0);
    add_fixed(&file, 1, 8);
    add_fixed(&file, raw->count, 8);
    raw_bytes(&file, (const char *)raw->bytes.items, raw->bytes.count, 0);
    RAW_BYTES(&file, "\x02\x01", 0);
    file_write(path, file.bytes.items, file.bytes.count);
    array_free(&file.bytes);
    array_free(&raw->bytes);
}
