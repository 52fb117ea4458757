#include "otf2/events/thread_records.h"

#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"

#include <otf2/otf2.h>

enum {
    RECORD_OMP_FORK = 24,
    RECORD_OMP_JOIN = 25,
    RECORD_OMP_ACQUIRE = 26,
    RECORD_OMP_RELEASE = 27,
    RECORD_FORK = 53,
    RECORD_JOIN = 54,
    RECORD_TEAM_BEGIN = 55,
    RECORD_TEAM_END = 56,
    RECORD_ACQUIRE = 57,
    RECORD_RELEASE = 58,
    RECORD_CREATE = 62,
    RECORD_BEGIN = 63,
    RECORD_WAIT = 64,
    RECORD_END = 65
};

static const uint8_t actions[RECORD_IDS] = {
    [RECORD_OMP_FORK] = THREAD_FORK,
    [RECORD_OMP_JOIN] = THREAD_JOIN,
    [RECORD_OMP_ACQUIRE] = THREAD_ACQUIRE,
    [RECORD_OMP_RELEASE] = THREAD_RELEASE,
    [RECORD_FORK] = THREAD_FORK,
    [RECORD_JOIN] = THREAD_JOIN,
    [RECORD_TEAM_BEGIN] = THREAD_TEAM_BEGIN,
    [RECORD_TEAM_END] = THREAD_TEAM_END,
    [RECORD_ACQUIRE] = THREAD_ACQUIRE,
    [RECORD_RELEASE] = THREAD_RELEASE,
    [RECORD_CREATE] = THREAD_CREATE,
    [RECORD_BEGIN] = THREAD_BEGIN,
    [RECORD_WAIT] = THREAD_WAIT,
    [RECORD_END] = THREAD_END,
};

/* The thread that forks a team is its first member. EZTrace leaves teams undefined. */
static void read_team(struct bytes *payload, const struct translation *translation,
                      struct thread_record *record) {
    const struct definitions *definitions = &translation->archive->definitions;
    record->team = translate_communicator(translation, bytes_c32(payload));
    uint32_t first = communicator_peer(definitions, record->team, translation->lane, 0);
    if (first != NONE && rank_of(definitions, first) == rank_of(definitions, translation->lane))
        record->forker = first;
}

/* EZTrace leaves the contingent undefined, and writes neither creates nor waits. */
static uint64_t read_thread(struct bytes *payload, const struct translation *translation) {
    uint64_t contingent = translate_communicator(translation, bytes_c32(payload));
    uint64_t pair[] = {contingent, bytes_c64(payload)};
    if (contingent == NONE || pair[1] == OTF2_UNDEFINED_UINT64)
        return NO_THREAD;
    return hash_bytes(pair, sizeof pair, 0);
}

/* Legacy records have none. */
static uint8_t read_paradigm(struct bytes *payload, uint8_t id) {
    return id <= RECORD_OMP_RELEASE ? OTF2_PARADIGM_OPENMP : bytes_u8(payload);
}

bool read_thread_record(const struct batch *batch, const struct event *event,
                        struct thread_record *record) {
    struct bytes payload = event_payload(batch, event);
    uint8_t id = event_record_id(batch, event);
    *record = (struct thread_record){
        .action = actions[id], .team = NONE, .forker = NONE, .thread = NO_THREAD};
    if (event->kind == EVENT_THREAD) {
        record->thread = read_thread(&payload, batch->translation);
    } else if (event->kind == EVENT_LOCK) {
        uint8_t paradigm = read_paradigm(&payload, id);
        record->lock = map_pair(paradigm, bytes_c32(&payload));
        record->order = bytes_c32(&payload);
    } else if (record->action == THREAD_FORK) {
        read_paradigm(&payload, id);
        record->requested_threads = bytes_c32(&payload);
    } else if (record->action != THREAD_JOIN) {
        read_team(&payload, batch->translation, record);
    }
    return !bytes_failed(&payload);
}

const char *lock_paradigm(uint64_t lock) {
    switch (lock >> 32) {
    case OTF2_PARADIGM_OPENMP:
        return "OpenMP";
    case OTF2_PARADIGM_PTHREAD:
        return "pthread";
    default:
        return "other";
    }
}

uint32_t lock_number(uint64_t lock) {
    return (uint32_t)lock;
}
