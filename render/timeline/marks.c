/* Draws marks along the top of the bars, for background activity and for search hits. */
#include "render/timeline/band_painter.h"

#include "index/mpi/io.h"
#include "index/mpi/nonblocking.h"
#include "index/query/tracer_overhead.h"
#include "model/intervals.h"

#include <stdlib.h>

enum { LONGEST_BOLD_RUN = 3 };

/* Later ones cover earlier ones. */
enum mark { MARK_COLLECTIVE, MARK_IO, MARK_FLUSH, MARK_OFF, MARK_ANOMALY, MARK_HIT, MARKS };

static const struct {
    const char *name; /* In the legend; NULL where another key says it. */
    struct paint paint;
} looks[MARKS] = {
    [MARK_COLLECTIVE] = {"collective under way", {.role = ROLE_ONE_SIDED_LINE}},
    [MARK_IO] = {"I/O under way", {.role = ROLE_REGION, .group = GROUP_IO}},
    [MARK_FLUSH] = {"buffer flush", {.role = ROLE_WARNING}},
    [MARK_OFF] = {"measurement off", {.role = ROLE_MISSING}},
    [MARK_ANOMALY] = {"anomaly", {.role = ROLE_WARNING}},
    [MARK_HIT] = {NULL, {.role = ROLE_HIT}},
};

/* These anomalies distort a lane's calls, and leave no other sign in the picture. */
static const enum anomaly_kind marked_kinds[] = {ANOMALY_CORRUPT_FIELDS, ANOMALY_TIME_BACKWARDS,
                                                 ANOMALY_STRAY_TIME,     ANOMALY_STRAY_LEAVE,
                                                 ANOMALY_MISSING_LEAVE,  ANOMALY_UNENDED_STATE};

static bool has_anomalies(const struct index *index) {
    return atomic_load(&index->complete) && index->anomalies.count > 0;
}

/* The index knows only the first of each kind. */
static void mark_anomalies(const struct index *index, uint32_t lane, const struct bins *bins,
                           uint8_t *marks) {
    for (size_t i = 0; i < COUNT_OF(marked_kinds) && has_anomalies(index); i++) {
        struct anomaly key = {.kind = marked_kinds[i], .lane = lane};
        const struct anomaly *found = bsearch(&key, index->anomalies.items, index->anomalies.count,
                                              sizeof key, compare_kind_and_lane);
        if (found && range_holds(bins->window, found->first))
            marks[bins_find(bins, found->first)] |= 1U << MARK_ANOMALY;
    }
}

static bool take_first(void *span, const struct nonblocking *collective) {
    *(struct range *)span =
        (struct range){collective->span.begin, interval_reach(collective->span)};
    return false;
}

/* One search for each run of bins, however many collectives a bin holds. */
static void mark_collectives(const struct index *index, uint32_t lane, const struct bins *bins,
                             uint8_t *marks) {
    struct range span;
    for (uint32_t bin = 0; bin < bins->count &&
                           !collectives_outstanding(
                               index, lane, (struct range){bins_edge(bins, bin), bins->window.end},
                               take_first, &span);)
        for (bin = LARGER(bin, bins_find(bins, span.begin)); bin <= bins_find(bins, span.end - 1);
             bin++)
            marks[bin] |= 1U << MARK_COLLECTIVE;
}

static void mark_band(void *context, size_t band, struct query *query) {
    const struct timeline *timeline = context;
    const struct index *index = timeline->trace->index;
    const struct bins *bins = &timeline->layout.bins;
    struct band_survey *own = &timeline->survey.bands.items[band];
    uint8_t *marks = own->marks;
    bool *io = memory_new(bins->count, sizeof *io);
    bool *hits = memory_new(bins->count, sizeof *hits);
    uint8_t *overheads = memory_new(bins->count, sizeof *overheads);
    array_each(lane, &own->lanes) {
        if (timeline->hits.count > 0)
            columns_mark_hits(query, *lane, own->depth, bins, &timeline->hits.set, hits);
        if (own->depth != INNERMOST)
            continue;
        io_mark_bins(index, *lane, bins, io);
        tracer_overheads_mark_bins(index, *lane, bins, overheads);
        mark_collectives(index, *lane, bins, marks);
        mark_anomalies(index, *lane, bins, marks);
    }
    for (uint32_t bin = 0; bin < bins->count; bin++) {
        marks[bin] |= io[bin] ? 1U << MARK_IO : 0;
        marks[bin] |= hits[bin] ? 1U << MARK_HIT : 0;
        marks[bin] |=
            overheads[bin] & TRACER_OVERHEAD_BIT(TRACER_OVERHEAD_FLUSH) ? 1U << MARK_FLUSH : 0;
        marks[bin] |=
            overheads[bin] & TRACER_OVERHEAD_BIT(TRACER_OVERHEAD_OFF) ? 1U << MARK_OFF : 0;
    }
    free(io);
    free(hits);
    free(overheads);
}

