/* Counters under the timeline's axis: as plots of the mean over the lanes, and as a heat map of the
 * lanes. The table lists the counters, and its selected row is the one that is drawn. */
#include "render/charts/graphics.h"

#include "analysis/counters/counter_plot.h"

#include <math.h>

enum { LINES_PER_PLOT = 5 };

/* The job of filling the heat map. Where lanes outnumber the rows, a row has several. */
struct sampling {
    const struct report_request *request;
    const struct counter_choice *choice;
    const struct bins *bins;
    struct heat *heat;
};

static struct counter_choice choice_of_row(const struct chart_scene *scene, size_t row) {
    struct report_request request = scene_request(scene);
    uint32_t counter = scene->chart->table.rows.items[row].target.subject;
    struct counter_choice choice = {0};
    counter_choose(&request,
                   counter == NONE ? request.subject
                                   : request.trace->definitions->counters.items[counter].name,
                   &choice, &(struct error){0});
    return choice;
}

static uint32_t plot_count(const struct chart_scene *scene, struct area area) {
    size_t room = (size_t)(area.height / (LINES_PER_PLOT * scene_line(scene)));
    return (uint32_t)CLAMP(scene->chart->table.rows.count, 1, room);
}

void prepare_counter_plots(const struct chart_scene *scene, struct area area) {
    struct chart *chart = scene->chart;
    const struct bins *bins = &scene->timeline->layout.bins;
    uint32_t plots = plot_count(scene, area);
    uint32_t first = chart_scroll(chart, scene_row(scene), plots, chart->table.rows.count);
    if (!chart_needs_new_heat(chart, bins->count, first, plots))
        return;
    struct report_request request = scene_request(scene);
    heat_start(&chart->heat, bins->count, plots);
    chart->heat.owners.count = 0;
    for (uint32_t plot = 0; plot < plots; plot++) {
        struct counter_choice choice = choice_of_row(scene, first + plot);
        index_array lanes = counter_lanes(&request, &choice);
        counter_over_bins(&request, &choice, lanes.items, lanes.count, bins,
                          chart->heat.values + (size_t)plot * bins->count);
        array_push(&chart->heat.owners, (uint32_t)lanes.count);
        array_free(&lanes);
    }
}

static struct pen write_caption(const struct chart_scene *scene, size_t row, int y) {
    const struct area *plot = &scene->timeline->layout.plot;
    struct counter_choice choice = choice_of_row(scene, row);
    struct pen pen = {scene->display, plot->x, y, plot->x + plot->width};
    buffer caption = {0};
    counter_caption(scene->timeline->trace->definitions, &choice, &caption);
    struct item *text = pen_write(&pen, ROLE_TEXT, "%s", buffer_text(&caption));
    text->bold = true;
    if (row == scene_row(scene))
        scene_highlight(scene, text->area);
    array_free(&caption);
    return pen;
}

static void write_place(const struct chart_scene *scene, uint32_t row, struct pen *pen) {
    pen_write(pen, ROLE_DIM, " · %u of %s", row + 1,
              format_counted(scene->chart->table.total, "counter").text);
}

static void write_value_at_cursor(const struct chart_scene *scene, const double *values,
                                  struct pen *pen) {
    double value = values[bins_find(&scene->timeline->layout.bins, scene->view->cursor.time)];
    if (scene->interactive && isfinite(value))
        pen_write(pen, ROLE_ACCENT, "  %s at the cursor", format_real(value).text);
}

/* The scale starts at zero, unless that would flatten the plot. */
static void draw_plot(const struct chart_scene *scene, const double *values, struct area area) {
    const struct layout *layout = &scene->timeline->layout;
    struct heat_scale scale = heat_scale_of(values, layout->bins.count);
    display_add(scene->display, ITEM_BOX, area, paint_of(ROLE_LANE));
    if (scale.least > scale.most)
        return;
    bool is_flat = scale.most - scale.least < 0.005 * fabs(scale.most);
    double bottom =
        scale.least < 0 || (scale.least > 0.75 * scale.most && !is_flat) ? scale.least : 0;
    double top = fmax(scale.most, scale.least < 0 ? 0 : scale.most);
    for (uint32_t bin = 0; bin < layout->bins.count; bin++)
        if (isfinite(values[bin]))
            display_add(scene->display, ITEM_LEVEL,
                        layout_area(layout, bin, bin + 1, area.y, area.height), paint_of(ROLE_PLOT))
                ->level = top > bottom ? (float)((values[bin] - bottom) / (top - bottom)) : 0;
    scene_label_scale(scene, area, format_real(top).text, format_real(bottom).text);
}

