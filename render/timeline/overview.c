/* The strip that shows the whole run, with the window marked. */
#include "render/timeline/band_painter.h"

/* More would cost more than a frame. */
enum { SAMPLED_RANKS = 32 };

/* One rank from each equal part of the list. Its place in the part varies, so that the sample does
 * not fall in step with the ranks of a node. */
static size_t sampled_rank(size_t ranks, size_t count, size_t part) {
    size_t first = part * ranks / count;
    size_t size = (part + 1) * ranks / count - first;
    return first + part % size;
}

static void sample_run(struct timeline *timeline, const cancel_token *cancel) {
    const struct trace *trace = timeline->trace;
    struct overview *overview = &timeline->overview;
    size_t ranks = trace->definitions->ranks.count;
    size_t count = SMALLER(ranks, SAMPLED_RANKS);
    struct sampler *sampler = sampler_new(&timeline->palette.classes, overview->bins, NONE);
    struct query *query = query_open(trace->index, cancel);
    for (size_t part = 0; part < count; part++) {
        const struct rank *rank =
            &trace->definitions->ranks.items[sampled_rank(ranks, count, part)];
        if (rank->lane_count > 0 &&
            trace->definitions->lanes.items[rank->first_lane].kind != LANE_METRIC)
            sampler_add(sampler, query, rank->first_lane, INNERMOST);
    }
    columns_free(&overview->columns);
    overview->columns = sampler_finish(sampler);
    query_close(query);
    sampler_free(sampler);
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
    struct overview *overview = &timeline->overview;
    struct layout whole = timeline->layout;
    if (whole.overview_y == NOT_SHOWN)
        return true;
    if (!timeline_update_palette(timeline, view, cancel))
        return false;
    whole.bins = bins_of(trace_range(timeline->trace), (uint32_t)whole.plot.width);
    const uint64_t inputs[] = {whole.bins.count, whole.bins.window.begin, whole.bins.window.end,
                               atomic_load(&timeline->trace->progress), timeline->palette.key};
    uint64_t key = hash_bytes(inputs, sizeof inputs, 0) | 1;
    if (key != overview->key) {
        overview->bins = whole.bins;
        sample_run(timeline, cancel);
        overview->key = cancelled(cancel) ? 0 : key;
    }

    uint32_t first = bins_find(&whole.bins, view->selection.window.begin);
    uint32_t last = bins_find(&whole.bins, view->selection.window.end - 1);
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
    return overview->key != 0;
}
