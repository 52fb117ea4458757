#include "otf2/write/brackets.h"

#include "otf2/write/record_writer.h"

enum { FIRST = 1, SECOND = 2, THIRD = 4, FOURTH = 8, FIFTH = 16, SIXTH = 32 };

#define ROW(sort_, role_, ...)                                                                     \
    { .sort = BRACKET_##sort_, .role = BRACKET_##role_, __VA_ARGS__ }
#define SHARED(sort, role, family, key) ROW(sort, role, .opener = EVT_##family, .key_fields = (key))
#define ON_LANE(sort, role, family)                                                                \
    ROW(sort, role, .opener = EVT_##family, .per_lane = true, .nests = true)
#define NESTING(role, family, key, ...)                                                            \
    ROW(OPERATION, role, .opener = EVT_##family, .key_fields = (key), .nests = true, __VA_ARGS__)
#define LOCK(role, family, key) NESTING(role, family, key, .per_lane = true)

static const struct bracket brackets[RECORD_IDS] = {
    [EVT_MpiRequestTest] = SHARED(REQUEST_TEST, CONTINUES, MpiRequestTest, FIRST),
    [EVT_MpiCollectiveBegin] = ON_LANE(COLLECTIVE, OPENS, MpiCollectiveBegin),
    [EVT_MpiCollectiveEnd] = ON_LANE(COLLECTIVE, CLOSES, MpiCollectiveBegin),
    [EVT_RmaCollectiveBegin] = ON_LANE(COLLECTIVE, OPENS, RmaCollectiveBegin),
    [EVT_RmaCollectiveEnd] = ON_LANE(COLLECTIVE, CLOSES, RmaCollectiveBegin),
    [EVT_NonBlockingCollectiveRequest] =
        SHARED(COLLECTIVE, OPENS, NonBlockingCollectiveRequest, FIRST),
    [EVT_NonBlockingCollectiveComplete] =
        SHARED(COLLECTIVE, CLOSES, NonBlockingCollectiveRequest, SIXTH),

    [EVT_OmpFork] = ON_LANE(STATE, OPENS, OmpFork),
    [EVT_OmpJoin] = ON_LANE(STATE, CLOSES, OmpFork),
    [EVT_ThreadFork] = ON_LANE(STATE, OPENS, ThreadFork),
    [EVT_ThreadJoin] = ON_LANE(STATE, CLOSES, ThreadFork),
    [EVT_ThreadTeamBegin] = ON_LANE(STATE, OPENS, ThreadTeamBegin),
    [EVT_ThreadTeamEnd] = ON_LANE(STATE, CLOSES, ThreadTeamBegin),
    [EVT_ThreadBegin] = ON_LANE(STATE, OPENS, ThreadBegin),
    [EVT_ThreadEnd] = ON_LANE(STATE, CLOSES, ThreadBegin),
    [EVT_ProgramBegin] = SHARED(STATE, OPENS, ProgramBegin, 0),
    [EVT_ProgramEnd] = SHARED(STATE, CLOSES, ProgramBegin, 0),

    [EVT_IoCreateHandle] = SHARED(RESOURCE, OPENS, IoCreateHandle, FIRST),
    [EVT_IoDuplicateHandle] = SHARED(RESOURCE, OPENS, IoCreateHandle, SECOND),
    [EVT_IoDestroyHandle] = SHARED(RESOURCE, CLOSES, IoCreateHandle, FIRST),
    [EVT_RmaWinCreate] = SHARED(RESOURCE, OPENS, RmaWinCreate, FIRST),
    [EVT_RmaWinDestroy] = SHARED(RESOURCE, CLOSES, RmaWinCreate, FIRST),
    [EVT_CommCreate] = SHARED(RESOURCE, OPENS, CommCreate, FIRST),
    [EVT_CommDestroy] = SHARED(RESOURCE, CLOSES, CommCreate, FIRST),

    [EVT_IoOperationBegin] = NESTING(OPENS, IoOperationBegin, FIRST | FIFTH, .per_lane = false),
    [EVT_IoOperationTest] = SHARED(OPERATION, CONTINUES, IoOperationBegin, FIRST | SECOND),
    [EVT_IoOperationIssued] = SHARED(OPERATION, CONTINUES, IoOperationBegin, FIRST | SECOND),
    [EVT_IoOperationComplete] = SHARED(OPERATION, CLOSES, IoOperationBegin, FIRST | THIRD),
    [EVT_IoOperationCancelled] = SHARED(OPERATION, CLOSES, IoOperationBegin, FIRST | SECOND),
    [EVT_RmaPut] = SHARED(TRANSFER, OPENS, RmaPut, FIRST | FOURTH),
    [EVT_RmaGet] = SHARED(TRANSFER, OPENS, RmaPut, FIRST | FOURTH),
    [EVT_RmaAtomic] = SHARED(TRANSFER, OPENS, RmaPut, FIRST | SIXTH),
    [EVT_RmaOpTest] = SHARED(TRANSFER, CONTINUES, RmaPut, FIRST | SECOND),
    [EVT_RmaOpCompleteBlocking] = SHARED(TRANSFER, CLOSES, RmaPut, FIRST | SECOND),
    [EVT_RmaOpCompleteNonBlocking] = SHARED(TRANSFER, CLOSES, RmaPut, FIRST | SECOND),
    [EVT_RmaOpCompleteRemote] = SHARED(TRANSFER, FOLLOWS, RmaPut, FIRST | SECOND),
    [EVT_RmaRequestLock] = SHARED(OPERATION, OPENS, RmaAcquireLock, FIRST | SECOND | THIRD),
    [EVT_RmaAcquireLock] = SHARED(OPERATION, OPENS, RmaAcquireLock, FIRST | SECOND | THIRD),
    [EVT_RmaReleaseLock] = SHARED(OPERATION, CLOSES, RmaAcquireLock, FIRST | SECOND | THIRD),
    [EVT_OmpAcquireLock] = LOCK(OPENS, OmpAcquireLock, FIRST),
    [EVT_OmpReleaseLock] = LOCK(CLOSES, OmpAcquireLock, FIRST),
    [EVT_ThreadAcquireLock] = LOCK(OPENS, ThreadAcquireLock, FIRST | SECOND),
    [EVT_ThreadReleaseLock] = LOCK(CLOSES, ThreadAcquireLock, FIRST | SECOND),
    [EVT_IoAcquireLock] = NESTING(OPENS, IoAcquireLock, FIRST, .per_lane = false),
    [EVT_IoReleaseLock] = NESTING(CLOSES, IoAcquireLock, FIRST, .per_lane = false),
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
    return record->id == EVT_IoOperationBegin &&
           !(record->fields.items[2] & OTF2_IO_OPERATION_FLAG_NON_BLOCKING);
}

bool record_begins_next_turn(const struct record *earlier, const struct record *later) {
    return layouts[later->id].kind == EVENT_LOCK &&
           *array_last(&earlier->fields) != *array_last(&later->fields);
}

/* A duplicate does not say how it may be used. */
bool record_creates_handle(const struct record *record, struct handle_state *state) {
    const uint64_t *fields = record->fields.items;
    if (record->id == EVT_IoCreateHandle)
        *state =
            (struct handle_state){(uint32_t)fields[0], (uint8_t)fields[1], (uint32_t)fields[3]};
    else if (record->id == EVT_IoDuplicateHandle)
        *state = (struct handle_state){(uint32_t)fields[1], OTF2_IO_ACCESS_MODE_READ_WRITE,
                                       (uint32_t)fields[2]};
    return record->id == EVT_IoCreateHandle || record->id == EVT_IoDuplicateHandle;
}

uint64_t collective_request_key(uint64_t request) {
    return bracket_key(
        &(struct record){.id = EVT_NonBlockingCollectiveRequest, .fields = {&request, 1, 1}}, NONE);
}

bool record_window(const struct record *record, uint32_t *window) {
    if (record->id == EVT_RmaCollectiveEnd)
        *window = (uint32_t)record->fields.items[2];
    return record->id == EVT_RmaCollectiveEnd;
}

bool record_is_about_team(const struct record *record) {
    return layouts[record->id].kind == EVENT_TEAM;
}

bool record_posts_receive(const struct record *record) {
    return record->id == EVT_MpiIrecvRequest;
}

bool event_is_sample(const struct batch *batch, const struct event *event) {
    return event_record_id(batch, event) == EVT_CallingContextSample;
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
    case EVT_OmpFork:
        return record_of(EVT_OmpJoin, fields, 0);
    case EVT_ThreadFork:
        return record_of(EVT_ThreadJoin, fields, 1);
    case EVT_ThreadTeamBegin:
        return record_of(EVT_ThreadTeamEnd, fields, 1);
    case EVT_ThreadBegin: /* An undefined sequence count says that nobody waits for it. */
        return record_of(EVT_ThreadEnd, (uint64_t[]){fields[0], OTF2_UNDEFINED_UINT64}, 2);
    case EVT_OmpAcquireLock:
        return record_of(EVT_OmpReleaseLock, fields, 2);
    case EVT_ThreadAcquireLock:
        return record_of(EVT_ThreadReleaseLock, fields, 3);
    case EVT_ProgramBegin:
        return record_of(EVT_ProgramEnd, (uint64_t[]){(uint64_t)OTF2_UNDEFINED_INT64}, 1);
    default:
        return record_of(EVT_RmaOpCompleteBlocking,
                         (uint64_t[]){fields[0], *array_last(&opener->fields)}, 2);
    }
}

struct record record_receive_request(uint64_t request) {
    return record_of(EVT_MpiIrecvRequest, &request, 1);
}

struct record record_blocking_send(const struct record *send) {
    enum { ENVELOPE_AND_SIZE = 4 };
    return record_of(EVT_MpiSend, send->fields.items, ENVELOPE_AND_SIZE);
}

struct record record_send_complete(uint64_t request) {
    return record_of(EVT_MpiIsendComplete, &request, 1);
}

struct record record_probed_receive(const struct record *probe, uint64_t bytes, uint64_t request) {
    const uint64_t *envelope = probe->fields.items;
    const uint64_t fields[] = {envelope[0], envelope[1], envelope[2], bytes, request};
    return record_of(EVT_MpiIrecv, fields, COUNT_OF(fields));
}

struct task_name task_name_of(const struct record *task_switch) {
    struct task_name name = {.is_legacy = task_switch->id == EVT_OmpTaskSwitch};
    for (size_t i = 0; i < SMALLER(task_switch->fields.count, COUNT_OF(name.fields)); i++)
        name.fields[i] = task_switch->fields.items[i];
    return name;
}

struct task_name implicit_task_name(struct task_name other) {
    enum { GENERATION_FIELD = 2 };
    if (other.is_legacy)
        other.fields[0] = UINT64_MAX; /* Nobody creates that. */
    else
        other.fields[GENERATION_FIELD] = 0;
    return other;
}

struct record record_task_create(const struct task_name *name) {
    return name->is_legacy ? record_of(EVT_OmpTaskCreate, name->fields, 1)
                           : record_of(EVT_ThreadTaskCreate, name->fields, 3);
}

struct record record_task_switch(const struct task_name *name) {
    return name->is_legacy ? record_of(EVT_OmpTaskSwitch, name->fields, 1)
                           : record_of(EVT_ThreadTaskSwitch, name->fields, 3);
}
