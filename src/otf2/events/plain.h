/* The decoder's fast path, for events of the usual shape: little-endian, a short record,
 * attributes only on a call, far from the chunk's end. Nearly all of the time of opening a trace is
 * spent here, so it is inline: the index runs it inside its own loop. cursor_read_event takes
 * all other events. */
#ifndef TVIEW_OTF2_EVENTS_PLAIN_H
#define TVIEW_OTF2_EVENTS_PLAIN_H

#include "otf2/events/layouts.h"

enum { TIMESTAMP_SIZE = 9, PREFETCH_DISTANCE = 1024 };
/* These limits are small, since a run assumes that every event has the longest size. */
enum { LONGEST_PLAIN_EVENT = 64, LONGEST_PLAIN_PAYLOAD = LONGEST_PLAIN_EVENT - TIMESTAMP_SIZE - 2 };

/* A copy of the cursor's state that can live in registers. */
struct plain_run {
    const uint8_t *next;
    size_t events_left; /* This many events surely fit the batch and the chunk. */
    ticks time;
    struct cursor *cursor;
    struct steady_clock steady;
    const uint32_t *regions; /* At least LOW_REGION_IDS. */
    size_t region_count;
};

static inline size_t plain_events_at_hand(const struct cursor *cursor, const struct batch *batch) {
    const struct bytes *records = &cursor->chunk.records;
    return records->big_endian
               ? 0
               : SMALLER(BATCH_SIZE - batch->count, bytes_left(records) / LONGEST_PLAIN_EVENT);
}

static inline struct plain_run plain_begin(struct cursor *cursor, const struct batch *batch) {
    const index_array *regions = &cursor->translation->tables[ID_REGION]->regions;
    return (struct plain_run){cursor->chunk.records.next,
                              plain_events_at_hand(cursor, batch),
                              cursor->time,
                              cursor,
                              cursor->steady,
                              regions->items,
                              regions->count};
}

/* Counts the events taken into the batch, whether or not they were stored there. */
static inline void plain_end(struct cursor *cursor, struct batch *batch,
                             const struct plain_run *run) {
    size_t taken = plain_events_at_hand(cursor, batch) - run->events_left;
    batch->count += taken;
    cursor->events += taken;
    cursor->chunk.records.next = run->next;
    cursor->offset = (size_t)(run->next - cursor->file.data);
    cursor->time = run->time;
}

/* Takes the next event's timestamp, if it has one. Returns false if that is not plain. */
static inline bool plain_take_time(struct plain_run *run) {
    __builtin_prefetch(run->next + PREFETCH_DISTANCE);
    if (UNLIKELY(*run->next != RECORD_TIMESTAMP))
        return true;
    uint64_t raw = load_little_endian(run->next + 1);
    ticks time = raw + run->steady.shift;
    if (UNLIKELY(time < run->time || time >= run->steady.until)) {
        if (!cursor_steady_from(run->cursor, raw, run->time))
            return false;
        run->steady = run->cursor->steady;
        time = raw + run->steady.shift;
    }
    run->time = time;
    run->next += TIMESTAMP_SIZE;
    return true;
}

/* Undoes plain_take_time. A timestamp that repeats the one before stays taken. */
static inline void plain_return_time(struct plain_run *run, ticks time_before) {
    run->next -= run->time != time_before ? TIMESTAMP_SIZE : 0;
    run->time = time_before;
}

/* plain_head gives the next record's id and the byte after it, to compare with these. */
enum {
    SHORT_ENTER = RECORD_ENTER | 1 << 8,
    SHORT_LEAVE = RECORD_LEAVE | 1 << 8,
    SHORT_CALL_SIZE = 3
};

static inline unsigned plain_head(const struct plain_run *run) {
    uint16_t head;
    memcpy(&head, run->next, sizeof head);
    return le16toh(head);
}

static inline uint32_t plain_short_region(const struct plain_run *run) {
    return run->regions[run->next[2]];
}

struct plain_call {
    size_t size;   /* With its attributes; 0 if no plain enter or leave comes next. */
    size_t record; /* The size of those attributes. */
    uint32_t region;
    bool enters;
};

/* A call may have a short list of attributes, such as its site. Branching on the region's count
 * byte, and not adding it, lets the processor run ahead to the next event. */
static inline struct plain_call plain_call(const struct plain_run *run) {
    enum { LONGEST_CALL = 4 };
    const uint8_t *record = run->next;
    if (record[0] == RECORD_ATTRIBUTES && record[1] <= LONGEST_PLAIN_PAYLOAD - LONGEST_CALL)
        record += 2 + record[1];
    struct plain_call call = {.record = (size_t)(record - run->next),
                              .enters = *record == RECORD_ENTER};
    if (!call.enters && *record != RECORD_LEAVE)
        return call;
    if (LIKELY(record[1] == 1)) {
        call.region = run->regions[record[2]];
        call.size = call.record + SHORT_CALL_SIZE;
        return call;
    }
    uint32_t local = record[1] == 2 ? record[2] | (uint32_t)record[3] << 8 : 0;
    if (record[1] <= 2 && local < run->region_count) {
        call.region = run->regions[local];
        call.size = call.record + 2 + record[1];
    }
    return call;
}

/* Whether the next record is for plain_call, if it is plain at all. */
static inline bool plain_may_move_stack(const struct plain_run *run) {
    return event_moves_stack(layouts[*run->next].kind) || *run->next == RECORD_ATTRIBUTES;
}

/* The size of any other record that comes next, or 0 if it is not plain. */
static inline size_t plain_other(const struct plain_run *run) {
    const uint8_t *record = run->next;
    const struct layout *layout = &layouts[record[0]];
    unsigned largest = layout->bare_size ? layout->bare_size : LONGEST_PLAIN_PAYLOAD;
    return layout->name && record[1] <= largest ? 2 + (size_t)record[1] : 0;
}

static inline void plain_fill_event(const struct plain_run *run, const struct batch *batch,
                                    uint8_t kind, struct event *event) {
    event->time = run->time;
    event->record = (uint32_t)(run->next - batch->chunk.next);
    event->attributes = 0;
    event->kind = kind;
}

static inline void plain_pass(struct plain_run *run, size_t size) {
    run->next += size;
    run->events_left--;
}

#endif
