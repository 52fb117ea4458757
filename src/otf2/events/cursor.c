#include "otf2/events/cursor.h"

#include "otf2/archive/contents.h"
#include "otf2/events/plain.h"

/* A corrupt timestamp may be smaller than what its clock takes off. */
static bool falls_below_zero(uint64_t raw, ticks time) {
    return (int64_t)(time - raw) < 0 && time > raw;
}

ticks time_of_timestamp(const struct translation *translation, uint64_t raw) {
    struct clock_piece clock = clock_piece_at(translation, raw);
    ticks time = clock_correct(&clock, raw);
    return falls_below_zero(raw, time) ? 0 : SMALLER(time, LATEST_TIME);
}

int cursor_open_with(struct cursor *cursor, const struct translation *translation) {
    *cursor = (struct cursor){.translation = translation, .from_start = true};
    cursor->clock = clock_piece_at(translation, 0);
    if (translation->repair.has_bounds) /* For stray events that come before all others. */
        cursor->time = time_of_timestamp(translation, translation->repair.first_timestamp);
    return mapping_acquire(translation->archive, translation->lane, &cursor->file);
}

int cursor_open(struct cursor *cursor, const struct archive *archive, uint32_t lane) {
    return cursor_open_with(cursor, translation_of(archive, lane));
}

void cursor_close(struct cursor *cursor) {
    mapping_release(cursor->translation->archive, cursor->translation->lane);
}

void cursor_seek(struct cursor *cursor, size_t offset, ticks time) {
    cursor->state = CURSOR_READING;
    cursor->offset = offset;
    cursor->time = time;
    cursor->steady.until = 0;
    cursor->from_start = false;
}

void cursor_reject(struct cursor *cursor, struct batch *batch, const struct event *event) {
    size_t kept = (size_t)(event - batch->events);
    cursor->state = CURSOR_CORRUPT;
    cursor->offset = event_offset(batch, event);
    cursor->events -= batch->count - kept;
    batch->count = kept;
}

bool cursor_steady_from(struct cursor *cursor, uint64_t raw, ticks previous) {
    const struct lane_repair *repair = &cursor->translation->repair;
    if (raw < cursor->clock.first || raw > cursor->clock.last || timestamp_is_stray(repair, raw))
        return false;
    struct steady_clock steady = clock_steady_from(&cursor->clock, raw);
    ticks time = raw + steady.shift;
    if (time < previous || time > LATEST_TIME || falls_below_zero(raw, time))
        return false;
    if (repair->has_bounds)
        steady.until = time + SMALLER(steady.until - time, repair->last_timestamp - raw);
    cursor->steady = steady;
    return true;
}

static void set_time(struct cursor *cursor, uint64_t raw) {
    cursor->timestamp = raw;
    if (timestamp_is_stray(&cursor->translation->repair, raw)) {
        if (cursor->stray_timestamps++ == 0) {
            cursor->first_stray_timestamp = raw;
            cursor->first_stray_time = cursor->time;
        }
        return;
    }
    if (raw < cursor->clock.first || raw > cursor->clock.last)
        cursor->clock = clock_piece_at(cursor->translation, raw);
    ticks time = clock_correct(&cursor->clock, raw);
    if (time >= cursor->time && !falls_below_zero(raw, time))
        cursor->time = SMALLER(time, LATEST_TIME);
    else if (cursor->backward_steps++ == 0)
        cursor->first_backward_step = cursor->time;
}

static uint32_t region_of(const struct translation *translation, uint32_t local) {
    const index_array *known = &translation->tables[ID_REGION]->regions;
    return local < known->count ? known->items[local] : translate_region(translation, local);
}

static void read_event_record(const struct cursor *cursor, uint8_t id, struct bytes *records,
                              struct event *event) {
    event->time = cursor->time;
    event->kind = (uint8_t)kind_of_record(id);
    if (id == RECORD_ENTER || id == RECORD_LEAVE)
        event->region = region_of(cursor->translation, bytes_c32(records));
    else if (layouts[id].bare_size)
        bytes_compressed(records, layouts[id].bare_size);
    else
        bytes_payload(records);
}

/* Reads one event of any shape. Returns its record id, or the mark that stands in its place; check
 * `records` for failure first. */
