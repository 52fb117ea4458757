/* The fields of every event record that OTF2 3.2 defines.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_EVENTS_LAYOUTS_H
#define TVIEW_OTF2_EVENTS_LAYOUTS_H

#include "otf2/events/cursor.h"

enum {
    RECORD_TIMESTAMP = 5,
    RECORD_ATTRIBUTES = 6,
    RECORD_FIRST_EVENT = 10,
    RECORD_BUFFER_FLUSH = 10,
    RECORD_ENTER = 12,
    RECORD_LEAVE = 13,
    RECORD_METRIC = 31,
    RECORD_PARAMETER_STRING = 32,
    RECORD_PARAMETER_INT = 33,
    RECORD_PARAMETER_UNSIGNED = 34,
    RECORD_RMA_PUT = 46,
    RECORD_PROGRAM_BEGIN = 83,
    RECORD_IDS = 256
};

enum { LAYOUT_MAX_FIELDS = 6 };

enum field_type {
    FIELD_END,
    FIELD_U8,
    FIELD_C32,
    FIELD_C64,
    FIELD_TIME,
    FIELD_ID /* Plus an enum id_type: a c32 that passes through that table. */
};

struct layout {
    const char *name;  /* NULL for a record from a later version. */
    uint8_t kind;      /* An enum event_kind. */
    uint8_t bare_size; /* 4 or 8 if it is one compressed number with no length before it, else 0. */
    uint8_t fields[LAYOUT_MAX_FIELDS + 1];
};

extern const struct layout layouts[RECORD_IDS];

static inline enum event_kind kind_of_record(uint8_t id) {
    return layouts[id].name ? (enum event_kind)layouts[id].kind : EVENT_OTHER;
}

static inline uint8_t event_record_id(const struct batch *batch, const struct event *event) {
    return batch->chunk.next[event->record];
}

/* One key for a matching id and the window or handle within which it is unique. */
static inline uint64_t matching_key(uint64_t scope, uint64_t id) {
    return id + scope * 0xd6e8feb86659fd93U;
}

/* Whether a record has a one-byte length, and enough mapped bytes follow to read any fields. */
static inline bool event_is_roomy(const struct batch *batch, const struct event *event) {
    enum { LONGEST_FIELDS = 2 + 9 * LAYOUT_MAX_FIELDS, LONGEST_PAYLOAD = 254 };
    const uint8_t *record = batch->chunk.next + event->record;
    return batch->chunk.loadable_end - record > LONGEST_FIELDS + LONGEST_PAYLOAD &&
           record[1] <= LONGEST_PAYLOAD;
}

/* Like event_payload, for a record that event_is_roomy accepts. Its numbers are read much faster.
 * A bare record's count byte gives its length as well as a length would. */
static inline struct bytes roomy_payload(const struct batch *batch, const struct event *event) {
    const uint8_t *record = batch->chunk.next + event->record;
    return (struct bytes){.next = record + (layouts[*record].bare_size ? 1 : 2),
                          .end = record + 2 + record[1],
                          .roomy = true};
}

/* The bytes of an event's fields. */
static inline struct bytes event_payload(const struct batch *batch, const struct event *event) {
    struct bytes rest = batch->chunk;
    rest.next += event->record + 1;
    return layouts[event_record_id(batch, event)].bare_size ? rest : bytes_payload(&rest);
}

#endif
