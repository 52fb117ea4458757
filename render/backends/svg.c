/* The back end for SVG. Declared in pixels.h, whose geometry it shares. */
#include "render/backends/pixels.h"

#include <math.h>

/* The display's text is already printable, so only markup is left to escape. */
static void write_text(const struct display *display, const struct item *item, uint32_t colour,
                       FILE *out) {
    const struct area *area = &item->area;
    if (area->width == 0)
        return;
    fprintf(out, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" fill=\"#%06x\"%s>", area->x,
            area->y + area->height * 3 / 4, area->width, colour,
            item->bold ? " font-weight=\"bold\"" : "");
    for (const char *text = display->texts.items + item->text; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
    fputs("</text>\n", out);
}

static void write_line(const struct surface *surface, const struct line *line, uint32_t colour,
                       FILE *out) {
    struct point head[3];
    arrow_head(surface, line, head);
    fprintf(out, "<path stroke=\"#%06x\" stroke-width=\"%.1f\" fill=\"", colour,
            line_thickness(surface));
    if (line->end == END_ARROW)
        fprintf(out, "#%06x", colour);
    else
        fputs("none", out);
    fprintf(out, "\" d=\"M%.1f %.1fL%.1f %.1f", line->from.x, line->from.y, head[0].x, head[0].y);
    if (line->end != END_PLAIN)
        fprintf(out, "M%.1f %.1fL%.1f %.1fL%.1f %.1f", head[1].x, head[1].y, head[0].x, head[0].y,
                head[2].x, head[2].y);
    fputs("\"/>\n", out);
}

static void write_box(const struct item *item, uint32_t colour, FILE *out) {
    struct area area = item->kind == ITEM_LEVEL ? level_area(item) : item->area;
    if (item->kind == ITEM_EDGE)
        area.width = 1;
    fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"%s/>\n", area.x,
            area.y, area.width, area.height, colour,
            item->kind == ITEM_HATCH ? " fill-opacity=\"0.3\"" : "");
}

/* In hundredths of a pixel: the top of a layer in a column, above the area's bottom. */
static long top_of(const struct layers *layers, uint32_t layer, int column, int height) {
    float sum = 0;
    for (uint32_t below = 0; below <= layer; below++)
        sum += layer_share(layers, below, column);
    return lrintf(SMALLER(sum, 1) * (float)height * 100);
}

/* Each layer reaches down to the bottom, and the lower ones go on top. Shapes that only touched
 * would let the background shine through between them. */
static void write_stack(const struct display *display, const struct item *item, struct theme theme,
                        FILE *out) {
    struct layers layers = display_layers(display, item);
    const struct area *area = &item->area;
    for (uint32_t layer = layers.count; layer-- > 0;) {
        fprintf(out, "<path fill=\"#%06x\" d=\"M%d %d", theme_colour(theme, layers.paints[layer]),
                area->x, area->y + area->height);
        long level = 0;
        int from = 0;
        for (int column = 0; column <= area->width; column++) {
            bool is_there = column < area->width && layer_share(&layers, layer, column) > 0;
            long top = is_there ? top_of(&layers, layer, column, area->height) : 0;
            if (top == level)
                continue;
            fprintf(out, "h%dv%g", column - from, (double)(level - top) / 100);
            level = top;
            from = column;
        }
        fputs("z\"/>\n", out);
    }
}

void display_write_svg(const struct display *display, struct theme theme, FILE *out) {
    const struct surface *surface = &display->surface;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" xml:space=\"preserve\" "
            "font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"%.1f\">\n"
            "<style>rect{shape-rendering:crispEdges}</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
            surface->width, surface->height, surface->width, surface->height,
            surface->character_width / 0.602, theme_colour(theme, paint_of(ROLE_NONE)));
    array_each(item, &display->items) {
        if (item->kind == ITEM_TEXT)
            write_text(display, item, item_colour(theme, item), out);
        else if (item->kind == ITEM_STACK)
            write_stack(display, item, theme, out);
        else if (item->kind == ITEM_LINE)
            write_line(surface, &display->lines.items[item->line], item_colour(theme, item), out);
        else
            write_box(item, item_colour(theme, item), out);
    }
    fputs("</svg>\n", out);
}
