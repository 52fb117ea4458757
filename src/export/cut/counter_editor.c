#include "export/cut/editors.h"

#include "otf2/write/clipping.h"

struct sample {
    struct mark mark;
    struct record record;
};

struct lane_samples {
    const struct archive *archive;
    struct edits *edits;
    KEYED(struct sample) latest; /* By metric. */
    size_t open;                 /* How many of those lie before the window's end. */
};

static void clip_stretch(struct lane_samples *lane, struct sample *earlier, struct sample *later) {
    struct edits *edits = lane->edits;
    struct range span = {earlier->mark.time, later->mark.time};
    if (range_overlap(span, edits->window) == 0 ||
        (span.begin >= edits->window.begin && span.end < edits->window.end))
        return;
    clip_samples(lane->archive, &earlier->record, &later->record, span, edits->window);
    edits_move_inside(edits, earlier->mark, earlier->mark, record_copy(&earlier->record));
    edits_move_inside(edits, later->mark, earlier->mark, record_copy(&later->record));
}

/* Swaps `next` with its metric's latest sample, whose record is then decoded into again. */
static void follow_sample(struct lane_samples *lane, struct sample *next) {
    ticks end = lane->edits->window.end;
    uint64_t metric = next->record.fields.items[0];
    struct sample *latest = keyed_at(&lane->latest, metric, (struct sample){.mark.time = NO_TIME});
    if (latest->mark.time != NO_TIME)
        clip_stretch(lane, latest, next);
    lane->open += next->mark.time < end;
    lane->open -= latest->mark.time < end;
    struct sample spare = *latest;
    *latest = *next;
    *next = spare;
}

static void edit_lane(struct edits *edits, struct query *query, uint32_t number) {
    struct lane_samples lane = {.archive = query->index->archive, .edits = edits};
    struct sample next = {0};
    struct event_iterator events =
        events_of_lane(query, number, kind_bit(EVENT_COUNTER), ALL_TIME, FORWARD);
    events_each(found, &events) {
        next.mark = mark_of(found);
        if (next.mark.time >= edits->window.end && lane.open == 0)
            break;
        if (record_decode(&next.record, found->batch, found->event))
            follow_sample(&lane, &next);
    }
    /* A sample would make a thread that has ended live until the window. */
    bool lives = query->index->definitions->lanes.items[number].kind == LANE_METRIC ||
                 tree_range(index_tree(query->index, number)).end >= edits->window.begin;
    array_each(last, &lane.latest) {
        if (lives && last->mark.time < edits->window.begin &&
            sample_holds(lane.archive, &last->record))
            edits_repeat(edits, last->mark, record_copy(&last->record));
        record_free(&last->record);
    }
    record_free(&next.record);
    keyed_free(&lane.latest);
}

void edit_counters(struct edits *edits, struct query *query) {
    rank_each_lane(lane, edits)
        if (index_tree(query->index, lane)->events > 0)
            edit_lane(edits, query, lane);
}
