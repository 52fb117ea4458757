/* DEC's sixel graphics: a palette, then strips six pixels high, one pass for each colour. */
#include "render/backends/pixels.h"

#include "base/map.h"

#include <string.h>

enum { PALETTE_SIZE = 256, STRIP_HEIGHT = 6, SHORTEST_REPEAT = 4 };

struct palette {
    size_t count;
    uint32_t colours[PALETTE_SIZE];
    struct map entry_by_colour;
};

static uint32_t colour_at(const struct image *image, size_t pixel) {
    const uint8_t *bytes = image->pixels + 3 * pixel;
    return (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
}

/* The most frequent colours: all the flat ones, and what room is left for the edges of text. */
static void choose_palette(const struct image *image, struct palette *palette) {
    struct map counts = {0};
    for (size_t pixel = 0; pixel < (size_t)image->width * (size_t)image->height; pixel++) {
        uint64_t seen = map_get(&counts, colour_at(image, pixel));
        map_put(&counts, colour_at(image, pixel), seen == MAP_ABSENT ? 1 : seen + 1);
    }
    ARRAY(uint64_t) ranked = {0};
    for (size_t slot = 0; slot < counts.capacity; slot++)
        if (counts.slots[slot].value_plus_one)
            array_push(&ranked, counts.slots[slot].value_plus_one << 24 | counts.slots[slot].key);
    array_sort(&ranked, compare_uint64);
    while (palette->count < PALETTE_SIZE && ranked.count > 0)
        palette->colours[palette->count++] = ranked.items[--ranked.count] & 0xffffff;
    array_free(&ranked);
    map_free(&counts);
}

static uint32_t nearest_entry(struct palette *palette, uint32_t colour) {
    uint32_t best = map_index(&palette->entry_by_colour, colour);
    if (best != NONE)
        return best;
    int least = INT32_MAX;
    best = 0;
    for (uint32_t entry = 0; entry < palette->count; entry++) {
        int distance = 0;
        for (unsigned shift = 0; shift < 24; shift += 8) {
            int difference =
                (int)(colour >> shift & 0xff) - (int)(palette->colours[entry] >> shift & 0xff);
            distance += difference * difference;
        }
        best = distance < least ? entry : best;
        least = SMALLER(least, distance);
    }
    map_put(&palette->entry_by_colour, colour, best);
    return best;
}

static void write_pass(const uint8_t *sixels, size_t width, size_t entry, FILE *out) {
    while (width > 0 && sixels[width - 1] == 0)
        width--;
    if (width == 0)
        return;
    fprintf(out, "#%zu", entry);
    for (size_t x = 0, run; x < width; x += run) {
        for (run = 1; x + run < width && sixels[x + run] == sixels[x];)
            run++;
        if (run >= SHORTEST_REPEAT)
            fprintf(out, "!%zu", run);
        else
            run = 1;
        fputc('?' + sixels[x], out);
    }
    fputc('$', out);
}

static unsigned percent(uint32_t level) {
    return ((level & 0xff) * 100 + 127) / 255;
}

void image_write_sixel(const struct image *image, FILE *out) {
    struct palette palette = {0};
    choose_palette(image, &palette);
    fprintf(out, "\033P0;1q\"1;1;%d;%d", image->width, image->height);
    for (size_t entry = 0; entry < palette.count; entry++) {
        uint32_t colour = palette.colours[entry];
        fprintf(out, "#%zu;2;%u;%u;%u", entry, percent(colour >> 16), percent(colour >> 8),
                percent(colour));
    }
    size_t width = (size_t)image->width;
    uint8_t *passes = memory_new(PALETTE_SIZE, width);
    for (size_t top = 0; top < (size_t)image->height; top += STRIP_HEIGHT) {
        memset(passes, 0, PALETTE_SIZE * width);
        for (size_t y = top; y < SMALLER(top + STRIP_HEIGHT, (size_t)image->height); y++)
            for (size_t x = 0; x < width; x++)
                passes[nearest_entry(&palette, colour_at(image, y * width + x)) * width + x] |=
                    (uint8_t)(1U << (y - top));
        for (size_t entry = 0; entry < palette.count; entry++)
            write_pass(passes + entry * width, width, entry, out);
        fputc('-', out);
    }
    fputs("\033\\", out);
    free(passes);
    map_free(&palette.entry_by_colour);
}
