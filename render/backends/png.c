/* PNG files, and the kitty protocol, which carries one. */
#include "render/backends/pixels.h"

#include "base/text/base64.h"

#include <errno.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

/* The bytes that fill the protocol's 4096 characters of base64 for each piece. */
enum { KITTY_PIECE = 3072 };

static void on_png_error(png_structp png, png_const_charp message) {
    fail(png_get_error_ptr(png), "cannot write the PNG: %s", errno ? strerror(errno) : message);
    png_longjmp(png, 1);
}

static void write_rows(png_structp png, png_infop info, const struct image *image) {
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    /* Most rows repeat the one above. Trying every filter on each would take longer than the rest.
     */
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (size_t y = 0; y < (size_t)image->height; y++)
        png_write_row(png, image->pixels + 3 * y * (size_t)image->width);
    png_write_end(png, NULL);
}

bool image_write_png(const struct image *image, FILE *out, struct error *error) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_png_error, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info)
        memory_exhausted();
    errno = 0;
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_write_struct(&png, &info);
        return false;
    }
    png_init_io(png, out);
    write_rows(png, info, image);
    png_destroy_write_struct(&png, &info);
    return true;
}

bool image_write_kitty(const struct image *image, FILE *out, struct error *error) {
    char *png = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&png, &size);
    if (!memory)
        memory_exhausted();
    bool success = image_write_png(image, memory, error);
    fclose(memory);
    buffer piece = {0};
    for (size_t start = 0; success && start < size; start += KITTY_PIECE) {
        buffer_clear(&piece);
        base64_add(&piece, png + start, SMALLER(KITTY_PIECE, size - start));
        /* Transmit and show a PNG, with no reply: that would land in the shell's input. */
        fprintf(out, "\033_G%sm=%d;%s\033\\", start ? "" : "a=T,f=100,q=2,",
                start + KITTY_PIECE < size, buffer_text(&piece));
    }
    fputc('\n', out);
    array_free(&piece);
    free(png);
    return success;
}
