/* The `?` screen: a page of the keys that do most jobs, and then the table of commands. Both show
 * the keys as they are bound now. */
#include "app/state.h"

#include "app/commands/arguments.h"
#include "app/commands/keys.h"
#include "base/text/text.h"

#include <string.h>

enum { MOST_KEYS = 3, KEYS_WIDTH = 15, USAGE_WIDTH = 24, COLUMN_WIDTH = 82 };

/* A line of the first page. With neither commands nor a label, its text is a heading. */
static const struct basic {
    const char *commands[4];
    const char *text;
    const char *label;
} basics[] = {
    {.text = "Look around"},
    {{"left", "right", "up", "down"}, .text = "Move the cursor"},
    {{"zoom-in", "zoom-out"}, .text = "Zoom in and out, at the cursor"},
    {{"whole"}, .text = "Show the whole run"},
    {{"skip-startup"}, .text = "Skip start-up and shut-down"},
    {{"zoom-call"}, .text = "Zoom to fit the call under the cursor"},
    {{"undo"}, .text = "Undo the last step"},
    {.text = ""},
    {.text = "Find out"},
    {{"view findings"}, .text = "Findings: what costs most, and why"},
    {{"why"}, .text = "Why does this call wait? Go to the cause"},
    {{"inspect"}, .text = "Inspect the call; in a chart, go to the row's place"},
    {{"search", "next-hit"}, .text = "Search for a function; go to the next hit"},
    {{"view"}, .text = "Choose a chart from a menu"},
    {.text = ""},
    {.text = "Finish"},
    {{"save", "command-line"}, .text = "Save a picture; copy the command that opens this view"},
    {{"clear", "quit"}, .text = "Close what is open; quit"},
    {.text = ""},
    {.label = "Mouse", .text = "Point to read, click to select, double-click to fit."},
    {.label = "", .text = "Drag to zoom, drag the axis to pan, click ▾ to fold."},
};

static const char *const mouse_help[] = {
    "The wheel zooms at the pointer, and scrolls over the labels.",
    "A drag with the middle or right button pans, as does one on the overview.",
    "In a chart, click a tab, a heading to sort, or a row twice to go there.",
    "Hold Shift to select text. `man tview` has the rest.",
};

static int columns_of(const struct app *app) {
    return LARGER(app->size.columns / COLUMN_WIDTH, 1);
}

static int column_lines(const struct app *app) {
    return LARGER(app->size.rows - 1, 1);
}

static int page_lines(const struct app *app) {
    return column_lines(app) * columns_of(app);
}

/* The full list starts on a page of its own. */
static int list_start(const struct app *app) {
    return ((int)COUNT_OF(basics) + page_lines(app) - 1) / page_lines(app) * page_lines(app);
}

/* A shortcut is a key whose command has an argument, as those of the charts do. */
static bool is_shortcut(const struct binding *binding) {
    return strchr(binding->line, ' ') != NULL;
}

static size_t shortcut_count(const struct app *app) {
    size_t count = 0;
    array_each(binding, &app->bindings)
        count += is_shortcut(binding);
    return count;
}

static int line_count(const struct app *app) {
    return list_start(app) +
           (int)(command_count + 1 + shortcut_count(app) + 1 + COUNT_OF(mouse_help));
}

static int last_page_start(const struct app *app) {
    return (line_count(app) - 1) / page_lines(app) * page_lines(app);
}

void help_handle(struct app *app, const char *key) {
    const char *command = line_of_key(app, key);
    if (strcmp(command, "down") == 0)
        app->help_line++;
    else if (strcmp(command, "up") == 0)
        app->help_line--;
    else if (strcmp(command, "page-down") == 0)
        app->help_line += page_lines(app);
    else if (strcmp(command, "page-up") == 0)
        app->help_line -= page_lines(app);
    else if (*key)
        app->mode = MODE_TIMELINE;
    app->help_line = CLAMP(app->help_line, 0, last_page_start(app));
}

static void draw_heading(struct pen pen, const char *text) {
    pen_write(&pen, ROLE_TEXT, "%s", text)->bold = true;
}

/* A command that has no key is shown as it is typed. */
static void draw_basic(const struct app *app, const struct basic *basic, struct pen pen) {
    if (!basic->commands[0] && !basic->label) {
        draw_heading(pen, basic->text);
        return;
    }
    int text_x = pen.x + KEYS_WIDTH - 3;
    if (basic->label)
        draw_heading(pen, basic->label);
    pen.x += 2;
    for (size_t i = 0; i < COUNT_OF(basic->commands) && basic->commands[i]; i++) {
        const char *key = short_key_of_command(app, basic->commands[i]);
        pen_write(&pen, ROLE_ACCENT, "%s%s ", *key ? "" : ":", *key ? key : basic->commands[i]);
    }
    pen.x = LARGER(pen.x + 1, text_x);
    pen_write(&pen, ROLE_TEXT, "%s", basic->text);
}

