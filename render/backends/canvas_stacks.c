/* Stacks in cells. A cell has two colours, and its block characters split it in eighths. */
#include "render/backends/canvas.h"

#include <math.h>

/* Rounding to eighths errs by less than this share of a column, so it never adds up to a debt. Only
 * a large third group does, which must then take turns with the others to be seen at all. */
static const float forgiven_share = 0.075F;

/* On another colour, less than this gets a dot only where it stands alone. A dot in every cell
 * would make next to nothing look like something. */
static const float least_dotted_share = 0.005F;

/* A group with its wait, or the empty top of the column. */
struct slice {
    struct paint paint;
    struct paint wait;
    uint32_t layer;
    bool has_wait; /* In the layer below. */
    float debt;    /* In cells: how much less it has got than its share. */

    /* In the column at hand, in cells from the bottom. */
    float bottom;
    float wait_top;
    float top;
    float drawn;
};

struct stacking {
    struct canvas *canvas;
    struct area area;
    struct slice slices[MOST_LAYERS + 1];
    size_t count;
};

static float overlap(float bottom, float top, int row) {
    return LARGER(SMALLER(top, (float)row + 1) - LARGER(bottom, (float)row), 0);
}

static float part_in(const struct slice *slice, int row) {
    return overlap(slice->bottom, slice->top, row);
}

/* With no colour to spare for its wait, a group is the duller the more of it waits. */
static struct paint paint_in(const struct slice *slice, int row) {
    struct paint paint = slice->paint;
    float waiting = overlap(slice->bottom, slice->wait_top, row);
    paint.waiting = (uint8_t)lrintf(WAIT_STEPS * waiting / LARGER(part_in(slice, row), 1e-6F));
    return paint.waiting == WAIT_STEPS ? slice->wait : paint;
}

static struct draft_cell *cell_at(const struct stacking *stacking, int column, int row) {
    return canvas_at(stacking->canvas, stacking->area.x + column,
                     (stacking->area.y + stacking->area.height) / 2 - 1 - row);
}

static void paint_cell(struct draft_cell *cell, struct paint lower, struct paint upper,
                       long eighths) {
    struct paint larger = eighths > 4 || (eighths == 4 && upper.role == ROLE_NONE) ? lower : upper;
    if (eighths == 0 && upper.role == ROLE_NONE)
        return; /* What lies behind may say why it is empty. */
    *cell = (struct draft_cell){.halves = {larger, larger},
                                .eighths = (uint8_t)(eighths % 8),
                                .lower = lower,
                                .upper = upper};
}

static float claim_in(const struct slice *slice, int row) {
    float part = part_in(slice, row);
    return part > 0 ? LARGER(part + slice->debt, 1e-6F) : 0;
}

static void fill_cell(struct stacking *stacking, int column, int row) {
    struct slice *first = stacking->slices;
    struct slice *second = NULL;
    for (struct slice *slice = first + 1; slice < stacking->slices + stacking->count; slice++) {
        if (claim_in(slice, row) > claim_in(first, row)) {
            second = first;
            first = slice;
        } else if (!second || claim_in(slice, row) > claim_in(second, row)) {
            second = slice;
        }
    }
    struct slice *lower = second && second < first ? second : first;
    struct slice *upper = second && second > first ? second : first;
    long eighths = lrintf(8 * claim_in(lower, row) /
                          LARGER(claim_in(lower, row) + claim_in(upper, row), 1e-6F));
    lower->drawn += (float)eighths / 8;
    upper->drawn += (float)(8 - eighths) / 8;
    struct draft_cell *cell = cell_at(stacking, column, row);
    if (eighths % 8)
        paint_cell(cell, paint_in(lower, row), paint_in(upper, row), eighths);
    else
        paint_cell(cell, first->wait, first->paint,
                   lrintf(8 * overlap(first->bottom, first->wait_top, row) /
                          LARGER(part_in(first, row), 1e-6F)));
}

static float slice_share(const struct slice *slice, const struct layers *layers, int column) {
    if (column < 0 || (size_t)column >= layers->width)
        return 0;
    return layer_share(layers, slice->layer, column) +
           (slice->has_wait ? layer_share(layers, slice->layer - 1, column) : 0);
}

/* The largest group that got no eighth shows as a dot, if its cell has a colour to spare. */
static void dot_unseen(const struct stacking *stacking, const struct layers *layers, int column) {
    const struct slice *unseen = NULL;
    float share = 0;
    for (const struct slice *slice = stacking->slices;
         slice < stacking->slices + stacking->count - 1; slice++) {
        if (slice->drawn == 0 && slice_share(slice, layers, column) > share) {
            unseen = slice;
            share = slice_share(slice, layers, column);
        }
    }
    if (!unseen)
        return;
    struct draft_cell *cell =
        cell_at(stacking, column, SMALLER((int)unseen->bottom, stacking->area.height / 2 - 1));
    bool stands_alone = slice_share(unseen, layers, column - 1) == 0 ||
                        slice_share(unseen, layers, column + 1) == 0;
    /* Without colour, the dot would take the place of a letter. */
    bool shows_on_paint = stacking->canvas->look.depth != COLOURS_NONE &&
                          (share >= least_dotted_share || stands_alone);
    if (!cell->eighths && (cell->halves[1].role == ROLE_NONE || shows_on_paint)) {
        cell->characters[0] = '.';
        cell->ink = unseen->paint;
    }
}

/* Returns false if the column is empty. */
static bool measure_slices(struct stacking *stacking, const struct layers *layers, int column) {
    int rows = stacking->area.height / 2;
    float level = 0;
    struct slice *slice = stacking->slices;
    for (; slice < stacking->slices + stacking->count - 1; slice++) {
        float waiting = slice->has_wait ? layer_share(layers, slice->layer - 1, column) : 0;
        float share = slice_share(slice, layers, column);
        slice->bottom = level;
        slice->wait_top = level + waiting * (float)rows;
        slice->top = level += share * (float)rows;
        slice->drawn = 0;
    }
    slice->bottom = slice->wait_top = level;
    slice->top = LARGER(level, (float)rows);
    slice->drawn = 0;
    return level > 0;
}

void canvas_draw_stack(struct canvas *canvas, struct area area, const struct layers *layers) {
    struct stacking stacking = {.canvas = canvas, .area = area};
    for (uint32_t layer = 0; layer < layers->count; layer++) {
        bool has_wait = layer > 0 && layers->paints[layer - 1].role == ROLE_WAIT;
        if (layers->paints[layer].role != ROLE_WAIT)
            stacking.slices[stacking.count++] =
                (struct slice){.paint = layers->paints[layer],
                               .wait = layers->paints[layer - has_wait],
                               .layer = layer,
                               .has_wait = has_wait};
    }
    stacking.slices[stacking.count++] = (struct slice){0};
    int rows = area.height / 2;
    for (int column = 0; column < area.width; column++) {
        if (!measure_slices(&stacking, layers, column))
            continue;
        for (int row = 0; row < rows; row++)
            fill_cell(&stacking, column, row);
        dot_unseen(&stacking, layers, column);
        for (struct slice *slice = stacking.slices; slice < stacking.slices + stacking.count;
             slice++) {
            float debt = slice->debt + slice->top - slice->bottom - slice->drawn;
            slice->debt = copysignf(LARGER(fabsf(debt) - forgiven_share * (float)rows, 0), debt);
        }
    }
}
