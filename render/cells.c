/* Chooses each cell's character and colours, for what the terminal can show. */
#include "render/cells.h"

#include "render/canvas.h"

#include <string.h>

enum {
    BASIC_BLACK = 0,
    BASIC_RED = 1,
    BASIC_BLUE = 4,
    BASIC_MAGENTA = 5,
    BASIC_WHITE = 7,
    BASIC_GREY = 8,
    BASIC_BRIGHT_WHITE = 15
};

struct surface terminal_surface(int columns, int rows, struct look look) {
    bool has_half_cells = !look.ascii && look.depth != COLOURS_NONE;
    return (struct surface){
        columns, 2 * rows, 1, 2, has_half_cells ? 1 : 2, true, look.depth == COLOURS_NONE};
}

void grid_free(struct grid *grid) {
    free(grid->cells);
    *grid = (struct grid){0};
}

static size_t resize(struct grid *grid, int columns, int rows) {
    size_t count = (size_t)columns * (size_t)rows;
    *grid = (struct grid){columns, rows, memory_resize(grid->cells, count, sizeof *grid->cells)};
    return count;
}

void grid_clear(struct grid *grid, int columns, int rows) {
    for (size_t i = resize(grid, columns, rows); i-- > 0;)
        grid->cells[i] = (struct glyph_cell){.characters = {' '}};
}

void grid_copy(struct grid *to, const struct grid *from) {
    size_t count = resize(to, from->columns, from->rows);
    memcpy(to->cells, from->cells, count * sizeof *to->cells);
}

void grid_write_last_line(struct grid *grid, const char *text) {
    for (int column = 0; column < grid->columns && grid->rows > 0; column++)
        grid->cells[(grid->rows - 1) * grid->columns + column] =
            (struct glyph_cell){.characters = {*text ? (uint32_t)*text++ : ' '}};
}

static int cube_step(int level) {
    return level < 48 ? 0 : level < 115 ? 1 : (level - 35) / 40;
}

/* In xterm's palette: a cube of 6 levels from 16, and 24 greys from 232. */
static uint32_t nearest_of_256(uint32_t colour) {
    int red = (int)(colour >> 16);
    int green = (int)(colour >> 8 & 0xff);
    int blue = (int)(colour & 0xff);
    int lightest = LARGER(red, LARGER(green, blue));
    if (lightest - SMALLER(red, SMALLER(green, blue)) < 22 && lightest < 245)
        return (uint32_t)(232 + CLAMP(((red + green + blue) / 3 - 3) / 10, 0, 23));
    /* The cube has no dark hues, so a faded colour keeps at least its strongest part. */
    int boost = LARGER(60 - lightest, 0);
    return (uint32_t)(16 + 36 * cube_step(red + boost) + 6 * cube_step(green + boost) +
                      cube_step(blue + boost));
}

static uint32_t from_rgb(struct look look, uint32_t colour) {
    return look.depth == COLOURS_TRUE ? DIRECT_COLOUR | colour
                                      : INDEXED_COLOUR | nearest_of_256(colour);
}

static uint32_t from_basic(struct look look, int colour) {
    return colour < 0 ? 0
                      : INDEXED_COLOUR | (uint32_t)(look.depth == COLOURS_8 ? colour % 8 : colour);
}

/* Without the bright colours, dark grey would be black, and a wait would look like a gap. */
static int basic_of(struct look look, struct paint paint) {
    int basic = theme_basic_colour(theme_for(look.theme, look.is_light), paint);
    return look.depth == COLOURS_8 && basic == BASIC_GREY ? BASIC_WHITE : basic;
}

static uint32_t colour_of(struct look look, struct paint paint) {
    struct theme theme = theme_for(look.theme, look.is_light);
    /* These keep the terminal's own colours, which suit it whether it is dark or light. */
    bool is_own = paint.role == ROLE_NONE || paint.role == ROLE_TEXT || paint.role == ROLE_LANE;
    if (look.depth == COLOURS_NONE || is_own)
        return 0;
    return look.depth >= COLOURS_256 ? from_rgb(look, theme_colour(theme, paint))
                                     : from_basic(look, basic_of(look, paint));
}

