#include "otf2/write/brackets.h"

#include "otf2/events/layouts.h"

#include <otf2/otf2.h>

enum {
    SEND = 14,
    SEND_COMPLETE = 16,
    RECEIVE_REQUEST = 17,
    RECEIVE_COMPLETE = 19,
    REQUEST_TEST = 20,
    COLLECTIVE_BEGIN = 22,
    COLLECTIVE_END = 23,
    OMP_FORK = 24,
    OMP_JOIN = 25,
    OMP_ACQUIRE = 26,
    OMP_RELEASE = 27,
    WINDOW_CREATE = 35,
    WINDOW_DESTROY = 36,
    RMA_COLLECTIVE_BEGIN = 37,
    RMA_COLLECTIVE_END = 38,
    RMA_REQUEST_LOCK = 40,
    RMA_ACQUIRE = 41,
    RMA_RELEASE = 43,
    RMA_PUT = 46,
    RMA_GET = 47,
    RMA_ATOMIC = 48,
    RMA_COMPLETE = 49,
    RMA_COMPLETE_LATER = 50,
    RMA_TEST = 51,
    RMA_COMPLETE_REMOTE = 52,
    FORK = 53,
    JOIN = 54,
    TEAM_BEGIN = 55,
    TEAM_END = 56,
    THREAD_ACQUIRE = 57,
    THREAD_RELEASE = 58,
    THREAD_BEGIN = 63,
    THREAD_END = 65,
    SAMPLE = 68,
    HANDLE_CREATE = 69,
    HANDLE_DESTROY = 70,
    HANDLE_DUPLICATE = 71,
    IO_BEGIN = 75,
    IO_TEST = 76,
    IO_ISSUED = 77,
    IO_COMPLETE = 78,
    IO_CANCELLED = 79,
    IO_ACQUIRE = 80,
    IO_RELEASE = 81,
    PROGRAM_BEGIN = 83,
    PROGRAM_END = 84,
    COLLECTIVE_REQUEST = 85,
    COLLECTIVE_COMPLETE = 86,
    COMM_CREATE = 87,
    COMM_DESTROY = 88,
};

enum { FIRST = 1, SECOND = 2, THIRD = 4, FOURTH = 8, FIFTH = 16, SIXTH = 32 };

