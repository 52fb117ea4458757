/* The columns of a band that stack their classes by share. Declared in band_painter.h. */
#include "render/timeline/band_painter.h"

/* Fills one layer of a stack, whose units may be finer than the bins. */
static void fill_layer(const struct band_painter *painter, float *layer, const float *shares,
                       const float *waiting, bool is_wait, bool faded) {
    const struct layout *layout = &painter->timeline->layout;
    bool is_fine = layout->bins.count < (uint32_t)layout->plot.width;
    for (int x = 0; x < layout->plot.width; x++) {
        uint32_t bin = is_fine ? layout_bin_at(layout, layout->plot.x + x) : (uint32_t)x;
        float waits = waiting ? SMALLER(waiting[bin], shares[bin]) : 0;
        if (column_is_off_path(painter, bin) == faded)
            layer[x] = is_wait ? waits : shares[bin] - waits;
    }
}

static bool is_extreme(const float *share) {
    return (share[0] - share[-1]) * (share[0] - share[1]) > 0;
}

/* A loop of about two pixels beats against the columns, and would draw a slow rhythm that the run
 * does not have. So neighbours that zigzag share a quarter of their difference. */
static void calm_zigzags(float *shares, uint32_t layers, size_t width) {
    bool *zigzags = memory_new(width, sizeof *zigzags); /* By the left of two columns. */
    for (const float *layer = shares; layer < shares + layers * width; layer += width)
        for (size_t x = 1; x + 2 < width; x++)
            zigzags[x] |= is_extreme(layer + x) && is_extreme(layer + x + 1);
    for (float *layer = shares; layer < shares + layers * width; layer += width) {
        float inflow = 0;
        for (size_t x = 0; x + 1 < width; x++) {
            float outflow = zigzags[x] ? (layer[x] - layer[x + 1]) / 4 : 0;
            layer[x] += inflow - outflow;
            inflow = outflow;
        }
    }
    free(zigzags);
}

static void draw_layers(const struct band_painter *painter, bool faded) {
    const struct band_survey *survey = painter->survey;
    struct paint paints[MOST_LAYERS];
    unsigned classes[MOST_LAYERS];
    uint32_t count = 0;
    for (unsigned level = 0; level < MOST_CLASSES; level++) {
        unsigned class_id = class_at_level(level);
        struct paint paint = painter->timeline->palette.paints[class_id];
        paint.faded = faded;
        for (int part = !columns_waiting(&survey->columns, class_id);
             part < 2 && columns_shares(&survey->columns, class_id); part++) {
            paints[count] = part ? paint : wait_paint(paint);
            classes[count++] = class_id;
        }
    }
    struct area area = area_of(painter, 0, survey->columns.count);
    float *shares = count ? display_stack(painter->display, area, paints, count) : NULL;
    for (uint32_t layer = 0; layer < count; layer++)
        fill_layer(painter, shares + layer * (size_t)area.width,
                   columns_shares(&survey->columns, classes[layer]),
                   columns_waiting(&survey->columns, classes[layer]),
                   paints[layer].role == ROLE_WAIT, faded);
    if (count > 0 && !painter->display->surface.is_terminal && !survey->critical)
        calm_zigzags(shares, count, (size_t)area.width);
}

/* The largest class of a column that has less than a pixel of ink in all; else CLASS_IDLE. */
static unsigned faint_class(const struct band_painter *painter, uint32_t bin) {
    const struct columns *columns = &painter->survey->columns;
    unsigned largest = CLASS_IDLE;
    float most = 0;
    float sum = 0;
    for (uint32_t rest = columns->time.classes; rest;) {
        unsigned class_id = take_class(&rest);
        float share = columns_shares(columns, class_id)[bin];
        largest = share > most ? class_id : largest;
        most = LARGER(most, share);
        sum += share;
    }
    return sum * (float)painter->band->height < 1 ? largest : CLASS_IDLE;
}

/* A brief kernel on an idle stream must not vanish. Its tick hangs below the lane, so that it adds
 * nothing to the lane's ink. */
static void draw_ticks(const struct band_painter *painter) {
    uint32_t count = painter->survey->columns.count;
    for (uint32_t first = 0, end; first < count; first = end) {
        unsigned class_id = faint_class(painter, first);
        for (end = first + 1; end < count && faint_class(painter, end) == class_id;)
            end++;
        struct area area = area_of(painter, first, end);
        area.y += area.height;
        area.height = CLAMP(painter->band->gap / 2, 1, 3);
        if (class_id != CLASS_IDLE)
            display_add(painter->display, ITEM_BOX, area,
                        painter->timeline->palette.paints[class_id]);
    }
}

void draw_stacks(const struct band_painter *painter) {
    draw_layers(painter, false);
    if (painter->survey->critical)
        draw_layers(painter, true);
    if (!painter->display->surface.is_terminal)
        draw_ticks(painter);
}
