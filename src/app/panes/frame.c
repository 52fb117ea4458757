/* Puts the screen together: the timeline, what is under the cursor, and the bottom line. */
#include "app/diff_view.h"

#include "base/text/text.h"

#include <string.h>

struct pen cleared_line(struct app *app, int row) {
    display_add(&app->display, ITEM_BOX, (struct area){0, 2 * row, app->size.columns, 2},
                paint_of(ROLE_NONE));
    return (struct pen){&app->display, 0, 2 * row, app->size.columns};
}

static void draw_completions(struct app *app) {
    const struct prompt *prompt = &app->prompt;
    struct pen pen = cleared_line(app, app->size.rows - 2);
    size_t chosen = prompt->next_completion
                        ? (prompt->next_completion - 1) % prompt->completions.count
                        : SIZE_MAX;
    for (size_t i = chosen != SIZE_MAX && chosen > 2 ? chosen - 2 : 0;
         i < prompt->completions.count && pen_has_room(&pen, 1); i++)
        pen_write(&pen, i == chosen ? ROLE_ACCENT : ROLE_DIM, "%s  ",
                  prompt->completions.items[i] + prompt->completion_start);
}

static void draw_prompt(struct app *app) {
    const struct prompt *prompt = &app->prompt;
    const char *text = buffer_text(&prompt->text);
    char *before_point = string_part(text, prompt->point);
    int point_x = 1 + text_width(before_point);
    free(before_point);
    while (point_x >= app->size.columns - 2 && *text)
        point_x -= character_width(text_take_printable(&text));

    struct pen pen = cleared_line(app, app->size.rows - 1);
    pen_write(&pen, ROLE_TEXT, "%c%s", prompt->searching ? '/' : ':', text);
    if (prompt->text.count == 0)
        pen_write(&pen, ROLE_DIM, "  %s; Tab completes",
                  prompt->searching ? "part of a region's name, a glob or a regex" : "a command");
    display_add(&app->display, ITEM_CURSOR, (struct area){point_x, pen.y, 1, 2},
                paint_of(ROLE_NONE));
    if (prompt->completions.count > 0)
        draw_completions(app);
}

/* A long notice, such as a command line, takes the lines above too, so that all of it can be read.
 */
static void draw_notice(struct app *app, int end_row) {
    string_list lines = {0};
    for (const char *rest = buffer_text(&app->notice);
         *rest && (int)lines.count < app->size.rows / 2;) {
        const char *end = rest;
        for (int width = 0; *end && *end != '\n' && width < app->size.columns - 1;)
            width += character_width(text_take_printable(&end));
        /* A warning is a sentence. A command line must keep its blanks for whoever copies it. */
        const char *blank = memrchr(rest, ' ', (size_t)(end - rest));
        if (app->notice_is_warning && *end && *end != '\n' && blank && blank > rest)
            end = blank + 1;
        array_push(&lines, string_part(rest, (size_t)(end - rest)));
        rest = end + (*end == '\n');
    }
    int row = LARGER(end_row - (int)lines.count, 0);
    array_each(line, &lines) {
        struct pen pen = cleared_line(app, row++);
        pen_write(&pen, app->notice_is_warning ? ROLE_WARNING : ROLE_TEXT, "%s", *line);
    }
    strings_free(&lines);
}

static bool draw_timeline(struct app *app) {
    struct pane_layout panes = app_pane_layout(app);
    app_select_task(app);
    app->timeline->lit = &app->task.fragments;
    bool drawn = draw_pane_layout(app, &app->view, panes, true);
    app->timeline->lit = NULL;
    if (!drawn || !diff_draw_other(app, app_surface(app), true))

        return false;
    if (panes.placement != PLACE_FULL)
        draw_chain(app);
    inspector_draw(app, app_surface(app).height);
    if (panes.placement != PLACE_FULL)
        timeline_draw_cursor(app->timeline, &app->view, &app->display);
    bool mouse_has_line = mouse_draw(app);
    if (app->mode == MODE_PROMPT)
        draw_prompt(app);
    else if (!mouse_has_line && app->notice.count > 0 && !app->notice_is_unasked)
        draw_notice(app, app->size.rows);
    else if (!mouse_has_line)
        hints_draw(app, cleared_line(app, app->size.rows - 1));
    if (app->notice.count > 0 && app->notice_is_unasked)
        draw_notice(app, app->timeline->layout.legend_y / 2);
    return !cancelled(app->cancel);
}

static void draw_too_small(struct app *app) {
    struct pen pen = cleared_line(app, 0);
    pen_write(&pen, ROLE_WARNING, "Window too small");
    pen = cleared_line(app, 1);
    pen_write(&pen, ROLE_TEXT, "needs %dx%d", SMALLEST_COLUMNS, app_rows_needed(app));
    pen = cleared_line(app, 2);
    pen_write(&pen, ROLE_DIM, "%s", app->inspecting ? "Esc closes the inspector" : "q quits");
}

bool app_frame(struct app *app, const cancel_token *cancel, struct grid *grid) {
    app = app_active(app);
    app->cancel = cancel;
    app_settle(app);
    display_start(&app->display, terminal_surface(app->size.columns, app->size.rows, app->look));
    bool complete = true;
    if (app_is_too_small(app))
        draw_too_small(app);
    else if (app->mode == MODE_HELP)
        help_draw(app);
    else if (app->mode == MODE_MENU)
        menu_draw(app);
    else
        complete = draw_timeline(app);
    if (complete)
        grid_draw(grid, &app->display, app->look);
    app->cancel = NULL;
    return complete;
}

enum idle_step app_idle_step(struct app *app) {
    for (size_t run = 0; run < (app->diff ? 2 : 1); run++) {
        struct timeline *timeline = (app->diff ? app->diff->apps[run] : app)->timeline;
        if (timeline_overview_is_pending(timeline))
            return timeline_continue_overview(timeline) ? IDLE_FRAME_DUE : IDLE_MORE;
    }
    return IDLE_NOTHING;
}