#define ROW(sort_, role_, ...)                                                                     \
    { .sort = BRACKET_##sort_, .role = BRACKET_##role_, __VA_ARGS__ }
#define SHARED(sort, role, family, key) ROW(sort, role, .opener = (family), .key_fields = (key))
#define ON_LANE(sort, role, family)                                                                \
    ROW(sort, role, .opener = (family), .per_lane = true, .nests = true)
#define NESTING(role, family, key, ...)                                                            \
    ROW(OPERATION, role, .opener = (family), .key_fields = (key), .nests = true, __VA_ARGS__)
#define LOCK(role, family, key) NESTING(role, family, key, .per_lane = true)

static const struct bracket brackets[RECORD_IDS] = {
    [REQUEST_TEST] = SHARED(REQUEST_TEST, CONTINUES, REQUEST_TEST, FIRST),
    [COLLECTIVE_BEGIN] = ON_LANE(COLLECTIVE, OPENS, COLLECTIVE_BEGIN),
    [COLLECTIVE_END] = ON_LANE(COLLECTIVE, CLOSES, COLLECTIVE_BEGIN),
    [RMA_COLLECTIVE_BEGIN] = ON_LANE(COLLECTIVE, OPENS, RMA_COLLECTIVE_BEGIN),
    [RMA_COLLECTIVE_END] = ON_LANE(COLLECTIVE, CLOSES, RMA_COLLECTIVE_BEGIN),
    [COLLECTIVE_REQUEST] = SHARED(COLLECTIVE, OPENS, COLLECTIVE_REQUEST, FIRST),
    [COLLECTIVE_COMPLETE] = SHARED(COLLECTIVE, CLOSES, COLLECTIVE_REQUEST, SIXTH),

    [OMP_FORK] = ON_LANE(STATE, OPENS, OMP_FORK),
    [OMP_JOIN] = ON_LANE(STATE, CLOSES, OMP_FORK),
    [FORK] = ON_LANE(STATE, OPENS, FORK),
    [JOIN] = ON_LANE(STATE, CLOSES, FORK),
    [TEAM_BEGIN] = ON_LANE(STATE, OPENS, TEAM_BEGIN),
    [TEAM_END] = ON_LANE(STATE, CLOSES, TEAM_BEGIN),
    [THREAD_BEGIN] = ON_LANE(STATE, OPENS, THREAD_BEGIN),
    [THREAD_END] = ON_LANE(STATE, CLOSES, THREAD_BEGIN),
    [PROGRAM_BEGIN] = SHARED(STATE, OPENS, PROGRAM_BEGIN, 0),
    [PROGRAM_END] = SHARED(STATE, CLOSES, PROGRAM_BEGIN, 0),

    [HANDLE_CREATE] = SHARED(RESOURCE, OPENS, HANDLE_CREATE, FIRST),
    [HANDLE_DUPLICATE] = SHARED(RESOURCE, OPENS, HANDLE_CREATE, SECOND),
    [HANDLE_DESTROY] = SHARED(RESOURCE, CLOSES, HANDLE_CREATE, FIRST),
    [WINDOW_CREATE] = SHARED(RESOURCE, OPENS, WINDOW_CREATE, FIRST),
    [WINDOW_DESTROY] = SHARED(RESOURCE, CLOSES, WINDOW_CREATE, FIRST),
    [COMM_CREATE] = SHARED(RESOURCE, OPENS, COMM_CREATE, FIRST),
    [COMM_DESTROY] = SHARED(RESOURCE, CLOSES, COMM_CREATE, FIRST),

    [IO_BEGIN] = NESTING(OPENS, IO_BEGIN, FIRST | FIFTH, .per_lane = false),
    [IO_TEST] = SHARED(OPERATION, CONTINUES, IO_BEGIN, FIRST | SECOND),
    [IO_ISSUED] = SHARED(OPERATION, CONTINUES, IO_BEGIN, FIRST | SECOND),
    [IO_COMPLETE] = SHARED(OPERATION, CLOSES, IO_BEGIN, FIRST | THIRD),
    [IO_CANCELLED] = SHARED(OPERATION, CLOSES, IO_BEGIN, FIRST | SECOND),
    [RMA_PUT] = SHARED(TRANSFER, OPENS, RMA_PUT, FIRST | FOURTH),
    [RMA_GET] = SHARED(TRANSFER, OPENS, RMA_PUT, FIRST | FOURTH),
    [RMA_ATOMIC] = SHARED(TRANSFER, OPENS, RMA_PUT, FIRST | SIXTH),
    [RMA_TEST] = SHARED(TRANSFER, CONTINUES, RMA_PUT, FIRST | SECOND),
    [RMA_COMPLETE] = SHARED(TRANSFER, CLOSES, RMA_PUT, FIRST | SECOND),
    [RMA_COMPLETE_LATER] = SHARED(TRANSFER, CLOSES, RMA_PUT, FIRST | SECOND),
    [RMA_COMPLETE_REMOTE] = SHARED(TRANSFER, FOLLOWS, RMA_PUT, FIRST | SECOND),
    [RMA_REQUEST_LOCK] = SHARED(OPERATION, OPENS, RMA_ACQUIRE, FIRST | SECOND | THIRD),
    [RMA_ACQUIRE] = SHARED(OPERATION, OPENS, RMA_ACQUIRE, FIRST | SECOND | THIRD),
    [RMA_RELEASE] = SHARED(OPERATION, CLOSES, RMA_ACQUIRE, FIRST | SECOND | THIRD),
    [OMP_ACQUIRE] = LOCK(OPENS, OMP_ACQUIRE, FIRST),
    [OMP_RELEASE] = LOCK(CLOSES, OMP_ACQUIRE, FIRST),
    [THREAD_ACQUIRE] = LOCK(OPENS, THREAD_ACQUIRE, FIRST | SECOND),
    [THREAD_RELEASE] = LOCK(CLOSES, THREAD_ACQUIRE, FIRST | SECOND),
    [IO_ACQUIRE] = NESTING(OPENS, IO_ACQUIRE, FIRST, .per_lane = false),
    [IO_RELEASE] = NESTING(CLOSES, IO_ACQUIRE, FIRST, .per_lane = false),
};

const struct bracket *bracket_of(const struct batch *batch, const struct event *event) {
    return &brackets[event_record_id(batch, event)];
}

static uint64_t mix(uint64_t key, uint64_t more) {
    return hash_bytes(&more, sizeof more, key);
}

uint64_t bracket_key(const struct record *record, uint32_t lane) {
    const struct bracket *bracket = &brackets[record->id];
    uint64_t key = mix(0, map_pair(bracket->opener, bracket->per_lane ? lane : NONE));
    for (size_t field = 0; field < LAYOUT_MAX_FIELDS; field++)
        if (bracket->key_fields >> field & 1)
            key = mix(key, record->fields.items[field]);
    return key;
}

uint64_t bracket_key_on_lane(const struct record *record, uint32_t lane) {
    return mix(bracket_key(record, lane), lane);
}

bool record_begins_blocking_io(const struct record *record) {
    return record->id == IO_BEGIN &&
           !(record->fields.items[2] & OTF2_IO_OPERATION_FLAG_NON_BLOCKING);
}

bool record_begins_next_turn(const struct record *earlier, const struct record *later) {
    return layouts[later->id].kind == EVENT_LOCK &&
           *array_last(&earlier->fields) != *array_last(&later->fields);
}

/* A duplicate does not say how it may be used. */
bool record_creates_handle(const struct record *record, struct handle_state *state) {
    const uint64_t *fields = record->fields.items;
    if (record->id == HANDLE_CREATE)
        *state =
            (struct handle_state){(uint32_t)fields[0], (uint8_t)fields[1], (uint32_t)fields[3]};
    else if (record->id == HANDLE_DUPLICATE)
        *state = (struct handle_state){(uint32_t)fields[1], OTF2_IO_ACCESS_MODE_READ_WRITE,
                                       (uint32_t)fields[2]};
    return record->id == HANDLE_CREATE || record->id == HANDLE_DUPLICATE;
}

uint64_t collective_request_key(uint64_t request) {
    return bracket_key(&(struct record){.id = COLLECTIVE_REQUEST, .fields = {&request, 1, 1}},
                       NONE);
}

bool record_window(const struct record *record, uint32_t *window) {
    if (record->id == RMA_COLLECTIVE_END)
        *window = (uint32_t)record->fields.items[2];
    return record->id == RMA_COLLECTIVE_END;
}

bool record_is_about_team(const struct record *record) {
    return layouts[record->id].kind == EVENT_TEAM;
}

bool record_posts_receive(const struct record *record) {
    return record->id == RECEIVE_REQUEST;
}

bool event_is_sample(const struct batch *batch, const struct event *event) {
    return event_record_id(batch, event) == SAMPLE;
}

bool event_is_parameter(const struct batch *batch, const struct event *event) {
    uint8_t id = event_record_id(batch, event);
    return id >= RECORD_PARAMETER_STRING && id <= RECORD_PARAMETER_UNSIGNED;
}

static struct record record_of(uint8_t id, const uint64_t *fields, size_t count) {
    struct record record = {.id = id, .name = layouts[id].name};
    for (size_t i = 0; i < count; i++)
        array_push(&record.fields, fields[i]);
    return record;
}

struct record record_copy(const struct record *record) {
    struct record copy = record_of(record->id, record->fields.items, record->fields.count);
    array_each(attribute, &record->attributes)
        array_push(&copy.attributes, *attribute);
    return copy;
}

struct record record_closing(const struct record *opener) {
    const uint64_t *fields = opener->fields.items;
    switch (opener->id) {
    case OMP_FORK:
        return record_of(OMP_JOIN, fields, 0);
    case FORK:
        return record_of(JOIN, fields, 1);
    case TEAM_BEGIN:
        return record_of(TEAM_END, fields, 1);
    case THREAD_BEGIN: /* An undefined sequence count says that nobody waits for it. */
        return record_of(THREAD_END, (uint64_t[]){fields[0], OTF2_UNDEFINED_UINT64}, 2);
    case OMP_ACQUIRE:
        return record_of(OMP_RELEASE, fields, 2);
    case THREAD_ACQUIRE:
        return record_of(THREAD_RELEASE, fields, 3);
    case PROGRAM_BEGIN:
        return record_of(PROGRAM_END, (uint64_t[]){(uint64_t)OTF2_UNDEFINED_INT64}, 1);
    default:
        return record_of(RMA_COMPLETE, (uint64_t[]){fields[0], *array_last(&opener->fields)}, 2);
    }
}

struct record record_receive_request(uint64_t request) {
    return record_of(RECEIVE_REQUEST, &request, 1);
}

struct record record_blocking_send(const struct record *send) {
    enum { ENVELOPE_AND_SIZE = 4 };
    return record_of(SEND, send->fields.items, ENVELOPE_AND_SIZE);
}

struct record record_send_complete(uint64_t request) {
    return record_of(SEND_COMPLETE, &request, 1);
}

struct record record_probed_receive(const struct record *probe, uint64_t bytes, uint64_t request) {
    const uint64_t *envelope = probe->fields.items;
    const uint64_t fields[] = {envelope[0], envelope[1], envelope[2], bytes, request};
    return record_of(RECEIVE_COMPLETE, fields, COUNT_OF(fields));
}
