/* Receives, or collectives, in the order in which they were started. That order pairs them with
 * their partners, but only their last records say with whom. */
#ifndef TVIEW_EXPORT_POSTINGS_H
#define TVIEW_EXPORT_POSTINGS_H

#include "export/edits.h"
#include "index/mpi/request_tracker.h"

struct posting {
    enum outcome outcome; /* OUTCOME_NEVER_ENDED while it is open. */
    struct mark first;
    struct mark last;
    ARRAY(struct mark) tests;
    struct message_event envelope; /* Of a receive. */
    struct record probed;          /* Of a receive that a probe began. */
    struct record opener;          /* Only if it lies before the window of a rank that hangs. */
    uint64_t scope;                /* Of a collective: its communicator or RMA window. */
};

/* A zeroed one is empty. A posting's number never changes, but its address does. */
struct postings {
    ARRAY(struct posting) queue;
    uint64_t first_number;
    size_t head;
};

uint64_t postings_start(struct postings *postings, struct mark first);
/* The same for a record that does nothing but start one. `edits` may be NULL. */
uint64_t postings_open(struct postings *postings, const struct lane_event *record,
                       const struct edits *edits);

static inline struct posting *postings_at(const struct postings *postings, uint64_t number) {
    return &postings->queue.items[number - postings->first_number];
}

/* `record` is read only if it completes the posting. */
void postings_end(struct postings *postings, uint64_t number, enum outcome outcome,
                  const struct lane_event *record);

/* Returns whether a complete posting stays in the cut. */
typedef bool posting_judge(void *context, struct posting *posting);

/* Judges those that no open one precedes, or at the end all, and drops the records of those that do
 * not stay. One that never completes stays as far as the window holds it. `edits` may be NULL. */
void postings_release(struct postings *postings, bool at_end, struct edits *edits,
                      posting_judge *stays, void *context);

/* Whether one that began before `time` is still to be judged, so that reading must go on. */
bool postings_wait_before(const struct postings *postings, ticks time);

#endif
