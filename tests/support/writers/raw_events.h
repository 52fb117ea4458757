/* Writes an event file of one chunk byte by byte, for what libotf2 3.0 cannot or will not write. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_RAW_EVENTS_H
#define TVIEW_TESTS_SUPPORT_WRITERS_RAW_EVENTS_H

#include "base/array.h"

enum { RAW_SEND = 14, RAW_RECEIVE = 18, RAW_CONTEXT_ENTER = 66 };
enum { RAW_PROBE = 89, RAW_MRECV, RAW_IMRECV_REQUEST, RAW_IMRECV };

/* Start zeroed. */
struct raw_events {
    bool big_endian;
    uint64_t count;
    byte_array bytes;
};

void raw_time(struct raw_events *raw, uint64_t time);
/* Adds whole records as they are. `events` is how many of them count as events. */
void raw_bytes(struct raw_events *raw, const char *bytes, size_t size, unsigned events);
/* A timestamp, and a record with a length whose fields are all compressed numbers. */
void raw_record(struct raw_events *raw, uint64_t time, uint8_t id, const uint64_t *fields,
                size_t count);
/* Adds the header and the end, and frees the bytes. */
void raw_save(struct raw_events *raw, const char *path);

#define RAW_BYTES(raw, literal, events) raw_bytes(raw, literal, sizeof(literal) - 1, events)
#define RAW_RECORD(raw, time, id, ...)                                                             \
    raw_record(raw, time, id, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

#endif
