/* What must change in one rank's records for a window of them to stand alone. */
#ifndef TVIEW_EXPORT_EDITS_H
#define TVIEW_EXPORT_EDITS_H

#include "base/keyed.h"
#include "index/query/events.h"
#include "otf2/events/record.h"

/* Where a record stands. */
struct mark {
    ticks time;
    position position;
    uint32_t lane;
};

static inline struct mark mark_of(const struct lane_event *record) {
    return (struct mark){record->event->time, record->step, record->lane};
}

/* Returns false if the step has no record, or a corrupt one. The caller frees it either way. */
bool record_at(struct query *query, uint32_t lane, position step, struct record *record);

/* The kinds of records that the editors take: all but calls and counters. */
#define EDITED_KINDS                                                                               \
    (~(kind_bit(EVENT_ENTER) | kind_bit(EVENT_LEAVE) | kind_bit(EVENT_COUNTER) |                   \
       kind_bit(EVENT_CONTEXT_ENTER) | kind_bit(EVENT_CONTEXT_LEAVE)))

/* A record to add at an edge of the window. */
struct addition {
    position opened; /* Where its bracket began, which says how it nests among the calls. */
    struct record record;
};

typedef ARRAY(struct addition) addition_array;

struct replacement {
    struct record record;
    struct message_event envelope;
};

struct lane_edits {
    size_t first_leaf;
    byte_array dropped;
    addition_array at_begin; /* Both are in the order in which to write them. */
    addition_array at_end;
    KEYED(struct replacement) replacements; /* By position. */
};

#define FIRST_INNERMOST (NO_POSITION / 2)

struct edits {
    struct range window;
    uint32_t rank;
    uint32_t first_lane;
    uint32_t lane_count;
    ticks last_time;    /* Of the rank's events. */
    position innermost; /* Past all real positions, and counts up. */
    /* The rank was killed in some calls, which the cut leaves open, with all that they wait for. */
    bool hangs;
    struct lane_edits *lanes;
};

struct edits edits_new(const struct index *index, uint32_t rank, struct range window);
/* Puts the additions in order. */
void edits_finish(struct edits *edits);
void edits_free(struct edits *edits);

static inline struct lane_edits *edits_of(const struct edits *edits, uint32_t lane) {
    return &edits->lanes[lane - edits->first_lane];
}

/* Whether the rank goes on past the window, so that what is open there must be closed. */
static inline bool edits_outlive_window(const struct edits *edits) {
    return !edits->hangs && edits->last_time >= edits->window.end;
}

/* Takes over a record from before the window, and repeats it at the begin, in the same call. */
void edits_repeat(struct edits *edits, struct mark mark, struct record record);
/* Puts `record` in the place of the one at `mark`, or at the window's nearer edge. It belongs to
 * what began at `opened`. Takes it over. */
void edits_move_inside(struct edits *edits, struct mark mark, struct mark opened,
                       struct record record);
/* Does nothing to a record outside the window. */
void edits_drop(struct edits *edits, struct mark mark);
/* Takes over the record. */
void edits_replace(struct edits *edits, struct mark mark, struct replacement replacement);

/* These two take a position in the window. The second returns NULL if there is none. */
bool edits_dropped(const struct lane_edits *lane, position where);
const struct replacement *edits_replacement(const struct lane_edits *lane, position where);

#endif
