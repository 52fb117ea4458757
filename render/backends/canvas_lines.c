/* Lines in cells: Braille dots, two across and four down, or slashes where only ASCII will do. */
#include "render/backends/canvas.h"

#include <math.h>

static uint32_t ascii_stroke(double dx, double dy) {
    if (fabs(dy) < 0.6 * fabs(dx))
        return '-';
    if (fabs(dx) < 0.2 * fabs(dy))
        return '|';
    return (dx > 0) == (dy > 0) ? '\\' : '/';
}

/* With no colour or no dots to tell it by, a chosen line would pass for a message or a letter. */
static bool needs_own_stroke(const struct canvas *canvas, struct paint ink) {
    return ink.role == ROLE_CHOSEN_LINE &&
           (canvas->look.ascii || canvas->look.depth == COLOURS_NONE);
}

static void draw_solid_dot(struct canvas *canvas, struct point at, struct paint ink) {
    int column = (int)at.x;
    int row = (int)(at.y / 2);
    const struct draft_cell *cell = canvas_at(canvas, column, row);
    bool is_earlier_end = cell->is_text && cell->ink.role == ROLE_CHOSEN_LINE;
    if (!is_earlier_end)
        canvas_put(canvas, column, row, canvas->look.ascii ? '@' : U'█', ink);
}

static void draw_dot(struct canvas *canvas, struct point at, uint32_t stroke, struct paint ink) {
    static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    int x = (int)(at.x * 2);
    int y = (int)(at.y * 2);
    struct draft_cell *cell = canvas_at(canvas, x / 2, y / 4);
    if (cell->is_text)
        return;
    uint8_t dots = cell->dots | bits[y & 3][x & 1];
    canvas_put(canvas, x / 2, y / 4, canvas->look.ascii ? stroke : U'⠀' + dots, ink)->dots = dots;
}

static uint32_t end_character(enum line_end end, double dx, double dy) {
    if (end == END_DOT)
        return U'●';
    if (end == END_OPEN_ARROW)
        return dy < 0 ? U'△' : U'▽';
    if (fabs(dy) < 0.6 * fabs(dx))
        return dx < 0 ? U'◀' : U'▶';
    return dy < 0 ? U'▲' : U'▼';
}

void canvas_draw_line(struct canvas *canvas, const struct line *line, struct paint ink) {
    struct point from = line->from;
    double dx = line->to.x - from.x;
    double dy = line->to.y - from.y;
    /* In ASCII a cell holds one stroke, so more steps would only thicken the line. */
    double extent =
        canvas->look.ascii ? fmax(fabs(dx), fabs(dy) / 2) : 2 * fmax(fabs(dx), fabs(dy));
    int steps = (int)ceil(extent);
    for (int step = 0; step < steps; step++) {
        double along = (double)step / steps;
        struct point at = {from.x + along * dx, from.y + along * dy};
        if (needs_own_stroke(canvas, ink))
            draw_solid_dot(canvas, at, ink);
        else
            draw_dot(canvas, at, ascii_stroke(dx, dy), ink);
    }
    if (line->end != END_PLAIN)
        canvas_put(canvas, (int)line->to.x, (int)(line->to.y / 2), end_character(line->end, dx, dy),
                   ink)
            ->is_text = true;
}
