/* The editors that only a cut needs. Each takes a rank's EDITED_KINDS by time, and notes in its
 * edits what must change. Each starts zeroed but for its first members, and its `finish` frees it.
 */
#ifndef TVIEW_EXPORT_CUT_EDITORS_H
#define TVIEW_EXPORT_CUT_EDITORS_H

#include "export/cut/task_editor.h"
#include "export/postings.h"
#include "load/trace.h"
#include "otf2/write/writer.h"

/* The collectives of one communicator or RMA window, numbered in the order of their starts. */
struct collective_series {
    uint64_t scope;
    uint64_t count;
    uint64_t first; /* From here up to `end`, they lie within the window. */
    uint64_t end;
};

typedef KEYED(struct collective_series) collective_table;

/* Reads all selected ranks, to find the collectives that lie within the window on each. */
collective_table find_whole_collectives(const struct trace *trace,
                                        const struct selection *selection,
                                        const cancel_token *cancel);

/* Keeps each collective on all selected members or on none. Readers take the k-th on a
 * communicator to be one operation, so a single one too many would shift all the rest. */
struct collective_editor {
    const struct definitions *definitions;
    struct range window;
    const collective_table *whole; /* These two are NULL during find_whole_collectives. */
    struct edits *edits;

    collective_table own;
    struct postings started;
    struct request_tracker tracker;
    const struct lane_event *scanned; /* The record that is being tracked, and its fields. */
    struct record record;
};

/* These work as in export/message_editor.h. */
bool collective_editor_add(struct collective_editor *editor, const struct lane_event *record);
bool collective_editor_add_test(struct collective_editor *editor, uint64_t request,
                                struct mark mark);
void collective_editor_finish(struct collective_editor *editor);

/* Edits the other paired records. What the window's begin cuts is opened again, and what its end
 * cuts is closed. But a transfer that began earlier is dropped, and a resource stays open. */
struct bracket_editor {
    const struct index *index;
    struct edits *edits;
    struct writer *writer;

    bool window_reached;
    size_t awaited;            /* Open operations that began before the window's end. */
    bool operation_followable; /* One that a record may follow has been closed in the window. */
    struct record record;
    struct map by_key;
    ARRAY(struct open_bracket) slots;
    index_array free_slots;
};

void bracket_editor_add(struct bracket_editor *editor, const struct lane_event *record);
void bracket_editor_finish(struct bracket_editor *editor, struct query *query);

/* Moves single records to the window's edge if their effect lies in it: the tracer's flushes and
 * pauses, and the ending of a rank that hangs. */
struct lasting_records {
    struct edits *edits;
    bool holds_kill;

    bool is_off;
    struct mark turned_off;
    struct record off;
    bool has_program_begin;
    struct record program_begin;
};

void lasting_records_add(struct lasting_records *lasting, const struct lane_event *record);
/* Comes after the editor of messages has finished. */
void lasting_records_finish(struct lasting_records *lasting, struct query *query);

/* Gives a rank's counters a sample at each edge of the window that lies between two of theirs. */
void edit_counters(struct edits *edits, struct query *query);

/* These two write one lane as edited, and return how many events they wrote. The first is for a cut
 * of everything, and mends nothing. */
uint64_t copy_lane(struct query *query, uint32_t lane, const struct edits *edits,
                   struct writer *writer);
uint64_t cut_lane(struct query *query, uint32_t lane, const struct task_editor *tasks,
                  struct writer *writer);

#endif
