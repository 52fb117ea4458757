/* Undo and redo. Two views are the same if they print the same. */
#include "app/state.h"

#include "app/commands/actions.h"

#include <string.h>

enum { MOST_VIEWS = 1000 };

void history_restart(struct app *app) {
    struct history *history = &app->history;
    history->views.count = 0;
    history->current = 0;
    history->last_moved_cursor_only = false;
    array_push(&history->views, app->view);
}

void history_note(struct app *app) {
    struct history *history = &app->history;
    struct view *current = &history->views.items[history->current];
    if (mouse_is_panning(&app->mouse)) /* All of a drag is one change. */
        return;
    if (same_view(app, &app->view, current)) {
        /* So that undo gives the keys back to the chart whose row was gone to. */
        current->chart.focused = app->view.chart.focused;
        return;
    }
    struct view unmoved = app->view;
    unmoved.cursor = current->cursor;
    unmoved.first_row = current->first_row;
    unmoved.chart.row = current->chart.row;
    bool cursor_only = same_view(app, &unmoved, current);
    history->views.count = history->current + !(cursor_only && history->last_moved_cursor_only);
    history->last_moved_cursor_only = cursor_only;
    if (history->views.count == MOST_VIEWS)
        memmove(history->views.items, history->views.items + 1,
                --history->views.count * sizeof *current);
    array_push(&history->views, app->view);
    history->current = history->views.count - 1;
}

static bool step(struct app *app, size_t target) {
    struct history *history = &app->history;
    history->current = target;
    history->last_moved_cursor_only = false;
    app->view = history->views.items[target];
    app_settle(app); /* The screen may have another size by now; that is no new change. */
    history->views.items[target] = app->view;
    return true;
}

bool command_undo(struct app *app, const char *arguments, struct error *error) {
    (void)arguments;
    return app->history.current > 0 ? step(app, app->history.current - 1)
                                    : fail(error, "nothing to undo");
}

bool command_redo(struct app *app, const char *arguments, struct error *error) {
    (void)arguments;
    size_t next = app->history.current + 1;
    return next < app->history.views.count ? step(app, next) : fail(error, "nothing to redo");
}
