/* Writes a new archive through libotf2, with the definitions of an open one. Several threads may
 * each write a lane at once. After a failure writing does nothing, and writer_finish reports it. */
#ifndef TVIEW_OTF2_WRITE_WRITER_H
#define TVIEW_OTF2_WRITE_WRITER_H

#include "model/selection.h"
#include "otf2/write/brackets.h"

struct writer;
struct lane_writer;

struct writer_plan {
    uint64_t longest_lane; /* The most bytes of one source file that will be copied. */
    /* All records will be copied, so what the source states about them stays, true or not. */
    bool is_whole;
    struct selection markers; /* Which of those to copy. */
};

/* Starts FOLDER/traces.otf2. Borrows `source`. Returns NULL on failure. */
struct writer *writer_open(const struct archive *source, const char *folder,
                           const struct writer_plan *plan, struct error *error);
bool writer_failed(const struct writer *writer);
/* How many records the closed lanes have left out. */
uint64_t writer_dropped(const struct writer *writer);
/* Both free the writer. Every lane must have been written for the first, if only as empty. */
bool writer_finish(struct writer *writer, struct error *error);
void writer_abandon(struct writer *writer);

/* See otf2/archive/cut_notes.h. Takes over the text. */
void writer_add_note(struct writer *writer, uint32_t lane, const char *name, char *text);
void writer_define_as_open(struct writer *writer, struct handle_state state);
/* States this count for a lane that is closed, in place of its true one. */
void writer_state_events(struct writer *writer, uint32_t lane, uint64_t count);

struct lane_writer *lane_writer_open(struct writer *writer, uint32_t lane);
/* Makes a lane that has just been opened last from and until these times, or NO_TIME. Where it has
 * no event then, a record that turns measurement on is added. */
void lane_writer_extend(struct lane_writer *lane, struct range span);
/* Returns how many events the lane has, apart from such records. */
uint64_t lane_writer_close(struct lane_writer *lane);

/* Times must not decrease. Records have the source's global ids. Those that libotf2 3.0 cannot
 * write are left out, and the archive notes that as damage. */
void write_record(struct lane_writer *lane, ticks time, const struct record *record);

/* `region` is one of ours. `original` may be NULL; it gives the attributes, and the choice among
 * regions of one name. Returns the id to leave with. */
uint32_t write_enter(struct lane_writer *lane, ticks time, uint32_t region,
                     const struct record *original);
/* The id that write_enter would use. */
uint32_t writer_region(struct lane_writer *lane, uint32_t region, const struct record *original);
void write_leave(struct lane_writer *lane, ticks time, uint32_t id, const struct record *original);

/* The id of the calling context that has one of our regions inside `parent`, which may be NONE. */
uint32_t writer_context(struct lane_writer *lane, uint32_t parent, uint32_t region);
void write_context_enter(struct lane_writer *lane, ticks time, uint32_t context);
void write_context_leave(struct lane_writer *lane, ticks time, uint32_t context);
/* Writes a sample with another stack, whose innermost `new_frames` began since the last event. */
void write_sample(struct lane_writer *lane, ticks time, uint32_t context, uint32_t new_frames,
                  const struct record *original);
/* A sample of one of the source's contexts, by its index, that the source has no record of. */
void write_added_sample(struct lane_writer *lane, ticks time, uint32_t context);

#endif
