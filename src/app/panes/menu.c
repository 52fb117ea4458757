/* The `V` screen: the charts that the trace has data for, under the questions that they answer.
 * Declared in state.h. */
#include "app/state.h"

#include "app/commands/keys.h"
#include "base/text/text.h"

#include <string.h>

enum { NAME_INDENT = 3, NAME_GAP = 3, SUMMARY_COLUMN = 27 };

/* A chart's place in the menu. Lines count from the list's top, however far that is scrolled. */
struct entry {
    const struct chart_type *type;
    int column;
    int line;
    int question_line;
};

struct menu {
    ARRAY(struct entry) entries; /* Never empty: some charts need nothing. */
    const struct entry *chosen;
    int top; /* The screen's row of line 0. */
};

/* The screen's rows between the title and the hints. */
static int list_rows(const struct app *app) {
    return LARGER(app->size.rows - 2, 2);
}

/* Returns the number of lines. */
static int place_entries(const struct app *app, unsigned contents, int gap, struct menu *menu) {
    int line = 0;
    menu->entries.count = 0;
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        struct tabs tabs = topic_tabs(topic, contents, NULL);
        if (tabs.count == 0)
            continue;
        struct entry entry = {NULL, NAME_INDENT, line + gap + 1, line + gap};
        for (size_t i = 0; i < tabs.count; i++) {
            entry.type = tabs.types[i];
            if (i > 0 && entry.column + text_width(entry.type->name) >= app->size.columns) {
                entry.column = NAME_INDENT;
                entry.line++;
            }
            array_push(&menu->entries, entry);
            entry.column += text_width(entry.type->name) + NAME_GAP;
        }
        line = entry.line + 1;
    }
    return line;
}

/* Lays the menu out for the screen. The caller frees the entries. */
static struct menu arrange(struct app *app) {
    unsigned contents = chart_contents(&app->chart, app->timeline);
    struct menu menu = {0};
    if (place_entries(app, contents, 1, &menu) > list_rows(app))
        place_entries(app, contents, 0, &menu);
    menu.chosen = menu.entries.items;
    array_each(entry, &menu.entries)
        if (entry->type == app->menu_choice)
            menu.chosen = entry;
    menu.top = 1 - menu.chosen->line / list_rows(app) * list_rows(app);
    /* A page begins with the question that its first names belong to. */
    array_each(entry, &menu.entries)
        if (entry->line + menu.top == 1 && menu.chosen->line + menu.top < list_rows(app))
            menu.top++;
    return menu;
}

void menu_open(struct app *app) {
    app->mode = MODE_MENU;
    app->menu_choice = app->view.chart.type;
    if (!app->menu_choice && app->diff)
        chart_type_find(compare_report.name, &app->menu_choice, &(struct error){0});
}

/* The entry on the next line above or below that is nearest in column. */
static const struct entry *entry_across(const struct menu *menu, int direction) {
    const struct entry *from = menu->chosen;
    const struct entry *best = from;
    for (ptrdiff_t i = from - menu->entries.items; i >= 0 && i < (ptrdiff_t)menu->entries.count;
         i += direction) {
        const struct entry *entry = &menu->entries.items[i];
        bool is_nearer = abs(entry->column - from->column) < abs(best->column - from->column);
        if (entry->line != from->line && (best == from || (entry->line == best->line && is_nearer)))
            best = entry;
    }
    return best;
}

static const struct entry *entry_after_move(const struct menu *menu, const char *command) {
    const struct entry *first = menu->entries.items;
    const struct entry *last = array_last(&menu->entries);
    if (text_is_listed(command, "up down"))
        return entry_across(menu, strcmp(command, "up") == 0 ? -1 : 1);
    if (strcmp(command, "left") == 0)
        return menu->chosen - (menu->chosen > first);
    if (text_is_listed(command, "right focus"))
        return menu->chosen + (menu->chosen < last);
    if (text_is_listed(command, "first-row page-up"))
        return first;
    if (text_is_listed(command, "last-row page-down"))
        return last;
    return menu->chosen;
}

static void open_chart(struct app *app, const struct chart_type *type) {
    app->mode = MODE_TIMELINE;
    pane_open(app, type);
}

/* Enter and Escape work however they are bound, so that the menu is never a trap. */
static void handle_key(struct app *app, const struct menu *menu, const char *key) {
    const char *line = line_of_key(app, key);
    if (strcmp(key, "Enter") == 0 || strcmp(line, "inspect") == 0) {
        open_chart(app, menu->chosen->type);
    } else if (text_is_listed(key, "Escape Ctrl-G") || text_is_listed(line, "clear quit view")) {
        app->mode = MODE_TIMELINE;
    } else if (text_starts_with(line, "view ") || text_is_listed(line, "help prompt")) {
        app->mode = MODE_TIMELINE;
        app_run_typed(app, line);
    } else if (strcmp(line, "redraw") == 0) {
        app_run_typed(app, line);
    } else {
        app->menu_choice = entry_after_move(menu, line)->type;
    }
}

