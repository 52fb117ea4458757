#include "export/postings.h"

#include <string.h>

uint64_t postings_start(struct postings *postings, struct mark first) {
    size_t waiting = postings->queue.count - postings->head;
    if (postings->head > waiting) {
        memmove(postings->queue.items, postings->queue.items + postings->head,
                waiting * sizeof(struct posting));
        postings->first_number += postings->head;
        postings->queue.count = waiting;
        postings->head = 0;
    }
    array_push(&postings->queue,
               (struct posting){.outcome = OUTCOME_NEVER_ENDED, .first = first, .last = first});
    return postings->first_number + postings->queue.count - 1;
}

uint64_t postings_open(struct postings *postings, const struct lane_event *record,
                       const struct edits *edits) {
    uint64_t number = postings_start(postings, mark_of(record));
    if (edits && edits->hangs && record->event->time < edits->window.begin)
        record_decode(&postings_at(postings, number)->opener, record->batch, record->event);
    return number;
}

void postings_end(struct postings *postings, uint64_t number, enum outcome outcome,
                  const struct lane_event *record) {
    struct posting *posting = postings_at(postings, number);
    posting->outcome = outcome;
    if (outcome == OUTCOME_COMPLETED)
        posting->last = mark_of(record);
}

static bool keep_incomplete(struct posting *posting, struct edits *edits) {
    if (posting->outcome == OUTCOME_CANCELLED)
        return false;
    if (posting->outcome != OUTCOME_NEVER_ENDED || !posting->opener.name)
        return posting->first.time >= edits->window.begin;
    edits_repeat(edits, posting->first, posting->opener);
    posting->opener = (struct record){0};
    return true;
}

void postings_release(struct postings *postings, bool at_end, struct edits *edits,
                      posting_judge *stays, void *context) {
    for (; postings->head < postings->queue.count; postings->head++) {
        struct posting *posting = &postings->queue.items[postings->head];
        if (posting->outcome == OUTCOME_NEVER_ENDED && !at_end)
            return;
        bool kept = posting->outcome == OUTCOME_COMPLETED
                        ? stays(context, posting)
                        : edits && keep_incomplete(posting, edits);
        if (!kept && edits) {
            edits_drop(edits, posting->first);
            edits_drop(edits, posting->last);
            array_each(test, &posting->tests)
                edits_drop(edits, *test);
        }
        array_free(&posting->tests);
        record_free(&posting->probed);
        record_free(&posting->opener);
    }
    if (at_end)
        array_free(&postings->queue);
}

bool postings_wait_before(const struct postings *postings, ticks time) {
    return postings->head < postings->queue.count &&
           postings->queue.items[postings->head].first.time < time;
}