static uint8_t read_any_event(struct cursor *cursor, struct bytes *records, struct batch *batch) {
    struct event event = {0};
    for (;;) {
        uint32_t offset = (uint32_t)(records->next - batch->chunk.next);
        uint8_t id = bytes_u8(records);
        if (id == RECORD_TIMESTAMP) {
            uint64_t raw = bytes_fixed(records, 8);
            if (!bytes_failed(records))
                set_time(cursor, raw);
        } else if (id == RECORD_ATTRIBUTES) {
            event.attributes = offset;
            bytes_payload(records);
        } else if (id >= RECORD_FIRST_EVENT) {
            event.record = offset;
            read_event_record(cursor, id, records, &event);
            if (!bytes_failed(records))
                batch->events[batch->count++] = event;
            return id;
        } else {
            if (id != MARK_END_OF_CHUNK && id != MARK_END_OF_FILE)
                records->fault = BYTES_MALFORMED;
            return id;
        }
    }
}

/* Acts on the end of a chunk or of the file. Zeroed or overwritten bytes can look like either, but
 * then the header's count of events is not met. */
static void pass_mark(struct cursor *cursor, uint8_t mark, const struct batch *batch) {
    size_t chunk_size = cursor->translation->archive->anchor.event_chunk_size;
    if (cursor->from_start && cursor->events < cursor->chunk.last_event)
        cursor->state = CURSOR_CORRUPT;
    else if (mark == MARK_END_OF_FILE)
        cursor->state = CURSOR_FINISHED;
    else
        cursor->offset = (size_t)(batch->chunk.next - cursor->file.data) + chunk_size;
}

bool cursor_read_event(struct cursor *cursor, struct batch *batch) {
    if (batch->count == BATCH_SIZE || cursor->state != CURSOR_READING)
        return false;
    struct bytes *records = &cursor->chunk.records;
    uint8_t id = bytes_failed(records) ? MARK_END_OF_FILE : read_any_event(cursor, records, batch);
    if (bytes_failed(records)) {
        bool cut = records->fault == BYTES_EXHAUSTED &&
                   records->end == cursor->file.data + cursor->file.size;
        cursor->state = cut ? CURSOR_CUT : CURSOR_CORRUPT;
        return false;
    }
    if (id < RECORD_FIRST_EVENT) {
        pass_mark(cursor, id, batch);
        return false;
    }
    cursor->events++;
    cursor->offset = (size_t)(records->next - cursor->file.data);
    return true;
}

static void open_chunk(struct cursor *cursor, struct batch *batch) {
    const struct mapped_file *file = &cursor->file;
    size_t chunk_size = cursor->translation->archive->anchor.event_chunk_size;
    size_t start = cursor->offset - cursor->offset % chunk_size;
    cursor->chunk = chunk_open(file->data, file->size, start, chunk_size);
    batch->chunk = cursor->chunk.records;
    batch->chunk.next = file->data + start;
    batch->chunk_offset = start;
    if (cursor->offset > start)
        cursor->chunk.records.next = file->data + cursor->offset;
}

bool cursor_begin_batch(struct cursor *cursor, struct batch *batch) {
    batch->translation = cursor->translation;
    batch->count = 0;
    while (cursor->state == CURSOR_READING) {
        if (cursor->offset >= cursor->file.size) {
            cursor->state = CURSOR_CUT;
            break;
        }
        open_chunk(cursor, batch);
        if (cursor_read_event(cursor, batch))
            return true;
    }
    return false;
}

NEVER_INLINE static void read_plain_events(struct cursor *cursor, struct batch *restrict batch) {
    struct plain_run run = plain_begin(cursor, batch);
    for (struct event *event = &batch->events[batch->count];
         run.events_left > 0 && plain_take_time(&run); event++) {
        if (LIKELY((plain_head(&run) | 1) == SHORT_LEAVE)) {
            event->region = plain_short_region(&run);
            plain_fill_event(&run, batch, (uint8_t)(*run.next - RECORD_ENTER + EVENT_ENTER), event);
            plain_pass(&run, SHORT_CALL_SIZE);
            continue;
        }
        uint8_t id = *run.next;
        bool is_call = id == RECORD_ENTER || id == RECORD_LEAVE || id == RECORD_ATTRIBUTES;
        struct plain_call call = is_call ? plain_call(&run) : (struct plain_call){0};
        size_t size = is_call ? call.size : plain_other(&run);
        if (UNLIKELY(size == 0))
            break;
        plain_fill_event(&run, batch, layouts[run.next[call.record]].kind, event);
        event->region = call.region;
        event->attributes = call.record > 0 ? event->record : 0;
        event->record += (uint32_t)call.record;
        plain_pass(&run, size);
    }
    plain_end(cursor, batch, &run);
}

bool cursor_read(struct cursor *cursor, struct batch *batch) {
    if (!cursor_begin_batch(cursor, batch))
        return false;
    do
        read_plain_events(cursor, batch);
    while (cursor_read_event(cursor, batch));
    return true;
}
