/* Commands that move the cursor from cell to cell. */
#include "app/state.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"

/* A cell of many leaves is searched near its middle only. */
enum { SEARCHED_STEPS = 8 * BATCH_SIZE };

struct snap {
    const struct paths *paths;
    struct range cell;
    uint32_t depth;
    uint32_t region; /* NONE for any. */
    size_t steps_left;
    struct range stretch; /* Of the step before, if that showed the region. */
    struct range best;
};

static void end_stretch(struct snap *snap, ticks time) {
    snap->stretch.end = SMALLER(time, snap->cell.end);
    if (snap->stretch.begin < snap->stretch.end &&
        range_length(snap->stretch) > range_length(snap->best))
        snap->best = snap->stretch;
}

static bool consider_step(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct snap *snap = context;
    const struct step *step = &decoded->steps[index];
    end_stretch(snap, step->time);
    const struct path *frame =
        paths_get(snap->paths, snap->depth == INNERMOST
                                   ? step->path
                                   : paths_ancestor(snap->paths, step->path, snap->depth));
    bool shows_region = (snap->region == NONE || frame->region == snap->region) &&
                        frame->depth >= LARGER(snap->depth, 1);
    snap->stretch.begin = shows_region ? LARGER(step->time, snap->cell.begin) : NO_TIME;
    return step->time >= snap->cell.end || snap->steps_left-- == 0;
}

/* A time in the cell at which the lane is in the call that the cell shows, or else in its longest.
 * The time at the cell's middle would often describe some other call than the user sees. */
static ticks snap_to_shown_region(struct app *app, uint32_t lane, uint32_t depth,
                                  struct range cell) {
    struct query *query = query_open(app->trace->index, app->cancel);
    uint32_t bin = bins_find(&app->timeline->layout.bins, cell.begin);
    uint32_t region = timeline_region_at(app->timeline, query, lane, depth, bin);
    ticks middle = cell.begin + range_length(cell) / 2;
    struct snap snap = {
        .paths = query->index->paths, .cell = cell, .depth = depth, .region = region};
    const ticks starts[] = {cell.begin, middle};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        position start = query_step_before(query, lane, starts[i] + 1);
        snap.steps_left = SEARCHED_STEPS;
        snap.stretch.begin = NO_TIME;
        query_search(query, lane, start == NO_POSITION ? 0 : start, FORWARD,
                     &(struct search){.accept = consider_step, .context = &snap});
    }
    query_close(query);
    return range_length(snap.best) > 0 ? snap.best.begin + range_length(snap.best) / 2 : middle;
}

static void go_to_row(struct app *app, uint32_t row, uint32_t lane, uint32_t bin) {
    uint32_t depth = app->timeline->rows.list.items[row].depth;
    ticks time =
        snap_to_shown_region(app, lane, depth, bins_range(&app->timeline->layout.bins, bin));
    app->view.cursor = (struct spot){time, NO_POSITION, lane, depth};
}

/* A band of NONE is the cursor's own row. */
void go_to_cell(struct app *app, uint32_t band, uint32_t bin) {
    const struct timeline *timeline = app->timeline;
    uint32_t row = band == NONE ? rows_find(&timeline->rows, app->view.cursor)
                                : timeline->layout.bands.items[band].first_row;
    if (row == NONE)
        return;
    uint32_t lane = band == NONE ? app->view.cursor.lane : row_lane(&timeline->rows, row);
    uint32_t odd_lane =
        band == NONE ? NONE : timeline_odd_lane(app->timeline, &app->view, band, app->cancel);
    if (odd_lane != NONE)
        go_to_row(app, timeline->rows.row_of_lane[odd_lane], odd_lane, bin);
    else
        go_to_row(app, row, lane, bin);
}

/* At the edge, the window moves on by a column. */
bool command_sideways(struct app *app, const struct command_args *args) {
    const struct bins *bins = &app->timeline->layout.bins;
    uint32_t bin = cursor_bin(app);
    if (bin != (args->direction == FORWARD ? bins->count - 1 : 0)) {
        go_to_cell(app, NONE, args->direction == FORWARD ? bin + 1 : bin - 1);
        return true;
    }
    show_shifted(app, bins->window, args->direction, bins_width(bins));
    app_settle(app);
    go_to_cell(app, NONE, bin);
    return true;
}

void move_rows(struct app *app, enum direction direction, uint32_t count) {
    int64_t distance = direction == FORWARD ? count : -(int64_t)count;
    const struct rows *rows = &app->timeline->rows;
    const struct layout *layout = &app->timeline->layout;
    int64_t row = rows_find(rows, app->view.cursor);
    if (row == NONE)
        return;
    if (layout->merged) {
        int64_t band = layout_band_of_row(layout, (uint32_t)row) + distance;
        go_to_cell(app, (uint32_t)CLAMP(band, 0, (int64_t)layout->bands.count - 1),
                   cursor_bin(app));
    } else {
        uint32_t target = (uint32_t)CLAMP(row + distance, 0, (int64_t)rows->list.count - 1);
        go_to_row(app, target, row_lane(rows, target), cursor_bin(app));
    }
}

bool command_row(struct app *app, const struct command_args *args) {
    move_rows(app, args->direction, 1);
    return true;
}

bool command_page(struct app *app, const struct command_args *args) {
    uint32_t page = app->timeline->layout.scrolled_count;
    uint32_t *first = &app->view.first_row;
    *first = args->direction == FORWARD ? *first + page : *first - SMALLER(*first, page);
    move_rows(app, args->direction, page);
    return true;
}

bool command_end_row(struct app *app, const struct command_args *args) {
    if (args->direction == BACKWARD)
        app->view.first_row = 0;
    move_rows(app, args->direction, NONE);
    return true;
}

bool command_lane(struct app *app, const struct command_args *args) {
    struct id_set lanes;
    if (!parse_id_set(app_definitions(app), IDS_OF_LANES, args->text, &lanes, args->error))
        return false;
    if (lanes.inverted || lanes.count != 1)
        return fail(args->error, "name one rank to go to; `ranks` chooses which are shown");
    if (app->timeline->rows.row_of_lane[lanes.ids[0]] == NONE)
        return fail(args->error,
                    "%s is not shown: it holds only counters, or `ranks` leaves it out",
                    args->text);
    app->view.cursor = spot_at(app->view.cursor.time, lanes.ids[0]);
    return true;
}

bool command_rows(struct app *app, const struct command_args *args) {
    const struct rows *rows = &app->timeline->rows;
    const uint32_t *numbers = args->numbers;
    if (numbers[0] >= rows->list.count)
        return fail(args->error, "there are %zu rows, counted from 0", rows->list.count);
    app->view.first_row = numbers[0];
    if (!app->interactive) {
        app->view.row_limit = numbers[1] ? numbers[1] : (uint32_t)rows->list.count - numbers[0];
        return true;
    }
    /* The screen follows the cursor, so that must come along if it would be out of sight. */
    app_arrange(app, &app->view, app_pane_layout(app), true);
    const struct layout *layout = &app->timeline->layout;
    if (layout_band_of_row(layout, rows_find(rows, app->view.cursor)) != NONE)
        return true;
    uint32_t row = layout->first_scrolled;
    app->view.cursor = (struct spot){app->view.cursor.time, NO_POSITION, row_lane(rows, row),
                                     rows->list.items[row].depth};
    return true;
}