static uint32_t colour_on(struct look look, struct paint paint) {
    struct theme theme = theme_for(look.theme, look.is_light);
    if (look.depth == COLOURS_NONE)
        return 0;
    if (look.depth >=
        COLOURS_256) /* Black and white of the cube: as exact as true colour, and shorter. */
        return INDEXED_COLOUR | (colour_needs_dark_text(theme_colour(theme, paint)) ? 16 : 231);
    int basic = basic_of(look, paint) % 8;
    bool is_dark =
        basic == BASIC_BLACK || basic == BASIC_RED || basic == BASIC_BLUE || basic == BASIC_MAGENTA;
    return from_basic(look, is_dark ? BASIC_BRIGHT_WHITE : BASIC_BLACK);
}

/* For a cell with nothing in front of its background. */
static void show_halves(const struct draft_cell *draft, struct look look, struct glyph_cell *cell) {
    bool is_hit = draft->halves[0].role == ROLE_HIT;
    uint32_t upper = colour_of(look, draft->halves[0]);
    cell->characters[0] = ' ';
    if (look.depth == COLOURS_NONE) {
        /* What distorts a bar matters more than its group. */
        bool is_distorted =
            draft->halves[0].role == ROLE_WARNING || draft->halves[0].role == ROLE_MISSING;
        char letter = paint_letter(draft->halves[is_hit || is_distorted ? 0 : 1]);
        cell->characters[0] = letter ? (uint32_t)letter : ' ';
    } else if (is_hit && draft->halves[1].role != ROLE_HIT &&
               (look.ascii || upper == cell->background)) {
        cell->characters[0] = '*';
        cell->foreground = colour_on(look, draft->halves[1]);
    } else if (upper != cell->background && !look.ascii) {
        cell->characters[0] = upper ? U'▀' : U'▄';
        cell->foreground = upper ? upper : cell->background;
        cell->background = upper ? cell->background : 0;
    }
}

static struct glyph_cell finish_cell(const struct draft_cell *draft, struct look look) {
    struct glyph_cell cell = {.background = colour_of(look, draft->halves[1])};
    if (!draft->characters[0]) {
        show_halves(draft, look, &cell);
    } else {
        if (!draft->is_tail)
            memcpy(cell.characters, draft->characters, sizeof cell.characters);
        if (look.ascii)
            cell.characters[0] = ascii_for(cell.characters[0]);
        bool plain_line = draft->ink.role == ROLE_MESSAGE && !cell.background;
        cell.foreground = plain_line        ? 0
                          : draft->on_paint ? colour_on(look, draft->ink)
                                            : colour_of(look, draft->ink);
        cell.attributes = draft->bold ? CELL_BOLD : 0;
        if (draft->on_paint && draft->halves[0].role == ROLE_HIT && look.depth != COLOURS_NONE) {
            cell.background = colour_of(look, draft->halves[0]);
            cell.foreground = colour_on(look, draft->halves[0]);
        }
    }
    if (draft->reversed) {
        cell.foreground = cell.background = 0;
        cell.attributes |= CELL_REVERSE;
        if (draft->is_cursor && !draft->is_text)
            cell.characters[0] = look.ascii ? '#' : U'┃';
    }
    return cell;
}

void grid_draw(struct grid *grid, const struct display *display, struct look look) {
    struct canvas canvas = {
        .columns = display->surface.width, .rows = display->surface.height / 2, .look = look};
    size_t count = resize(grid, canvas.columns, canvas.rows);
    canvas.cells = memory_new(count, sizeof *canvas.cells);
    canvas_draw(&canvas, display);

    for (size_t i = 0; i < count; i++)
        grid->cells[i] = finish_cell(&canvas.cells[i], look);
    free(canvas.cells);
}
