/* One row per task, under the timeline's axis: its wait from creation to start, and its fragments
 * with the threads that ran them. */
#include "render/charts/graphics.h"

#include "analysis/threads/task_figures.h"
#include "report/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The job of filling the grid, which holds for each task and bin the lane that runs it there. */
struct marking {
    const struct bins *bins;
    struct heat *heat;
    struct map row_by_task;
    ticks until;
    const cancel_token *cancel;
};

static uint32_t rank_of_row(const struct stored_row *row) {
    return (uint32_t)row->cells[TASKS_RANK].number;
}

static int row_pitch(const struct chart_scene *scene, struct area area) {
    int fitting = area.height / (int)LARGER(scene->chart->table.rows.count, 1);
    return scene_is_terminal(scene) ? scene_line(scene)
                                    : CLAMP(fitting, 3, scene_row_height(scene));
}

int task_lines(const struct chart_scene *scene) {
    return (int)SMALLER(scene->chart->table.rows.count, MOST_BINS);
}

static bool mark_fragment(void *context, const struct fragment *fragment) {
    const struct marking *marking = context;
    uint32_t row = map_index(&marking->row_by_task, fragment->task);
    struct range span = {fragment->span.begin,
                         LARGER(fragment->span.end, fragment->span.begin + 1)};
    if (row != NONE && range_overlap(span, marking->bins->window) > 0)
        for (uint32_t bin = bins_find(marking->bins, span.begin);
             bin <= bins_find(marking->bins, span.end - 1); bin++)
            marking->heat->values[(size_t)row * marking->heat->columns + bin] = fragment->lane;
    return fragment->span.begin <= marking->until && !cancelled(marking->cancel);
}

static void mark_rank(const struct chart_scene *scene, const struct stored_row *rows,
                      uint32_t rank) {
    struct marking marking = {
        &scene->timeline->layout.bins, &scene->chart->heat, {0}, 0, scene->cancel};
    ticks from = UINT64_MAX;
    for (uint32_t row = 0; row < marking.heat->rows; row++) {
        if (rank_of_row(&rows[row]) != rank)
            continue;
        map_put(&marking.row_by_task, rows[row].target.subject, row);
        from = SMALLER(from, rows[row].target.span.begin);
        marking.until = LARGER(marking.until, rows[row].target.span.end);
    }
    marking.until = SMALLER(marking.until, marking.bins->window.end);
    fragments_from(scene->timeline->trace->index, rank, LARGER(from, marking.bins->window.begin),
                   mark_fragment, &marking);
    map_free(&marking.row_by_task);
}

void prepare_task_rows(const struct chart_scene *scene, struct area area) {
    struct chart *chart = scene->chart;
    uint32_t columns = scene->timeline->layout.bins.count;
    uint32_t page = (uint32_t)SMALLER((size_t)LARGER(area.height / row_pitch(scene, area), 1),
                                      chart->table.rows.count);
    uint32_t first = chart_scroll(chart, scene_row(scene), page, chart->table.rows.count);
    if (!chart_needs_new_heat(chart, columns, first, page))
        return;
    heat_start(&chart->heat, columns, page);
    const struct stored_row *rows = chart->table.rows.items + first;
    struct map marked = {0};
    for (uint32_t row = 0; row < page; row++)
        if (map_add(&marked, rank_of_row(&rows[row]), 0))
            mark_rank(scene, rows, rank_of_row(&rows[row]));
    map_free(&marked);
}

/* A thin line, for time in which the task exists but does not run. */
static void draw_wait(const struct chart_scene *scene, struct range span, struct area row,
                      enum role role) {
    const struct layout *layout = &scene->timeline->layout;
    if (range_overlap(span, layout->bins.window) == 0)
        return;
    int left = layout_x_of_instant(layout, span.begin);
    struct area line = {left, row.y, layout_x_of_instant(layout, span.end) - left, row.height};
    if (scene_is_terminal(scene))
        display_add(scene->display, role == ROLE_IDLE ? ITEM_HATCH : ITEM_LEVEL, line,
                    paint_of(role));
    else
        display_add(scene->display, ITEM_BOX,
                    (struct area){left, row.y + row.height / 2, line.width, 1}, paint_of(role));
}

static void draw_fragments(const struct chart_scene *scene, const double *lanes, struct area row,
                           struct paint paint) {
    const struct layout *layout = &scene->timeline->layout;
    const struct definitions *definitions = scene->timeline->trace->definitions;
    for (uint32_t first = 0, end; first < layout->bins.count; first = end) {
        for (end = first + 1; end < layout->bins.count && lanes[end] == lanes[first];)
            end++;
        if (isnan(lanes[first]))
            continue;
        struct area bar = layout_area(layout, first, end, row.y, row.height);
        display_add(scene->display, ITEM_BOX, bar, paint);
        uint32_t lane = (uint32_t)lanes[first];
        uint32_t thread = lane - main_lane_of(definitions, lane);
        char *name = string_format(
            bar.width >= scene_width(scene, (int)sizeof " thread 00") ? " thread %u" : "%u",
            thread);
        if (bar.height >= scene_line(scene) && bar.width >= scene_width(scene, (int)strlen(name)))
            display_text(scene->display, bar.x, bar.y + (bar.height - scene_line(scene)) / 2,
                         bar.width, name, paint)
                ->on_paint = true;
        free(name);
    }
}

static void draw_task(const struct chart_scene *scene, uint32_t place, struct area row) {
    const struct chart *chart = scene->chart;
    const struct stored_row *about = &chart->table.rows.items[chart->first_row + place];
    const struct task *task = &index_tasks(scene->timeline->trace->index, rank_of_row(about))
                                   ->tasks.items[about->target.subject];
    if (task->created < about->target.span.begin)
        draw_wait(scene, (struct range){task->created, about->target.span.begin}, row, ROLE_IDLE);
    draw_wait(scene, about->target.span, row, ROLE_DIM);
    draw_fragments(scene, chart->heat.values + (size_t)place * chart->heat.columns, row,
                   scene_paint(scene, &about->target));
}

void draw_task_rows(const struct chart_scene *scene, struct area area) {
    const struct chart *chart = scene->chart;
    const struct area *plot = &scene->timeline->layout.plot;
    int pitch = row_pitch(scene, area);
    int gap = scene_is_terminal(scene) ? 0 : LARGER(pitch / 6, 1);
    for (uint32_t place = 0, free_from = 0; place < chart->heat.rows; place++) {
        int y = area.y + (int)place * pitch;
        draw_task(scene, place, (struct area){plot->x, y, plot->width, pitch - gap});
        if (place < free_from)
            continue;
        free_from = place + (uint32_t)((scene_line(scene) + pitch - 1) / pitch);
        struct pen pen = {scene->display, area.x, y, plot->x - scene_width(scene, 1)};
        pen_write(&pen, ROLE_TEXT, "  task %s",
                  format_integer(
                      chart->table.rows.items[chart->first_row + place].cells[TASKS_TASK].number)
                      .text);
        if (chart->first_row + place == scene_row(scene))
            scene_highlight(scene, (struct area){area.x, y, plot->x - area.x - 1, pitch});
    }
}