/* Brief operations would mark every column, so only a wide call shows that I/O is under way, and
 * only if its own colour does not. */
static void unmark_io(const struct band_survey *band) {
    uint32_t bin = 0;
    array_each(stretch, &band->columns.stretches) {
        for (; bin < (stretch->class_id == GROUP_IO ? stretch->end : stretch->first); bin++)
            band->marks[bin] &= (uint8_t) ~(1U << MARK_IO);
        bin = stretch->end;
    }
    for (; bin < band->columns.count; bin++)
        band->marks[bin] &= (uint8_t) ~(1U << MARK_IO);
}

static bool has_marks(const struct timeline *timeline) {
    const struct index *index = timeline->trace->index;
    array_each(lane, &timeline->rows.lanes)
        if (tree_kinds(index_tree(index, *lane)) & kind_bit(EVENT_COLLECTIVE_START))
            return true;
    return timeline->hits.count > 0 || io_present(index) || tracer_overheads_present(index) ||
           has_anomalies(index);
}

void survey_marks(struct timeline *timeline, const cancel_token *cancel) {
    struct survey *survey = &timeline->survey;
    uint32_t bins = timeline->layout.bins.count;
    if (!has_marks(timeline))
        return;
    array_each(band, &survey->bands)
        band->marks = memory_new(bins, sizeof *band->marks);
    queries_run(timeline->trace->index, timeline->trace->threads, survey->bands.count, mark_band,
                timeline, cancel);
    array_each(band, &survey->bands) {
        unmark_io(band);
        for (uint32_t bin = 0; bin < bins; bin++)
            survey->marks_shown |= band->marks[bin];
    }
}

void draw_mark_keys(const struct timeline *timeline, struct pen *pen) {
    for (enum mark mark = MARKS; mark-- > 0;)
        if (looks[mark].name && timeline->survey.marks_shown & 1U << mark)
            pen_key(pen, looks[mark].paint, looks[mark].name);
}

void draw_mark(const struct band_painter *painter, uint32_t first, uint32_t end,
               struct paint paint) {
    struct area area = area_of(painter, first, end);
    area.height = painter->display->surface.is_terminal ? 1 : CLAMP(area.height / 4, 1, 8);
    display_add(painter->display, ITEM_BOX, area, paint);
}

/* What nobody asked to see must not cover a lane's shares: in a picture, it lies above them. */
static void draw_thin_mark(const struct band_painter *painter, uint32_t first, uint32_t end,
                           struct paint paint) {
    struct area area = area_of(painter, first, end);
    if (!painter->display->surface.is_terminal) {
        area.height = CLAMP(painter->band->gap / 2, 1, 4);
        area.y -= area.height;
    }
    display_add(painter->display, ITEM_MARK, area, paint);
}

static bool has_stretch_at(const struct band_painter *painter, uint32_t bin) {
    array_each(stretch, &painter->survey->columns.stretches)
        if (stretch->first <= bin && bin < stretch->end)
            return true;
    return false;
}

static void draw_runs_of(const struct band_painter *painter, enum mark mark) {
    uint32_t count = painter->timeline->layout.bins.count;
    for (uint32_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && painter->survey->marks[end] & 1U << mark;)
            end++;
        if (end == first)
            continue;
        /* A crowd of brief hits would hide the lane under a band that looks like their time. */
        bool is_crowd =
            end - first > LONGEST_BOLD_RUN && !has_stretch_at(painter, (first + end) / 2);
        bool is_bold = mark == MARK_HIT
                           ? !is_crowd
                           : mark == MARK_ANOMALY && painter->display->surface.is_terminal;
        (is_bold ? draw_mark : draw_thin_mark)(painter, first, end, looks[mark].paint);
    }
}

static void draw_lit_fragments(const struct band_painter *painter) {
    const struct timeline *timeline = painter->timeline;
    const struct bins *bins = &timeline->layout.bins;
    uint32_t drawn_until = 0;
    array_each(fragment, timeline->lit) {
        struct range span = {fragment->span.begin, interval_reach(fragment->span)};
        uint32_t place = timeline->rows.row_of_lane[fragment->lane] - painter->band->first_row;
        if (place >= painter->band->row_count || range_overlap(span, bins->window) == 0)
            continue;
        uint32_t end = bins_find(bins, span.end - 1) + 1;
        if (end > drawn_until)
            draw_mark(painter, bins_find(bins, span.begin), end, paint_of(ROLE_CHOSEN_LINE));
        drawn_until = end;
    }
}

void draw_marks(const struct band_painter *painter) {
    const struct timeline *timeline = painter->timeline;
    for (enum mark mark = 0; mark < MARKS; mark++)
        if (timeline->survey.marks_shown & 1U << mark)
            draw_runs_of(painter, mark);
    if (timeline->lit)
        draw_lit_fragments(painter);
}
