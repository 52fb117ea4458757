#include "render/charts/heat.h"

#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>

enum { KEY_CHARACTERS = 16 };

/* Beyond this ratio, a linear scale would show the largest values only. */
static const double widest_linear_span = 100;

void heat_start(struct heat *heat, uint32_t columns, uint32_t rows) {
    heat->columns = columns;
    heat->rows = rows;
    heat->values = memory_resize(heat->values, (size_t)columns * rows, sizeof *heat->values);
    for (size_t i = 0; i < (size_t)columns * rows; i++)
        heat->values[i] = NAN;
}

void heat_free(struct heat *heat) {
    free(heat->values);
    array_free(&heat->owners);
    *heat = (struct heat){0};
}

struct heat_scale heat_scale_of(const double *values, size_t count) {
    struct heat_scale scale = {INFINITY, -INFINITY, false};
    for (const double *value = values; value < values + count; value++) {
        if (isfinite(*value)) {
            scale.least = fmin(scale.least, *value);
            scale.most = fmax(scale.most, *value);
        }
    }
    scale.logarithmic = scale.least > 0 && scale.most > widest_linear_span * scale.least;
    return scale;
}

static struct paint paint_at(double share) {
    return (struct paint){.role = ROLE_HEAT,
                          .shade = (uint8_t)lrint(CLAMP(share, 0, 1) * (HEAT_SHADES - 1))};
}

struct paint heat_paint(struct heat_scale scale, double value) {
    /* Rounding alone must not look like a difference. */
    if (scale.most - scale.least <= 1e-9 * fabs(scale.most))
        return paint_at(0.5);
    if (scale.logarithmic)
        return paint_at(log(value / scale.least) / log(scale.most / scale.least));
    return paint_at((value - scale.least) / (scale.most - scale.least));
}

void heat_draw_key(struct pen *pen, struct heat_scale scale, const char *least, const char *most) {
    const struct surface *surface = &pen->display->surface;
    if (scale.least > scale.most)
        return;
    if (scale.least == scale.most) {
        pen_key(pen, heat_paint(scale, scale.most), most);
        return;
    }
    if (!pen_has_room(pen, text_width(least) + KEY_CHARACTERS + text_width(most) + 2))
        return;
    pen_write(pen, ROLE_TEXT, "%s ", least);
    int width = KEY_CHARACTERS * surface->character_width;
    int inset = surface->is_terminal ? 0 : surface->line_height / 6;
    for (int x = 0; x < width; x++)
        display_add(pen->display, ITEM_BOX,
                    (struct area){pen->x + x, pen->y + inset, 1, surface->line_height - 2 * inset},
                    paint_at((double)x / (width - 1)));
    pen->x += width;
    pen_write(pen, ROLE_TEXT, " %s", most);
    pen_write(pen, ROLE_DIM, "%s", scale.logarithmic ? " (log)" : "");
    pen->x += 2 * surface->character_width;
}
