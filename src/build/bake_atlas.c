/* bake-atlas FONT: prints the C source that defines render/backends/atlas.h's faces. */
#include "render/backends/atlas.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include <stdio.h>

static const unsigned pixel_sizes[ATLAS_FACES] = {10, 13, 15, 20, 30};

/* Latin, Greek, Cyrillic, punctuation, arrows, shapes, and the replacement character. */
static const uint32_t blocks[][2] = {
    {0x20, 0x7e},     {0xa1, 0x17f},    {0x391, 0x3c9},   {0x410, 0x44f},
    {0x2010, 0x203a}, {0x2190, 0x2195}, {0x25a0, 0x25c6}, {0xfffd, 0xfffd},
};

enum { MOST_GLYPHS = 1024 };

static void print_coverage(const FT_Bitmap *bitmap) {
    for (unsigned y = 0; y < bitmap->rows; y++)
        for (unsigned x = 0; x < bitmap->width; x++)
            printf("%u,", bitmap->buffer[(long)y * bitmap->pitch + x]);
    printf("\n");
}

/* Returns the number of glyphs. */
static size_t print_glyphs(FT_Face font, size_t face) {
    static struct atlas_glyph glyphs[MOST_GLYPHS];
    size_t count = 0;
    uint32_t offset = 0;
    printf("static const uint8_t coverage_%zu[] = {\n", face);
    for (size_t block = 0; block < sizeof blocks / sizeof blocks[0]; block++) {
        for (uint32_t character = blocks[block][0]; character <= blocks[block][1]; character++) {
            if (!FT_Get_Char_Index(font, character) ||
                FT_Load_Char(font, character,
                             FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT))
                continue;
            const FT_Bitmap *bitmap = &font->glyph->bitmap;
            glyphs[count++] = (struct atlas_glyph){character,
                                                   offset,
                                                   (uint8_t)bitmap->width,
                                                   (uint8_t)bitmap->rows,
                                                   (int8_t)font->glyph->bitmap_left,
                                                   (int8_t)font->glyph->bitmap_top};
            print_coverage(bitmap);
            offset += bitmap->width * bitmap->rows;
        }
    }
    printf("};\nstatic const struct atlas_glyph glyphs_%zu[] = {\n", face);
    for (const struct atlas_glyph *glyph = glyphs; glyph < glyphs + count; glyph++)
        printf("{%u,%u,%d,%d,%d,%d},\n", glyph->character, glyph->offset, glyph->width,
               glyph->height, glyph->left, glyph->top);
    printf("};\n");
    return count;
}

int main(int argc, char **argv) {
    FT_Library library;
    FT_Face font;
    if (argc != 2 || FT_Init_FreeType(&library) || FT_New_Face(library, argv[1], 0, &font) ||
        !FT_IS_SCALABLE(font)) {
        fprintf(stderr, "bake-atlas: FONT must name a scalable, monospaced font file\n");
        return 1;
    }
    printf("#include \"render/backends/atlas.h\"\n");
    struct atlas_face faces[ATLAS_FACES];
    for (size_t face = 0; face < ATLAS_FACES; face++) {
        int size = (int)pixel_sizes[face];
        FT_Set_Pixel_Sizes(font, 0, pixel_sizes[face]);
        faces[face].glyph_count = print_glyphs(font, face);
        FT_Load_Char(font, 'M', FT_LOAD_TARGET_LIGHT);
        faces[face].advance = (int)((font->glyph->advance.x + 32) / 64);
        faces[face].line_height = size * 4 / 3;
        faces[face].baseline = size;
    }
    printf("const struct atlas_face atlas_faces[ATLAS_FACES] = {\n");
    for (size_t i = 0; i < ATLAS_FACES; i++)
        printf("{%d,%d,%d,%zu,glyphs_%zu,coverage_%zu},\n", faces[i].advance, faces[i].line_height,
               faces[i].baseline, faces[i].glyph_count, i, i);
    printf("};\n");
    FT_Done_FreeType(library);
    return fflush(stdout) != 0;
}
