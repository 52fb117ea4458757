#include "render/charts/line_plot.h"

#include "base/text/text.h"

#include <math.h>

enum { LABEL_WIDTH = 8, FEWEST_PLOT_LINES = 4, MOST_DECADES = 6, LINES_PER_TICK = 2 };

/* The first curve has the colour of text. These are for the others; a curve has no group. */
static const unsigned colours[MOST_CURVES - 1] = {GROUP_MPI,         GROUP_KERNEL, GROUP_OPENMP,
                                                  GROUP_APPLICATION, GROUP_CUDA,   GROUP_COPY,
                                                  GROUP_COUNT + 1,   GROUP_TRACER};

struct frame {
    struct display *display;
    const struct line_plot *plot;
    struct area area;
    double low; /* Both on the scale: for a logarithmic one, exponents. */
    double high;
};

struct curve *line_plot_add(struct line_plot *plot) {
    struct curve curve = {.values = memory_new(plot->xs.count, sizeof(double)),
                          .ideals = memory_new(plot->xs.count, sizeof(double))};
    for (size_t i = 0; i < plot->xs.count; i++)
        curve.values[i] = curve.ideals[i] = NAN;
    array_push(&plot->curves, curve);
    return array_last(&plot->curves);
}

void line_plot_free(struct line_plot *plot) {
    array_each(curve, &plot->curves) {
        array_free(&curve->name);
        array_free(&curve->figure);
        free(curve->values);
        free(curve->ideals);
    }
    array_free(&plot->curves);
    array_free(&plot->xs);
}

static struct paint curve_paint(size_t number) {
    return number == 0 ? paint_of(ROLE_TEXT) : group_paint(colours[number - 1]);
}

static double on_scale(const struct line_plot *plot, double value) {
    if (!plot->is_logarithmic)
        return value;
    return value > 0 ? log10(value) : NAN;
}

static void choose_scale(struct frame *frame) {
    const struct line_plot *plot = frame->plot;
    double low = plot->is_logarithmic ? INFINITY : 0;
    double high = plot->is_logarithmic ? -INFINITY : 1;
    array_each(curve, &plot->curves) {
        for (size_t i = 0; i < plot->xs.count; i++) {
            double value = on_scale(plot, curve->values[i]);
            double ideal = on_scale(plot, curve->ideals[i]);
            low = fmin(low, fmin(value, ideal));
            high = fmax(high, fmax(value, ideal));
        }
    }
    if (plot->is_logarithmic) {
        double air = fmax(0.05, (0.7 - (high - low)) / 2);
        low = isfinite(low) ? fmax(low, high - MOST_DECADES) - air : 0;
        high = isfinite(high) ? high + air : 1;
    }
    frame->low = low;
    frame->high = high;
}

/* Points lie in the middle of a character, so that their marks stay inside. */
static struct point point_at(const struct frame *frame, size_t number, double scaled) {
    const struct surface *surface = &frame->display->surface;
    const index_array *xs = &frame->plot->xs;
    double across =
        log((double)xs->items[number] / xs->items[0]) / log((double)*array_last(xs) / xs->items[0]);
    double down = (frame->high - scaled) / (frame->high - frame->low);
    int inset = surface->is_terminal ? surface->character_width : 3 * surface->character_width;
    return (struct point){frame->area.x + inset / 2.0 + across * (frame->area.width - inset),
                          frame->area.y + surface->line_height / 2.0 +
                              down * (frame->area.height - surface->line_height)};
}

/* The top of a line of text whose middle is near `y`. */
static int text_top(const struct surface *surface, double y) {
    return surface->is_terminal ? (int)(y / 2) * 2 : (int)lrint(y - surface->line_height / 2.0);
}

static void draw_y_tick(const struct frame *frame, double value, int *last_top) {
    const struct surface *surface = &frame->display->surface;
    double scaled = on_scale(frame->plot, value);
    if (scaled < frame->low || scaled > frame->high + 1e-9)
        return;
    double y = point_at(frame, 0, scaled).y;
    int top = text_top(surface, y);
    if (*last_top - top < surface->line_height)
        return;
    *last_top = top;
    struct short_text label = frame->plot->label(value);
    int width = display_text_width(frame->display, text_width(label.text) + 1);
    display_text(frame->display, frame->area.x - width, top, width, label.text, paint_of(ROLE_DIM));
    if (!surface->is_terminal)
        display_add(frame->display, ITEM_BOX,
                    (struct area){frame->area.x, (int)y, frame->area.width, 1},
                    paint_of(ROLE_GRID));
}

