#include "otf2/cursor.h"

#include "otf2/layouts.h"

enum { TIMESTAMP_SIZE = 9, PREFETCH_DISTANCE = 1024 };
/* A timestamp, and a record whose length fits in one byte. */
enum { LONGEST_PLAIN_EVENT = TIMESTAMP_SIZE + 2 + 254 };

int cursor_open(struct cursor *cursor, const struct archive *archive, uint32_t lane) {
    *cursor = (struct cursor){.translation = translation_of(archive, lane), .from_start = true};
    cursor->clock = clock_piece_at(cursor->translation, 0);
    return mapping_acquire(archive, lane, &cursor->file);
}

void cursor_close(struct cursor *cursor) {
    mapping_release(cursor->translation->archive, cursor->translation->lane);
}

void cursor_seek(struct cursor *cursor, size_t offset, ticks time) {
    cursor->state = CURSOR_READING;
    cursor->offset = offset;
    cursor->time = time;
    cursor->from_start = false;
}

size_t cursor_offset_of(const struct cursor *cursor, const struct batch *batch,
                        const struct event *event) {
    return (size_t)(batch->chunk.next - cursor->file.data) + event->record;
}

void cursor_reject(struct cursor *cursor, struct batch *batch, const struct event *event) {
    size_t kept = (size_t)(event - batch->events);
    cursor->state = CURSOR_CORRUPT;
    cursor->offset = cursor_offset_of(cursor, batch, event);
    cursor->events -= batch->count - kept;
    batch->count = kept;
}

/* The size of a record that starts with its id and one length or count byte, else 0. */
static inline size_t plain_record_size(const uint8_t *record) {
    const struct layout *layout = &layouts[record[0]];
    unsigned largest = !layout->bare ? 254 : layout->fields[0] == FIELD_C64 ? 8 : 4;
    return record[0] >= RECORD_FIRST_EVENT && record[1] <= largest ? 2 + (size_t)record[1] : 0;
}

/* The size of an enter or leave whose region id takes at most two bytes, else 0. Branching on the
 * count byte, and not adding it, lets the processor run ahead to the next event. */
static inline size_t short_call_size(const uint8_t *record, uint32_t *local) {
    if (LIKELY(record[1] == 1)) {
        *local = record[2];
        return 3;
    }
    if (record[1] == 2) {
        *local = record[2] | (uint32_t)record[3] << 8;
        return 4;
    }
    *local = 0;
    return record[1] == 0 ? 2 : 0;
}

/* Nearly all of the time of opening a trace is spent here. Decodes events of the usual shape, and
 * stops before anything else, for read_any_event to deal with. */
NEVER_INLINE static void read_plain_events(struct cursor *cursor, struct bytes *records,
                                           struct batch *batch) {
    if (records->big_endian || bytes_left(records) <= LONGEST_PLAIN_EVENT)
        return;
    const uint8_t *const chunk = batch->chunk.next;
    const uint8_t *const safe_end = records->end - LONGEST_PLAIN_EVENT;
    const index_array regions = cursor->translation->tables[ID_REGION]->regions;
    const struct clock_piece clock = cursor->clock;
    const uint8_t *next = records->next;
    struct event *event = &batch->events[batch->count];
    ticks time = cursor->time;

    for (; event < batch->events + BATCH_SIZE && next < safe_end; event++) {
        __builtin_prefetch(next + PREFETCH_DISTANCE);
        if (LIKELY(*next == RECORD_TIMESTAMP)) {
            uint64_t raw = load_little_endian(next + 1);
            ticks corrected = clock_correct(&clock, raw);
            if (UNLIKELY(raw - clock.first > clock.last - clock.first || corrected < time ||
                         corrected > LATEST_TIME))
                break;
            time = corrected;
            next += TIMESTAMP_SIZE;
        }
        size_t size;
        if (LIKELY(*next == RECORD_ENTER || *next == RECORD_LEAVE)) {
            uint32_t local;
            size = short_call_size(next, &local);
            if (UNLIKELY(size == 0 || local >= regions.count))
                break;
            event->region = regions.items[local];
            event->kind = (uint8_t)(*next - RECORD_ENTER + EVENT_ENTER);
        } else {
            size = plain_record_size(next);
            if (UNLIKELY(size == 0))
                break;
            event->kind = (uint8_t)kind_of_record(*next);
        }
        event->time = time;
        event->record = (uint32_t)(next - chunk);
        event->attributes = 0;
        next += size;
    }
    batch->count = (size_t)(event - batch->events);
    records->next = next;
    cursor->time = time;
}

static void set_time(struct cursor *cursor, uint64_t raw) {
    if (raw < cursor->clock.first || raw > cursor->clock.last)
        cursor->clock = clock_piece_at(cursor->translation, raw);
    ticks time = clock_correct(&cursor->clock, raw);
    if (time >= cursor->time)
        cursor->time = SMALLER(time, LATEST_TIME);
    else if (cursor->backward_steps++ == 0)
        cursor->first_backward_step = cursor->time;
}

static void read_event_record(const struct cursor *cursor, uint8_t id, struct bytes *records,
                              struct event *event) {
    event->time = cursor->time;
    event->kind = (uint8_t)kind_of_record(id);
    if (id == RECORD_ENTER || id == RECORD_LEAVE)
        event->region = translate_region(cursor->translation, bytes_c32(records));
    else if (layouts[id].bare)
        bytes_compressed(records, layouts[id].fields[0] == FIELD_C64 ? 8 : 4);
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
static void pass_mark(struct cursor *cursor, uint8_t mark, const struct chunk *chunk,
                      size_t next_chunk) {
    if (cursor->from_start && cursor->events < chunk->last_event)
        cursor->state = CURSOR_CORRUPT;
    else if (mark == MARK_END_OF_FILE)
        cursor->state = CURSOR_FINISHED;
    else
        cursor->offset = next_chunk;
}

static void read_from_chunk(struct cursor *cursor, struct batch *batch) {
    const struct mapped_file *file = &cursor->file;
    size_t chunk_size = cursor->translation->archive->anchor.event_chunk_size;
    size_t start = cursor->offset - cursor->offset % chunk_size;
    struct chunk chunk = chunk_open(file->data, file->size, start, chunk_size);
    struct bytes *records = &chunk.records;
    batch->chunk = *records;
    batch->chunk.next = file->data + start;
    if (cursor->offset > start)
        records->next = file->data + cursor->offset;

    uint8_t id = RECORD_FIRST_EVENT;
    while (batch->count < BATCH_SIZE && id >= RECORD_FIRST_EVENT && !bytes_failed(records)) {
        read_plain_events(cursor, records, batch);
        cursor->offset = (size_t)(records->next - file->data);
        if (batch->count < BATCH_SIZE)
            id = read_any_event(cursor, records, batch);
    }
    cursor->events += batch->count;
    if (bytes_failed(records)) {
        bool cut = records->fault == BYTES_EXHAUSTED && records->end == file->data + file->size;
        cursor->state = cut ? CURSOR_CUT : CURSOR_CORRUPT;
    } else if (id < RECORD_FIRST_EVENT) {
        pass_mark(cursor, id, &chunk, start + chunk_size);
    } else {
        cursor->offset = (size_t)(records->next - file->data);
    }
}

bool cursor_read(struct cursor *cursor, struct batch *batch) {
    batch->translation = cursor->translation;
    batch->count = 0;
    while (batch->count == 0 && cursor->state == CURSOR_READING) {
        if (cursor->offset >= cursor->file.size)
            cursor->state = CURSOR_CUT;
        else
            read_from_chunk(cursor, batch);
    }
    return batch->count > 0;
}
