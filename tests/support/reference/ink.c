#include "tests/support/reference/ink.h"

#include "render/backends/cells.h"
#include "render/backends/pixels.h"
#include "tests/support/check.h"

static const struct look look = {.theme = THEME_DARK, .depth = COLOURS_TRUE};

static void light_up(struct paint *paint, unsigned group) {
    if (paint_is_bar(*paint))
        *paint = (struct paint){.role = ROLE_REGION,
                                .group = paint->group,
                                .custom = COLOUR_IS_SET | (paint->group == group ? 0xffffff : 0)};
}

/* With one group white and the others black. Names and edges are no ink. */
static struct image image_of_group(struct display *display, unsigned group) {
    array_each(item, &display->items) {
        if (item->kind == ITEM_BOX)
            light_up(&item->paint, group);
        if (item->kind == ITEM_TEXT || item->kind == ITEM_EDGE)
            item->kind = ITEM_CURSOR; /* Which no picture draws. */
    }
    array_each(paint, &display->layer_paints)
        light_up(paint, group);
    return image_draw(display, theme_for(look.theme, false));
}

static void measure_pixels(struct drawing *drawing) {
    const struct layout *layout = &drawing->timeline->layout;
    struct image dark = image_of_group(&drawing->display, GROUP_COUNT);
    uint32_t groups = 0;
    array_each(item, &drawing->display.items)
        groups |= (uint32_t)paint_is_bar(item->paint) << item->paint.group;
    array_each(paint, &drawing->display.layer_paints)
        groups |= 1U << paint->group;
    while (groups) {
        unsigned group = take_class(&groups);
        struct image lit = image_of_group(&drawing->display, group);
        for (size_t index = 0; index < layout->bands.count; index++) {
            const struct band *band = &layout->bands.items[index];
            long sum = 0;
            for (int y = band->y; y < band->y + band->height; y++)
                for (int x = layout->plot.x; x < layout->plot.x + layout->plot.width; x++)
                    sum +=
                        lit.pixels[3 * (y * lit.width + x)] - dark.pixels[3 * (y * lit.width + x)];
            drawing->bands[index].of[group] = (double)sum / 255 / band->height / layout->plot.width;
        }
        free(lit.pixels);
    }
    free(dark.pixels);
}

/* Each colour has a class, and how much of it waits in steps of WAIT_STEPS. */
static void name_colour(struct map *meanings, struct paint paint, unsigned class_id) {
    uint32_t colour = DIRECT_COLOUR | theme_colour(theme_for(look.theme, false), paint);
    uint32_t steps = paint.role == ROLE_WAIT ? WAIT_STEPS : paint.waiting;
    uint32_t meaning = class_id + MOST_CLASSES * steps;
    map_add(meanings, colour, meaning);
    check_equal(map_index(meanings, colour), meaning);
}

static struct map meanings_of_colours(const struct palette *palette) {
    struct map meanings = {0};
    for (unsigned class_id = 0; palette->by_function && class_id < MOST_CLASSES; class_id++)
        if (palette->paints[class_id].role == ROLE_FUNCTION)
            name_colour(&meanings, palette->paints[class_id], class_id);
    for (unsigned group = 0; !palette->by_function && group < GROUP_COUNT; group++) {
        for (struct paint paint = group_paint(group); paint.shade < SHADES; paint.shade++)
            name_colour(&meanings, paint, group);
        for (struct paint paint = group_paint(group); ++paint.waiting < WAIT_STEPS;)
            name_colour(&meanings, paint, group);
        name_colour(&meanings, wait_paint(group_paint(group)), group);
    }
    return meanings;
}

static void add_colour(const struct map *meanings, uint32_t colour, double amount,
                       struct shares *shares) {
    uint32_t meaning = map_index(meanings, colour);
    if (meaning == NONE)
        return;
    uint32_t steps = meaning / MOST_CLASSES;
    shares->of[meaning % MOST_CLASSES] += amount;
    shares->waiting += amount * steps / WAIT_STEPS;
}

static struct shares shares_in_cells(const struct grid *grid, const struct map *meanings,
                                     struct area plot, int y, int height) {
    struct shares shares = {0};
    double amount = 2.0 / height / plot.width;
    for (int row = y / 2; row < (y + height) / 2; row++) {
        for (int x = plot.x; x < plot.x + plot.width; x++) {
            const struct glyph_cell *cell = &grid->cells[row * grid->columns + x];
            uint32_t glyph = cell->characters[0];
            double front = glyph >= U'▁' && glyph <= U'█' ? (glyph - U'▁' + 1) / 8.0
                           : glyph == U'▀'                ? 0.5
                                                          : 0;
            add_colour(meanings, cell->foreground, front * amount, &shares);
            add_colour(meanings, cell->background, (1 - front) * amount, &shares);
        }
    }
    return shares;
}

static void measure_cells(struct drawing *drawing) {
    const struct layout *layout = &drawing->timeline->layout;
    struct map meanings = meanings_of_colours(&drawing->timeline->palette);
    struct grid grid = {0};
    grid_draw(&grid, &drawing->display, look);
    array_each(band, &layout->bands)
        drawing->bands[band - layout->bands.items] =
            shares_in_cells(&grid, &meanings, layout->plot, band->y, band->height);
    drawing->overview = shares_in_cells(&grid, &meanings, layout->plot, layout->overview_y, 2);
    grid_free(&grid);
    map_free(&meanings);
}

struct drawing draw_and_measure(const struct trace *trace, struct view view, bool in_cells,
                                int width, int height) {
    struct drawing drawing = {.timeline = timeline_new(trace)};
    struct surface surface =
        in_cells ? terminal_surface(width, height, look) : picture_surface(width, height);
    view.lines = SHOW_NEVER;
    timeline_arrange(drawing.timeline, &view, surface, in_cells, NULL);
    display_start(&drawing.display, surface);
    check(timeline_draw(drawing.timeline, &view, NULL, &drawing.display));
    while (timeline_overview_is_pending(drawing.timeline)) {
        if (timeline_continue_overview(drawing.timeline)) {
            display_start(&drawing.display, surface);
            check(timeline_draw(drawing.timeline, &view, NULL, &drawing.display));
        }
    }
    drawing.bands = memory_new(drawing.timeline->layout.bands.count, sizeof *drawing.bands);
    (in_cells ? measure_cells : measure_pixels)(&drawing);
    return drawing;
}

void drawing_free(struct drawing *drawing) {
    timeline_free(drawing->timeline);
    display_free(&drawing->display);
    free(drawing->bands);
}
