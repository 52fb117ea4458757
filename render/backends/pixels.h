/* The back end for pictures: draws a display list as pixels, and writes image files. */
#ifndef TVIEW_RENDER_BACKENDS_PIXELS_H
#define TVIEW_RENDER_BACKENDS_PIXELS_H

#include "base/error.h"
#include "render/display.h"

#include <stdio.h>

struct image {
    int width;
    int height;
    uint8_t *pixels; /* Red, green, blue; row after row. The caller frees them. */
};

/* The surface of a picture. A larger one gets a larger font. */
struct surface picture_surface(int width, int height);

struct image image_draw(const struct display *display, struct theme theme);

bool image_write_png(const struct image *image, FILE *out, struct error *error);
/* These two send the image to a terminal that supports their graphics protocol. */
bool image_write_kitty(const struct image *image, FILE *out, struct error *error);
void image_write_sixel(const struct image *image, FILE *out);

void display_write_svg(const struct display *display, struct theme theme, FILE *out);

/* The corners of the head at the end of a line: its tip, and the two barbs. */
void arrow_head(const struct surface *surface, const struct line *line, struct point corners[3]);
/* The colour of an item's text or edge. */
uint32_t item_colour(struct theme theme, const struct item *item);
double line_thickness(const struct surface *surface);
/* The part of its area that an ITEM_LEVEL fills. */
struct area level_area(const struct item *item);

#endif