static void draw_y_axis(const struct frame *frame) {
    int last_top = INT32_MAX / 2;
    if (!frame->plot->is_logarithmic) {
        double step = 0.25 * ceil(frame->high / 2);
        for (int tick = 0; tick * step <= frame->high; tick++)
            draw_y_tick(frame, tick * step, &last_top);
        return;
    }
    static const double steps[] = {1, 2, 5};
    double lines = (double)frame->area.height / frame->display->surface.line_height;
    bool has_room = (frame->high - frame->low) * 3 * LINES_PER_TICK <= lines;
    size_t step_count = has_room || frame->high - frame->low < 2 ? COUNT_OF(steps) : 1;
    for (int decade = (int)floor(frame->low); decade <= frame->high; decade++)
        for (size_t i = 0; i < step_count; i++)
            draw_y_tick(frame, steps[i] * pow(10, decade), &last_top);
}

static void draw_x_axis(const struct frame *frame) {
    struct display *display = frame->display;
    const struct area *area = &frame->area;
    int y = area->y + area->height;
    int free_from = area->x - display_text_width(display, 1);
    display_text(display, area->x - display_text_width(display, LABEL_WIDTH), y,
                 display_text_width(display, LABEL_WIDTH - 2), frame->plot->x_name,
                 paint_of(ROLE_DIM));
    for (size_t i = 0; i < frame->plot->xs.count; i++) {
        int x = (int)point_at(frame, i, frame->low).x;
        struct short_text label = format_grouped(frame->plot->xs.items[i]);
        int width = display_text_width(display, text_width(label.text));
        int left = SMALLER(x - width / 2, area->x + area->width - width);
        if (!display->surface.is_terminal)
            display_add(display, ITEM_BOX, (struct area){x, area->y, 1, area->height},
                        paint_of(ROLE_GRID));
        if (left < free_from)
            continue;
        display_text(display, left, y, width, label.text, paint_of(ROLE_DIM));
        free_from = left + width + display_text_width(display, 1);
    }
}

static void draw_stroke(struct display *display, struct point from, struct point to,
                        struct paint paint) {
    display_line(display, from, to, END_PLAIN, ROLE_TEXT)->paint = paint;
}

