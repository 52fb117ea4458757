/* Draws the POP metrics as a table, or as plots under the timeline's axis. */
#include "render/charts/graphics.h"

#include "analysis/efficiency/efficiency.h"

enum { FEWEST_PLOT_LINES = 2 };

int efficiency_lines(const struct chart_scene *scene) {
    return (int)scene->chart->table.rows.count + 3;
}

void draw_efficiency(const struct chart_scene *scene, struct area area) {
    buffer caption = {0};
    efficiency_caption(&scene->chart->table, &caption);
    display_text(scene->display, area.x, area.y, area.width, buffer_text(&caption),
                 paint_of(ROLE_TEXT));
    array_free(&caption);
    area.y += scene_row_height(scene);
    area.height -= scene_row_height(scene);
    if (area.height >= 2 * scene_row_height(scene))
        draw_table(scene, area);
}

/* The metrics and colours that are plotted for ranks, threads and GPUs. */
static const struct plotted_level {
    const char *name;
    enum pop_metric efficiency;
    enum pop_metric balance;
    enum group work_colour;
    enum group loss_colour;
    const char *other_loss;
} levels[POP_LEVELS] = {
    {"ranks", POP_PARALLEL, POP_LOAD_BALANCE, GROUP_APPLICATION, GROUP_MPI, "communication"},
    {"threads", POP_OMP_PARALLEL, POP_OMP_LOAD_BALANCE, GROUP_APPLICATION, GROUP_OPENMP,
     "synchronisation"},
    {"GPUs", POP_DEVICE, POP_DEVICE_LOAD_BALANCE, GROUP_KERNEL, GROUP_CUDA, "copies and idling"},
};

static const struct cell *metric_cell(const struct table *table, size_t row,
                                      enum pop_metric metric) {
    return &table->rows.items[row].cells[FIRST_METRIC_COLUMN + metric];
}

static bool has_values(const struct table *table, enum pop_metric metric) {
    for (size_t row = 0; row < table->rows.count; row++)
        if (!metric_cell(table, row, metric)->absent)
            return true;
    return false;
}

/* From below: the efficiency, what imbalance takes, and what the other factors take. */
static void draw_stack(const struct chart_scene *scene, const struct plotted_level *level,
                       size_t row, struct area area) {
    const struct cell *efficiency = metric_cell(&scene->chart->table, row, level->efficiency);
    const struct cell *balance = metric_cell(&scene->chart->table, row, level->balance);
    if (efficiency->absent)
        return;
    double if_balanced = balance->absent ? 0 : efficiency->real / balance->real;
    const double tops[] = {efficiency->real, if_balanced, 1};
    const struct paint paints[] = {group_paint(level->work_colour), paint_of(ROLE_IDLE),
                                   group_paint(level->loss_colour)};
    int below = 0;
    for (size_t i = 0; i < COUNT_OF(tops); i++)
        below = scene_stack(scene, area, below, tops[i], paints[i]);
}

static void draw_key(const struct chart_scene *scene, const struct plotted_level *level,
                     struct area area) {
    struct pen pen = scene_pen(scene, area);
    pen_write(&pen, ROLE_TEXT, "%s", level->name)->bold = true;
    pen.x += scene_width(scene, 2);
    pen_key(&pen, group_paint(level->work_colour), "efficiency");
    pen_key(&pen, paint_of(ROLE_IDLE), "imbalance");
    pen_key(&pen, group_paint(level->loss_colour), level->other_loss);
}

static void draw_level(const struct chart_scene *scene, const struct plotted_level *level,
                       struct area plot) {

    const struct table *table = &scene->chart->table;
    int line = scene_line(scene);
    if (plot.height >= 2 * line) {
        draw_key(scene, level, plot);
        plot.y += line;
        plot.height -= line;
    }
    display_add(scene->display, ITEM_BOX, plot, paint_of(ROLE_LANE));
    for (size_t row = 0; row < table->rows.count; row++) {
        struct area column = scene_column(scene, row, plot);
        draw_stack(scene, level, row, column);
        if (row == scene_row(scene))
            scene_highlight_column(scene, column);
    }
    scene_label_scale(scene, plot, "100%", "0");
}

void draw_efficiency_over_time(const struct chart_scene *scene, struct area area) {
    const struct area *lanes = &scene->timeline->layout.plot;
    int line = scene_line(scene);
    const struct plotted_level *shown[POP_LEVELS];
    int count = 0;
    /* The last level is looked at first: without MPI, ranks are plotted only if nothing else is. */
    for (size_t i = POP_LEVELS; i-- > 0;)
        if (has_values(&scene->chart->table, levels[i].efficiency) &&
            (i != POP_RANKS || count == 0 || scene->timeline->trace->definitions->has_mpi))
            shown[count++] = &levels[i];
    int plots = CLAMP(area.height / (FEWEST_PLOT_LINES * line), 1, count);
    int pitch = area.height / line / plots * line;
    int air = scene_is_terminal(scene) ? 0 : line / 3;
    for (int i = 0; i < SMALLER(plots, count); i++)
        draw_level(scene, shown[count - 1 - i],
                   (struct area){lanes->x, area.y + i * pitch, lanes->width, pitch - air});
}