static void draw_row(struct pen pen, const char *keys, const struct command *command) {
    int left = pen.x;
    pen_write(&pen, ROLE_ACCENT, " %s", keys);
    pen.x = left + KEYS_WIDTH;
    /* A long list of choices gives way to the summary; Tab at the prompt lists them all. */
    struct pen usage = pen;
    usage.right = LARGER(pen.right - text_width(command->summary), pen.x + USAGE_WIDTH) - 1;
    pen_write(&usage, ROLE_DIM, ":%s %s", command->name, command->usage);
    pen.x = LARGER(usage.x + 1, left + KEYS_WIDTH + USAGE_WIDTH);
    pen_write(&pen, ROLE_TEXT, "%s", command->summary);
}

static void draw_command(const struct app *app, const struct command *command, struct pen pen) {
    if (!command->name) {
        draw_heading(pen, command->summary);
        return;
    }
    buffer keys = {0};
    size_t count = 0;
    array_each(binding, &app->bindings) {
        if (!is_word(binding->line, command->name))
            continue;
        if (count++ == MOST_KEYS ||
            (count > 1 && keys.count + 1 + strlen(binding->key) > KEYS_WIDTH - 2))
            break;
        buffer_format(&keys, "%s%s", count > 1 ? " " : "", binding->key);
    }
    draw_row(pen, buffer_text(&keys), command);
    array_free(&keys);
}

static const char *shortcut_summary(const char *line) {
    const struct chart_type *type = NULL;
    bool opens_chart = text_starts_with(line, "view ") &&
                       chart_type_find(line + strlen("view "), &type, &(struct error){0});
    return opens_chart && type ? chart_summary(type) : "";
}

static void draw_shortcut(const struct app *app, size_t number, struct pen pen) {
    array_each(binding, &app->bindings)
        if (is_shortcut(binding) && number-- == 0)
            draw_row(pen, binding->key,
                     &(struct command){.name = binding->line,
                                       .usage = "",
                                       .summary = shortcut_summary(binding->line)});
}

static void draw_list_line(const struct app *app, size_t line, struct pen pen) {
    size_t shortcuts = command_count;
    size_t mouse = shortcuts + 1 + shortcut_count(app);
    if (line < shortcuts)
        draw_command(app, &commands[line], pen);
    else if (line == shortcuts || line == mouse)
        draw_heading(pen, line == shortcuts ? "Shortcuts" : "More with the mouse");
    else if (line < mouse)
        draw_shortcut(app, line - shortcuts - 1, pen);
    else if (line - mouse <= COUNT_OF(mouse_help))
        pen_write(&pen, ROLE_TEXT, " %s", mouse_help[line - mouse - 1]);
}

/* The key that shows the next page; empty without one. */
static const char *paging_key(const struct app *app) {
    return strcmp(line_of_key(app, "Space"), "page-down") == 0
               ? "Space"
               : short_key_of_command(app, "page-down");
}

static void draw_footer(struct app *app) {
    struct pen pen = {&app->display, 0, 2 * (app->size.rows - 1), app->size.columns};
    const char *more = paging_key(app);
    int page = (app->help_line + page_lines(app) - 1) / page_lines(app);
    int pages = last_page_start(app) / page_lines(app) + 1;
    if (page + 1 < pages && *more)
        pen_write(&pen, ROLE_ACCENT, "%s %s; any other key goes back", more,
                  app->help_line + page_lines(app) == list_start(app) ? "lists all commands"
                                                                      : "shows more");
    else
        pen_write(&pen, ROLE_ACCENT, "Any key goes back");
    if (app->help_line >= list_start(app))
        pen_write(&pen, ROLE_DIM, " · page %d of %d", page + 1, pages);
}

void help_draw(struct app *app) {
    int width = app->size.columns / columns_of(app);
    app->help_line = SMALLER(app->help_line, last_page_start(app));
    for (int place = 0; place < page_lines(app); place++) {
        int line = app->help_line + place;
        int left = place / column_lines(app) * width;
        struct pen pen = {&app->display, left, 2 * (place % column_lines(app)), left + width};
        if (line >= list_start(app))
            draw_list_line(app, (size_t)(line - list_start(app)), pen);
        else if (line < (int)COUNT_OF(basics))
            draw_basic(app, &basics[line], pen);
    }
    draw_footer(app);
}
