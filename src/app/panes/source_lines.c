/* The inspector's lines of source code. */
#include "app/panes/source.h"

#include "base/text/text.h"

#include <string.h>

enum { MOST_CODE_LINES = 3 };

struct source_excerpt source_excerpt_at(struct source_map *map, struct source_place place) {
    char *path = source_local_path(map, place.file);
    struct source_excerpt excerpt = {place, source_cache_get(&map->cache, path)};
    free(path);
    return excerpt;
}

static bool has_code(const struct source_excerpt *excerpt) {
    return excerpt->place.line <= excerpt->file->starts.count;
}

int source_excerpt_lines(const struct source_excerpt *excerpt) {
    return 1 + (has_code(excerpt) ? (int)SMALLER(excerpt->file->starts.count, MOST_CODE_LINES) : 0);
}

/* A path that is too wide loses its start. */
static void write_place(struct pen *pen, const char *path, uint32_t line, int room) {
    char *text = string_format("%s:%u", path, line);
    const char *rest = text;
    int width = text_width(text);
    int wanted = LARGER(room, SMALLER(text_width(basename(text)) + 1, pen->right - pen->x));
    if (width > wanted)
        for (width++; width > wanted && *rest;)
            width -= character_width(text_take_printable(&rest));
    pen_write(pen, ROLE_TEXT, "%s%s", rest > text ? "…" : "", rest);
    free(text);
}

/* Says why no code is shown. The path is the trace's, which source-map needs, or the mapped one. */
static void write_fault(const struct source_excerpt *excerpt, struct pen *pen) {
    const struct source_file *file = excerpt->file;
    const char *path = strncmp(file->path, "./", 2) == 0 ? file->path + 2 : file->path;
    const char *fault = file->is_missing ? "not here: see :source-map"
                        : file->fault    ? file->fault
                                         : "is past the file's end";
    write_place(pen, path, excerpt->place.line, pen->right - pen->x - text_width(fault) - 2);
    pen_write(pen, ROLE_DIM, "  %s", fault);
}

static void write_code(const struct source_excerpt *excerpt, struct pen pen, uint32_t count) {
    uint32_t line = excerpt->place.line;
    uint32_t before = SMALLER((count - 1) / 2, line - 1);
    uint32_t first = SMALLER(line - before, (uint32_t)excerpt->file->starts.count - count + 1);
    buffer texts[MOST_CODE_LINES] = {0};
    size_t indent = SIZE_MAX;
    for (uint32_t i = 0; i < count; i++) {
        source_line(excerpt->file, first + i, &texts[i]);
        if (texts[i].count > 0)
            indent = SMALLER(indent, strspn(buffer_text(&texts[i]), " "));
    }
    int digits = snprintf(NULL, 0, "%u", first + count - 1);
    for (uint32_t i = 0; i < count; i++, pen.y += 2) {
        bool is_own = first + i == line;
        struct pen own = pen;
        own.x -= 2;
        pen_write(&own, is_own ? ROLE_ACCENT : ROLE_DIM, "%s %*u  ", is_own ? "›" : " ", digits,
                  first + i);
        pen_write(&own, is_own ? ROLE_TEXT : ROLE_DIM, "%s",
                  buffer_text(&texts[i]) + SMALLER(indent, texts[i].count));
        array_free(&texts[i]);
    }
}

void source_excerpt_draw(const struct source_excerpt *excerpt, struct pen pen, int lines) {
    const struct source_place *place = &excerpt->place;
    if (!has_code(excerpt)) {
        write_fault(excerpt, &pen);
    } else if (lines == 1) {
        buffer code = {0};
        source_line(excerpt->file, place->line, &code);
        write_place(&pen, basename(place->file), place->line, pen.right - pen.x);
        pen_write(&pen, ROLE_TEXT, "  %s", buffer_text(&code) + strspn(buffer_text(&code), " "));
        array_free(&code);
    } else {
        write_code(excerpt, (struct pen){pen.display, pen.x, pen.y + 2, pen.right},
                   (uint32_t)lines - 1);
        write_place(&pen, place->file, place->line, pen.right - pen.x);
    }
}
