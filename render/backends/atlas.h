/* The glyphs of pictures, which the build bakes from an installed font. */
#ifndef TVIEW_RENDER_BACKENDS_ATLAS_H
#define TVIEW_RENDER_BACKENDS_ATLAS_H

#include <stddef.h>
#include <stdint.h>

struct atlas_glyph {
    uint32_t character;
    uint32_t offset; /* Where its rows begin in `coverage`, at one byte a pixel. */
    uint8_t width;
    uint8_t height;
    int8_t left;
    int8_t top; /* Above the baseline. */
};

/* One size of a monospaced font. */
struct atlas_face {
    int advance;
    int line_height;
    int baseline; /* Below the top of the line. */
    size_t glyph_count;
    const struct atlas_glyph *glyphs; /* Sorted by character. */
    const uint8_t *coverage;
};

enum { ATLAS_FACES = 5 };

/* The font's sizes, from the smallest up. */
extern const struct atlas_face atlas_faces[ATLAS_FACES];

#endif