static struct point between(struct point from, struct point to, double share) {
    return (struct point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

/* In a terminal, dots set it off from the strokes of the curves. */
static void draw_dashes(struct display *display, struct point from, struct point to,
                        struct paint paint) {
    const struct surface *surface = &display->surface;
    double pitch = surface->character_width * (surface->is_terminal ? 3 : 1.2);
    int count = (int)fmax(1, hypot(to.x - from.x, to.y - from.y) / pitch);
    for (int dash = 0; dash < count; dash++) {
        struct point start = between(from, to, (dash + 0.5) / count);
        if (surface->is_terminal)
            display_text(display, (int)start.x, text_top(surface, start.y), 1, ".", paint);
        else
            draw_stroke(display, start, between(from, to, (dash + 1.0) / count), paint);
    }
}

static void draw_values(const struct frame *frame, const double *values, bool is_ideal,
                        struct paint paint) {
    for (size_t i = 1; i < frame->plot->xs.count; i++) {
        double before = on_scale(frame->plot, values[i - 1]);
        double after = on_scale(frame->plot, values[i]);
        if (!(before >= frame->low && after >= frame->low))
            continue;
        struct point from = point_at(frame, i - 1, before);
        struct point to = point_at(frame, i, after);
        (is_ideal ? draw_dashes : draw_stroke)(frame->display, from, to, paint);
        if (!is_ideal && !frame->display->surface.is_terminal)
            draw_stroke(frame->display, (struct point){from.x, from.y + 1},
                        (struct point){to.x, to.y + 1}, paint);
    }
}

/* A mark is a digit, so that curves can be told apart without colour. */
static void draw_mark(struct display *display, struct point at, size_t number) {
    const struct surface *surface = &display->surface;
    const char digit[] = {(char)('1' + number), '\0'};
    int width = surface->character_width;
    int left = surface->is_terminal ? (int)at.x : (int)lrint(at.x - width / 2.0);
    int top = text_top(surface, at.y);
    if (!surface->is_terminal)
        display_add(display, ITEM_BOX,
                    (struct area){left - 2, top + 1, width + 4, surface->line_height - 2},
                    curve_paint(number));
    struct item *item = display_text(display, left, top, width, digit, curve_paint(number));
    item->on_paint = !surface->is_terminal;
    item->bold = surface->is_terminal;
}

/* Marks that would cover one another stand side by side. */
static void draw_marks(const struct frame *frame, size_t x) {
    const struct surface *surface = &frame->display->surface;
    int pitch = surface->character_width + (surface->is_terminal ? 0 : 4);
    ARRAY(struct point) taken = {0};
    for (size_t number = 0; number < frame->plot->curves.count; number++) {
        double scaled = on_scale(frame->plot, frame->plot->curves.items[number].values[x]);
        if (!(scaled >= frame->low))
            continue;
        struct point at = point_at(frame, x, scaled);
        double step = x + 1 == frame->plot->xs.count ? -pitch : pitch;
        array_each(other, &taken) {
            int apart = abs(text_top(surface, other->y) - text_top(surface, at.y));
            if (apart < surface->line_height * 3 / 4 && (other->x - at.x) / step > -0.5)
                at.x = other->x + step;
        }
        array_push(&taken, at);
        draw_mark(frame->display, at, number);
    }
    array_free(&taken);
}

static bool has_ideals(const struct line_plot *plot) {
    return plot->curves.count > 0 && isfinite(plot->curves.items[0].ideals[0]);
}

/* A terminal has room for one ideal only. */
static size_t curve_with_ideal(const struct line_plot *plot) {
    for (size_t i = 1; i < plot->curves.count; i++)
        if (plot->curves.items[i].ideals[0] > plot->curves.items[0].ideals[0] / 100)
            return i;
    return 0;
}

static void draw_key(struct display *display, const struct line_plot *plot, struct area area) {
    int line = display->surface.line_height;
    int figure_width = 0;
    array_each(curve, &plot->curves)
        figure_width = LARGER(figure_width, text_width(buffer_text(&curve->figure)));
    for (size_t i = 0; i < plot->curves.count + has_ideals(plot); i++) {
        struct pen pen = {display, area.x + display_text_width(display, 3), area.y + (int)i * line,
                          area.x + area.width};
        struct point middle = {area.x + display->surface.character_width, pen.y + line / 2.0};
        if (pen.y + line > area.y + area.height)
            return;
        if (i == plot->curves.count) {
            draw_dashes(display, (struct point){area.x, middle.y},
                        (struct point){pen.x - display->surface.character_width, middle.y},
                        paint_of(ROLE_DIM));
            if (display->surface.is_terminal)
                pen_write(&pen, ROLE_DIM, "the ideal of %zu", curve_with_ideal(plot) + 1);
            else
                pen_write(&pen, ROLE_DIM, "the ideal of each");
            return;
        }
        const struct curve *curve = &plot->curves.items[i];
        draw_mark(display, middle, i);
        pen_write(&pen, ROLE_DIM, "%*s  ", figure_width, buffer_text(&curve->figure));
        pen_write(&pen, ROLE_TEXT, "%s", buffer_text(&curve->name));
    }
}

void line_plot_draw(struct display *display, const struct line_plot *plot, struct area area) {
    int line = display->surface.line_height;
    int air = display->surface.is_terminal ? 0 : line / 3;
    int key_lines = (int)LARGER(plot->key_lines, plot->curves.count + has_ideals(plot));
    int key = line * CLAMP(area.height / line - 2 - FEWEST_PLOT_LINES, 0, key_lines);
    int labels = display_text_width(display, LABEL_WIDTH);
    struct frame frame = {.display = display,
                          .plot = plot,
                          .area = {area.x + labels, area.y + line + air, area.width - labels,
                                   area.height - 2 * (line + air) - key}};
    choose_scale(&frame);
    display_text(display, area.x, area.y, area.width, plot->title, paint_of(ROLE_TEXT))->bold =
        true;
    draw_y_axis(&frame);
    draw_x_axis(&frame);
    for (size_t i = plot->curves.count; i-- > 0;)
        draw_values(&frame, plot->curves.items[i].values, false, curve_paint(i));
    for (size_t i = plot->curves.count; i-- > 0;)
        if (!display->surface.is_terminal || i == curve_with_ideal(plot))
            draw_values(&frame, plot->curves.items[i].ideals, true, curve_paint(i));
    for (size_t x = 0; x < plot->xs.count; x++)
        draw_marks(&frame, x);
    draw_key(display, plot, (struct area){area.x, area.y + area.height - key, area.width, key});
}
