/* The one decoder of event files. It works on the mapped bytes, checks every bound, and can resume
 * wherever it once stood. A cursor belongs to one thread. */
#ifndef TVIEW_OTF2_EVENTS_CURSOR_H
#define TVIEW_OTF2_EVENTS_CURSOR_H

#include "model/anomaly.h"
#include "model/event.h"
#include "otf2/archive/mappings.h"
#include "otf2/definitions/translation.h"
#include "otf2/events/bytes.h"

enum { BATCH_SIZE = 256 };

/* Consecutive events of one chunk. otf2/events/fields.h reads their other fields, while the cursor
 * is open. */
struct batch {
    const struct translation *translation;
    struct bytes chunk;  /* From its header to its end. */
    size_t chunk_offset; /* In the file. */
    size_t count;
    struct event events[BATCH_SIZE];
};

enum cursor_state { CURSOR_READING, CURSOR_FINISHED, CURSOR_CUT, CURSOR_CORRUPT };

struct cursor {
    const struct translation *translation;
    struct mapped_file file;
    enum cursor_state state;
    struct chunk chunk; /* The chunk of the batch being read. */
    size_t offset;      /* Just past the last event, or at the damage. */
    ticks time;         /* Corrected by the clock offsets, and never decreasing. */
    struct clock_piece clock;
    struct steady_clock steady; /* Holds from `time` on. */
    uint64_t events;            /* Read so far. */
    bool from_start;            /* If so, `events` can be checked against the chunks' headers. */
    uint64_t backward_steps;
    ticks first_backward_step;
    uint64_t timestamp; /* The latest that cursor_read_event met, as it is in the file. */
    uint64_t stray_timestamps;
    uint64_t first_stray_timestamp;
    ticks first_stray_time; /* The time that it was given instead. */
};

/* Returns 0, after which the cursor must be closed, or an errno value. */
int cursor_open(struct cursor *cursor, const struct archive *archive, uint32_t lane);
int cursor_open_with(struct cursor *cursor, const struct translation *translation);
void cursor_close(struct cursor *cursor);

/* The time of a timestamp on a lane's clock; 0 if the correction takes off more than it has. */
ticks time_of_timestamp(const struct translation *translation, uint64_t raw);

/* Resumes at an `offset` that a cursor on this lane once had. `time` is the next event's. */
void cursor_seek(struct cursor *cursor, size_t offset, ticks time);

/* Returns false when no event is left; `state` then says why. Reading from the same offset always
 * gives the same batch. */
bool cursor_read(struct cursor *cursor, struct batch *batch);

/* The steps of cursor_read, for a caller that runs otf2/events/plain.h between them. Each adds one
 * event to the batch; the second returns false when the batch is complete. */
bool cursor_begin_batch(struct cursor *cursor, struct batch *batch);
bool cursor_read_event(struct cursor *cursor, struct batch *batch);

/* Sets `steady` to hold from a raw time on. Returns false if that is not after `previous`, or is
 * otherwise unusual. */
bool cursor_steady_from(struct cursor *cursor, uint64_t raw, ticks previous);

/* Declares an event of the latest batch corrupt: the batch, and the lane, end before it. */
void cursor_reject(struct cursor *cursor, struct batch *batch, const struct event *event);

/* Where in the file the record of an event of a batch begins. */
static inline size_t event_offset(const struct batch *batch, const struct event *event) {
    return batch->chunk_offset + event->record;
}

#endif
