/* Draws the bar of a table's row: an amount, its spread over ranks, or its split into groups. */
#include "render/charts/chart_parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool schema_spread(const struct table_schema *schema, struct spread *spread) {
    struct error unused;
    return schema_find_column(schema, "min_s", &spread->least, &unused) &&
           schema_find_column(schema, "mean_s", &spread->mean, &unused) &&
           schema_find_column(schema, "max_s", &spread->most, &unused);
}

/* A profile's exclusive time is drawn per rank, since an imbalance matters more than a sum. */
static bool find_spread(const struct chart_scene *scene, struct spread *spread) {
    const struct table_schema *schema = &scene->chart->table.schema;
    uint32_t measure = scene_measure(scene, schema);
    return measure != NONE && scene->timeline->trace->definitions->ranks.count > 1 &&
           strcmp(schema->columns[measure].name, "exclusive_s") == 0 &&
           schema_spread(schema, spread);
}

static double bar_length(const struct chart_scene *scene, size_t row, uint32_t measure) {
    const struct table *table = &scene->chart->table;
    if (measure != NONE)
        return table_value(table, row, measure);
    double sum = 0;
    for (size_t column = 0; column < table->schema.column_count; column++)
        sum += table->schema.columns[column].is_group ? table_value(table, row, column) : 0;
    return sum;
}

double longest_bar(const struct chart_scene *scene) {
    struct spread spread;
    uint32_t column = find_spread(scene, &spread)
                          ? spread.most
                          : scene_measure(scene, &scene->chart->table.schema);
    double most = 0;
    for (size_t row = 0; row < scene->chart->table.rows.count; row++)
        most = fmax(most, fabs(bar_length(scene, row, column)));
    return most;
}

struct short_text bar_caption(const struct chart_scene *scene, uint32_t column_before) {
    const struct table_schema *schema = &scene->chart->table.schema;
    uint32_t measure = scene_measure(scene, schema);
    struct short_text caption = {""};
    if (find_spread(scene, &(struct spread){0})) {
        caption = (struct short_text){"mean, max per rank"};
    } else if (measure != NONE && measure != column_before) {
        char *heading = column_heading(&schema->columns[measure]);
        snprintf(caption.text, sizeof caption.text, "%s", heading);
        free(heading);
    }
    return caption;
}

static int width_for(struct area area, double length, double most) {
    return (int)lrint(area.width * CLAMP(length / most, 0, 1));
}

/* In a terminal, a bar a little lower than its cell keeps apart from the next. */
static void draw_bar(const struct chart_scene *scene, struct area area, double length, double most,
                     struct paint paint) {
    area.width = width_for(area, length, most);
    if (area.width == 0 && length > 0)
        display_add(scene->display, ITEM_EDGE, area, paint);
    else if (area.width > 0)
        display_add(scene->display, ITEM_LEVEL, area, paint)->level = !scene_is_terminal(scene) ? 1
                                                                      : paint.faded ? 0.375F
                                                                                    : 0.75F;
}

/* The column of the group that has most of a part of the bar, or NONE if that is mostly empty. The
 * idle part wins only against all the others together. */
static uint32_t group_column_in(const struct table *table, size_t row, double from, double to) {
    uint32_t largest = NONE;
    uint32_t idle = NONE;
    double most = 0;
    double busy = 0;
    double sum = 0;
    for (uint32_t column = 0; column < table->schema.column_count; column++) {
        if (!table->schema.columns[column].is_group)
            continue;
        double before = sum;
        sum += table_value(table, row, column);
        double part = fmax(fmin(sum, to) - fmax(before, from), 0);
        if (table->schema.columns[column].group == NO_GROUP) {
            idle = column;
            continue;
        }
        largest = part > most ? column : largest;
        most = fmax(most, part);
        busy += part;
    }
    return 2 * busy >= to - from ? largest : 2 * sum >= from + to ? idle : NONE;
}

static void draw_groups(const struct chart_scene *scene, size_t row, struct area area,
                        double most) {
    const struct table *table = &scene->chart->table;
    uint32_t open = NONE;
    for (int x = 0; x < area.width; x++) {
        uint32_t column =
            group_column_in(table, row, most * x / area.width, most * (x + 1) / area.width);
        if (column != NONE && column == open)
            array_last(&scene->display->items)->area.width++;
        else if (column != NONE)
            display_add(scene->display, ITEM_BOX, (struct area){area.x + x, area.y, 1, area.height},
                        group_paint(table->schema.columns[column].group));
        open = column;
    }
}

/* From the middle: a fall to the left, a rise to the right. */
static void draw_change(const struct chart_scene *scene, struct area area, double change,
                        double most) {
    int gap = scene_is_terminal(scene) ? 1 : 0;
    struct area half = {area.x + area.width / 2, area.y, (area.width - 1) / 2, area.height};
    display_add(scene->display, ITEM_EDGE, half, paint_of(ROLE_DIM));
    half.x += change < 0 ? -width_for(half, -change, most) : gap;
    if (width_for(half, fabs(change), most) > 0)
        draw_bar(scene, half, fabs(change), most, paint_of(change < 0 ? ROLE_PLOT : ROLE_WARNING));
}

void draw_row_bar(const struct chart_scene *scene, size_t row, struct area area, double most) {
    const struct table *table = &scene->chart->table;
    struct paint paint = scene_paint(scene, &table->rows.items[row].target);
    uint32_t measure = scene_measure(scene, &table->schema);
    struct spread spread;
    if (measure == NONE) {
        draw_groups(scene, row, area, most);
    } else if (table->schema.columns[measure].is_change) {
        draw_change(scene, area, table_value(table, row, measure), most);
    } else if (find_spread(scene, &spread)) {
        struct paint faded = paint;
        faded.faded = true;
        draw_bar(scene, area, table_value(table, row, spread.most), most, faded);
        draw_bar(scene, area, table_value(table, row, spread.mean), most, paint);
        area.x += width_for(area, table_value(table, row, spread.least), most);
        if (!scene_is_terminal(scene))
            display_add(scene->display, ITEM_EDGE, area, paint)->on_paint = true;
    } else {
        draw_bar(scene, area, table_value(table, row, measure), most, paint);
    }
}