void draw_counter_plots(const struct chart_scene *scene, struct area area) {
    const struct chart *chart = scene->chart;
    const struct area *lanes = &scene->timeline->layout.plot;
    int line = scene_line(scene);
    int pitch = area.height / line / (int)chart->heat.rows * line;
    for (uint32_t plot = 0; plot < chart->heat.rows; plot++) {
        const double *values = chart->heat.values + (size_t)plot * chart->heat.columns;
        int y = area.y + (int)plot * pitch;
        struct pen pen = write_caption(scene, chart->first_row + plot, y);
        write_value_at_cursor(scene, values, &pen);
        if (chart->heat.owners.items[plot] > 1)
            pen_write(&pen, ROLE_DIM, " · over %s",
                      format_counted(chart->heat.owners.items[plot], "lane").text);
        if (chart->table.total > chart->heat.rows)
            write_place(scene, chart->first_row + plot, &pen);
        int air = scene_is_terminal(scene) ? 0 : line / 3;
        draw_plot(scene, values,
                  (struct area){lanes->x, y + line, lanes->width, pitch - line - air});
    }
}

static void sample_row(void *context, size_t row, unsigned worker) {
    (void)worker;
    const struct sampling *sampling = context;
    struct heat *heat = sampling->heat;
    size_t first = heat_first_owner(heat, (uint32_t)row, heat->rows);
    counter_over_bins(sampling->request, sampling->choice, heat->owners.items + first,
                      heat_first_owner(heat, (uint32_t)row + 1, heat->rows) - first, sampling->bins,
                      heat->values + row * heat->columns);
}

void prepare_counter_map(const struct chart_scene *scene, struct area area) {
    struct chart *chart = scene->chart;
    const struct layout *layout = &scene->timeline->layout;
    int thinnest = scene_is_terminal(scene) ? layout->surface.thinnest_row : 2;
    uint32_t room = (uint32_t)LARGER((area.height - scene_row_height(scene)) / thinnest, 0);
    if (!chart_needs_new_heat(chart, layout->bins.count, scene_row(scene), room))
        return;
    struct report_request request = scene_request(scene);
    struct counter_choice choice = choice_of_row(scene, scene_row(scene));
    array_free(&chart->heat.owners);
    chart->heat.owners = counter_lanes(&request, &choice);
    heat_start(&chart->heat, layout->bins.count, (uint32_t)SMALLER(chart->heat.owners.count, room));
    workers_run(request.trace->threads, chart->heat.rows, sample_row,
                &(struct sampling){&request, &choice, &layout->bins, &chart->heat}, scene->cancel);
}

static void draw_map_row(const struct chart_scene *scene, struct heat_scale scale, uint32_t row,
                         int y, int height) {
    const struct heat *heat = &scene->chart->heat;
    const struct layout *layout = &scene->timeline->layout;
    const double *values = heat->values + (size_t)row * heat->columns;
    for (uint32_t first = 0, end; first < heat->columns; first = end) {
        end = first + 1;
        if (!isfinite(values[first]))
            continue;
        struct paint paint = heat_paint(scale, values[first]);
        while (end < heat->columns && isfinite(values[end]) &&
               heat_paint(scale, values[end]).shade == paint.shade)
            end++;
        display_add(scene->display, ITEM_BOX, layout_area(layout, first, end, y, height), paint);
    }
}

void draw_counter_map(const struct chart_scene *scene, struct area area) {
    const struct heat *heat = &scene->chart->heat;
    const struct area *plot = &scene->timeline->layout.plot;
    struct heat_scale scale = heat_scale_of(heat->values, (size_t)heat->rows * heat->columns);
    struct pen pen = write_caption(scene, scene_row(scene), area.y);
    pen.x += scene_width(scene, 2);
    heat_draw_key(&pen, scale, format_real(scale.least).text, format_real(scale.most).text);
    if (heat->rows < heat->owners.count)
        pen_write(&pen, ROLE_DIM, "%s merged", format_counted(heat->owners.count, "lane").text);
    if (scene->chart->table.total > 1) {
        pen.x -= scene_width(scene, heat->rows < heat->owners.count ? 0 : 2);
        write_place(scene, scene_row(scene), &pen);
    }

    int line = scene_line(scene);
    int top = area.y + scene_row_height(scene);
    int pitch = (area.y + area.height - top) / (int)LARGER(heat->rows, 1);
    pitch = SMALLER(pitch, scene_is_terminal(scene) ? line : 4 * line);
    buffer label = {0};
    for (int row = 0, free_from = top; row < (int)heat->rows; row++) {
        int y = top + row * pitch;
        draw_map_row(scene, scale, (uint32_t)row, y,
                     pitch - (!scene_is_terminal(scene) && pitch > 6));
        if (y < free_from || y + line > area.y + area.height)
            continue;
        buffer_clear(&label);
        lane_name(scene->timeline->trace->definitions,
                  heat->owners.items[heat_first_owner(heat, (uint32_t)row, heat->rows)], &label);
        display_text(scene->display, area.x + scene_width(scene, 2),
                     y + LARGER(pitch - line, 0) / 2, plot->x - area.x - scene_width(scene, 3),
                     buffer_text(&label), paint_of(ROLE_TEXT));
        free_from = y + line;
    }
    array_free(&label);
}
