/* The strip that shows the whole run, with the window marked. */
#include "render/timeline/band_painter.h"

/* A frame sums so many ranks at once. Between frames, a step of the second size leaves no key
 * waiting. */
enum { MOST_RANKS_IN_FRAME = 64, RANKS_PER_STEP = 16 };

void overview_free(struct overview *overview) {
    sampler_free(overview->sampler);
    columns_free(&overview->columns);
    *overview = (struct overview){0};
}

/* Returns true if those were the last. */
static bool sum_ranks(struct timeline *timeline, size_t count, const cancel_token *cancel) {
    const struct definitions *definitions = timeline->trace->definitions;
    struct overview *overview = &timeline->overview;
    size_t end = SMALLER(overview->next_rank + count, definitions->ranks.count);
    struct query *query = query_open(timeline->trace->index, cancel);
    for (; overview->next_rank < end; overview->next_rank++) {
        const struct rank *rank = &definitions->ranks.items[overview->next_rank];
        if (rank->lane_count == 0 || definitions->lanes.items[rank->first_lane].kind == LANE_METRIC)
            continue;
        sampler_add(overview->sampler, query, rank->first_lane, INNERMOST);
        if (overview->has_waits)
            sample_waits(timeline, overview->sampler, query, rank->first_lane, INNERMOST);
    }
    query_close(query);
    if (end < definitions->ranks.count)
        return false;
    overview->columns = sampler_finish(overview->sampler);
    sampler_free(overview->sampler);
    overview->sampler = NULL;
    return true;
}

bool timeline_overview_is_pending(const struct timeline *timeline) {
    const struct overview *overview = &timeline->overview;
    return overview->sampler && overview->palette_key == timeline->palette.key &&
           trace_is_loaded(timeline->trace);
}

bool timeline_continue_overview(struct timeline *timeline) {
    return sum_ranks(timeline, RANKS_PER_STEP, NULL);
}

/* Starts over if anything has changed. Returns false if it was cancelled. */
static bool update_overview(struct timeline *timeline, const struct view *view, struct bins bins,
                            const cancel_token *cancel) {
    struct overview *overview = &timeline->overview;
    if (!timeline_update_palette(timeline, view, cancel))
        return false;
    bool has_waits = prepare_waits(timeline, view, cancel);
    if (cancelled(cancel))
        return false;
    const uint64_t inputs[] = {bins.count, bins.window.begin, bins.window.end, has_waits,
                               atomic_load(&timeline->trace->progress)};
    uint64_t key = hash_bytes(inputs, sizeof inputs, 0);
    if (key == overview->key && timeline->palette.key == overview->palette_key)
        return true;
    overview_free(overview);
    *overview = (struct overview){.key = key,
                                  .palette_key = timeline->palette.key,
                                  .has_waits = has_waits,
                                  .sampler = sampler_new(&timeline->palette.classes, bins, NONE)};
    if (timeline->trace->definitions->ranks.count <= MOST_RANKS_IN_FRAME)
        sum_ranks(timeline, MOST_RANKS_IN_FRAME, cancel);
    if (cancelled(cancel))
        overview_free(overview);
    return overview->palette_key != 0;
}

static void draw_shares(const struct timeline *timeline, const struct layout *whole,
                        struct display *display) {
    struct timeline strip = {.layout = *whole, .palette = timeline->palette};
    struct band band = {.y = whole->overview_y, .height = whole->surface.line_height};
    draw_stacks(&(struct band_painter){
        &strip, display, &band, &(struct band_survey){.columns = timeline->overview.columns}});
}

bool draw_overview(struct timeline *timeline, const struct view *view, const cancel_token *cancel,
                   struct display *display) {
    struct layout whole = timeline->layout;
    if (whole.overview_y == NOT_SHOWN)
        return true;
    whole.bins = bins_of(timeline_extent(timeline), (uint32_t)whole.plot.width);
    if (!update_overview(timeline, view, whole.bins, cancel))
        return false;

    uint32_t first = bins_find(&whole.bins, view->selection.window.begin);
    uint32_t last = bins_find(&whole.bins, view->selection.window.end - 1);
    if (!timeline->overview.sampler)
        draw_shares(timeline, &whole, display);
    int right = layout_x_of_bin(&whole, last + 1);
    right = SMALLER(right, whole.surface.width - 1);
    display_text(display, 0, whole.overview_y, whole.plot.x - 1, "  whole run", paint_of(ROLE_DIM));
    const int brackets[] = {layout_x_of_bin(&whole, first) - 1, right};
    for (size_t side = 0; side < COUNT_OF(brackets); side++) {
        struct area area = {brackets[side], whole.overview_y, 1, whole.surface.line_height};
        display_add(display, ITEM_BOX, area, paint_of(ROLE_NONE));
        display_text(display, area.x, area.y, 1, side ? "]" : "[", paint_of(ROLE_ACCENT))->bold =
            true;
    }
    return true;
}
