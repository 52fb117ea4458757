/* Draws the gaps in a lane: where it is idle, unfinished, lost or still loading. */
#include "render/timeline/band_painter.h"

#include "report/lanes.h"

#include <stdlib.h>

struct range idle_range(const struct trace *trace, uint32_t lane) {
    const struct definitions *definitions = trace->definitions;
    const struct tree *own = index_tree(trace->index, lane);
    uint32_t first_lane = main_lane_of(definitions, lane);
    const struct tree *main_tree = index_tree(trace->index, first_lane);
    /* Under a filter, time without a call may only be hidden. */
    if (lane == first_lane || definitions->lanes.items[lane].kind != LANE_THREAD ||
        own->events == 0 || trace->index->call_masks)
        return (struct range){0, 0};
    /* A team's thread is there for the whole process; any other says when it begins and ends. */
    bool is_of_team = tree_kinds(own) & kind_bit(EVENT_TEAM) && main_tree->events > 0;
    struct range range = tree_range(is_of_team ? main_tree : own);
    if (index_lane(trace->index, lane)->damaged ||
        lane_unfinished_path(trace->index, lane) != PATH_ROOT)
        range.end = tree_range(own).end;
    range.begin = SMALLER(range.begin, range.end);
    return range;
}

static void draw_idle(const struct band_painter *painter, const struct row *row) {
    const struct bins *bins = &painter->timeline->layout.bins;
    struct range idle =
        idle_range(painter->timeline->trace, painter->timeline->rows.lanes.items[row->first]);
    if (painter->band->row_count > 1 || row->kind != ROW_LANE ||
        range_overlap(idle, bins->window) == 0)
        return;
    uint32_t first = bins_find(bins, idle.begin);
    uint32_t end = bins_find(bins, idle.end - 1) + 1;
    array_each(stretch, &painter->survey->columns.stretches)
        if (stretch->class_id == CLASS_IDLE && stretch->first < end && stretch->end > first)
            draw_name(painter,
                      area_of(painter, LARGER(stretch->first, first), SMALLER(stretch->end, end)),
                      "idle", paint_of(ROLE_DIM));
}

static void draw_unfinished(const struct band_painter *painter, struct area area, uint32_t open,
                            uint32_t depth) {
    const struct paths *paths = painter->timeline->trace->index->paths;

    const struct path *frame =
        paths_get(paths, depth == INNERMOST ? open : paths_ancestor(paths, open, depth));
    if (frame->depth == 0 || frame->depth < depth)
        return;
    display_add(painter->display, ITEM_HATCH, area,
                painter->timeline->styles.paints[frame->region]);
    char *name = string_format(
        "%s (unfinished)",
        painter->timeline->trace->definitions->regions.items[frame->region].short_name);
    draw_name(painter, area, name, paint_of(ROLE_TEXT));
    free(name);
}

static ticks last_time(const struct lane_index *lane) {
    return lane && lane->tree.events ? tree_range(&lane->tree).end : 0;
}

/* Finds the band's first lane that is lost or loading; else the first that ends inside a call. */
static uint32_t lane_that_breaks_off(const struct band_painter *painter) {
    const struct rows *rows = &painter->timeline->rows;
    const struct row *first = &rows->list.items[painter->band->first_row];
    uint32_t found = NONE;
    uint128 least = ~(uint128)0;
    for (const struct row *row = first; row < first + painter->band->row_count; row++) {
        for (uint32_t i = row->first; i < row->first + row->count; i++) {
            const struct lane_index *lane =
                index_lane(painter->timeline->trace->index, rows->lanes.items[i]);
            bool lost = !lane || lane->damaged;
            uint128 order = (uint128)!lost << 64 | last_time(lane);
            if (order < least &&
                (lost || lane_unfinished_path(painter->timeline->trace->index,
                                              rows->lanes.items[i]) != PATH_ROOT)) {
                least = order;
                found = rows->lanes.items[i];
            }
        }
    }
    return found;
}

/* What is lost, unfinished or still loading must not look idle. The bars of a band's other lanes go
 * on top. */
static void draw_lane_end(const struct band_painter *painter, const struct row *row) {
    const struct layout *layout = &painter->timeline->layout;
    uint32_t broken = lane_that_breaks_off(painter);
    if (broken == NONE)
        return;
    const struct lane_index *lane = index_lane(painter->timeline->trace->index, broken);
    ticks last = last_time(lane);
    if (last >= layout->bins.window.end - 1)
        return;
    uint32_t first = last <= layout->bins.window.begin ? 0 : bins_find(&layout->bins, last - 1) + 1;
    struct area area = area_of(painter, first, layout->bins.count);
    if (!lane) {
        draw_name(painter, area, "loading…", paint_of(ROLE_DIM));
    } else if (lane->damaged) {
        display_add(painter->display, ITEM_HATCH, area, paint_of(ROLE_MISSING));
        draw_name(painter, area, "data missing", paint_of(ROLE_WARNING));
    } else {
        draw_unfinished(painter, area,
                        lane_unfinished_path(painter->timeline->trace->index, broken), row->depth);
    }
}

void draw_gaps(const struct band_painter *painter, const struct row *row) {
    if (index_is_stale(painter->timeline->trace->index)) { /* Any gap may be what is gone. */
        display_add(painter->display, ITEM_HATCH,
                    area_of(painter, 0, painter->timeline->layout.bins.count),
                    paint_of(ROLE_MISSING));
        return;
    }
    draw_lane_end(painter, row);
    draw_idle(painter, row);
}