static bool is_shown(const struct app *app, int row) {
    return row >= 1 && row <= list_rows(app);
}

/* A question stands for its first chart. NULL if nothing is there. */
static const struct entry *entry_at(const struct app *app, const struct menu *menu, int column,
                                    int row) {
    if (app_is_too_small(app) || !is_shown(app, row))
        return NULL;
    array_each(entry, &menu->entries) {
        bool on_name = row == menu->top + entry->line && column >= entry->column - 1 &&
                       column <= entry->column + text_width(entry->type->name);
        bool on_question = row == menu->top + entry->question_line &&
                           column <= text_width(topic_questions[entry->type->topic]);
        if (on_name || on_question)
            return entry;
    }
    return NULL;
}

bool menu_point(struct app *app, int column, int row) {
    struct menu menu = arrange(app);
    const struct entry *pointed = entry_at(app, &menu, column, row);
    bool has_changed = pointed && pointed != menu.chosen;
    if (has_changed)
        app->menu_choice = pointed->type;
    array_free(&menu.entries);
    return has_changed;
}

void menu_handle(struct app *app, const struct input *input) {
    struct menu menu = arrange(app);
    const struct entry *pointed = entry_at(app, &menu, input->column, input->row);
    if (input->kind == INPUT_KEY)
        handle_key(app, &menu, input->key);
    else if (input->kind == INPUT_WHEEL_UP || input->kind == INPUT_WHEEL_DOWN)
        app->menu_choice = entry_across(&menu, input->kind == INPUT_WHEEL_UP ? -1 : 1)->type;
    else if (input->kind == INPUT_PRESS && pointed)
        open_chart(app, pointed->type);
    else if (input->kind == INPUT_PRESS)
        app->mode = MODE_TIMELINE;
    else if (input->kind == INPUT_DRAG)
        menu_point(app, input->column, input->row);
    array_free(&menu.entries);
}

static struct pen pen_at(struct app *app, int column, int row) {
    return (struct pen){&app->display, column, 2 * row, app->size.columns};
}

static void draw_summary(struct app *app, const struct chart_type *type, struct pen pen) {
    char *line = string_format("view %s", type->name);
    const char *key = key_of_command(app, line);
    pen_write(&pen, ROLE_TEXT, "%s", chart_summary(type));
    if (*key && pen_has_room(&pen, text_width(" (key )") + text_width(key)))
        pen_write(&pen, ROLE_DIM, " (key %s)", key);
    free(line);
}

/* The summary stands beside the question where it fits, and else in place of the title. */
static void draw_title_and_summary(struct app *app, const struct menu *menu) {
    const struct chart_type *type = menu->chosen->type;
    int row = menu->top + menu->chosen->question_line;
    struct pen beside = pen_at(app, SUMMARY_COLUMN, row);
    struct pen title = pen_at(app, 0, 0);
    if (!is_shown(app, row) || !pen_has_room(&beside, text_width(chart_summary(type)))) {
        draw_summary(app, type, title);
        return;
    }
    draw_summary(app, type, beside);
    pen_write(&title, ROLE_TEXT, "Charts for %s", app->diff ? "these runs" : "this trace")->bold =
        true;
    if (!app->chart.knows_contents)
        pen_write(&title, ROLE_DIM, " · still loading, so more may appear");
}

void menu_draw(struct app *app) {
    struct menu menu = arrange(app);
    draw_title_and_summary(app, &menu);
    array_each(entry, &menu.entries) {
        bool is_first = entry == menu.entries.items || entry[-1].type->topic != entry->type->topic;
        struct pen pen = pen_at(app, 1, menu.top + entry->question_line);
        if (is_first && is_shown(app, menu.top + entry->question_line))
            pen_write(&pen, ROLE_TEXT, "%s", topic_questions[entry->type->topic])->bold = true;
        if (!is_shown(app, menu.top + entry->line))
            continue;
        pen = pen_at(app, entry->column - 1, menu.top + entry->line);
        struct area area = pen_write(&pen, ROLE_ACCENT, " %s ", entry->type->name)->area;
        if (entry == menu.chosen)
            display_add(&app->display, ITEM_CURSOR, area, paint_of(ROLE_NONE));
    }
    struct pen hints = pen_at(app, 0, app->size.rows - 1);
    if (!is_shown(app, menu.top + array_last(&menu.entries)->line))
        pen_write(&hints, ROLE_TEXT, "more below  ");
    hints_draw(app, hints);
    array_free(&menu.entries);
}
