/* Commands for marks and the ruler. */
#include "app/diff_view.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "filters/times.h"

#include <string.h>

static bool time_or_cursor(const struct app *app, const char *arguments, ticks *time,
                           struct error *error) {
    *time = app->view.cursor.time;
    return !*arguments || parse_time(app->trace, app_extent(app).end, arguments, time, error);
}

static bool remove_mark_in_cursor_column(struct app *app) {
    struct view *view = &app->view;
    struct range column = bins_range(&app->timeline->layout.bins, cursor_bin(app));
    for (uint32_t i = 0; i < view->mark_count; i++) {
        if (range_holds(column, view->marks[i])) {
            memmove(&view->marks[i], &view->marks[i + 1],
                    (--view->mark_count - i) * sizeof *view->marks);
            return true;
        }
    }
    return false;
}

bool command_mark(struct app *app, const struct command_args *args) {
    struct view *view = &app->view;
    if (is_word(args->text, "off")) {
        view->mark_count = 0;
        return true;
    }
    if (!*args->text && remove_mark_in_cursor_column(app))
        return true;
    if (view->mark_count == MOST_MARKS)
        return fail(args->error, "there can be %d marks; `mark off` removes all", MOST_MARKS);
    return time_or_cursor(app, args->text, &view->marks[view->mark_count++], args->error);
}

struct nearest {
    ticks after;
    ticks time;
    const char *text;
};

/* The differences wrap around, so that after the latest mark comes the earliest. */
static void offer(struct nearest *nearest, ticks time, const char *text) {
    if (!nearest->text || time - nearest->after - 1 < nearest->time - nearest->after - 1)
        *nearest = (struct nearest){nearest->after, time, text};
}

bool command_next_mark(struct app *app, const struct command_args *args) {
    struct nearest next = {.after = app->view.cursor.time};
    array_each(marker, &app->timeline->markers)
        if (range_holds(trace_range(app->trace), marker->time))
            offer(&next, marker->time, marker->text);
    for (uint32_t i = 0; i < app->view.mark_count; i++)
        offer(&next, app->view.marks[i], "");
    if (!next.text)
        return fail(args->error, "there are no marks or markers");
    go_to_spot(app, spot_at(next.time, app->view.cursor.lane));
    if (*next.text)
        app_notify(app, "marker: %s", next.text);
    return true;
}

bool command_ruler(struct app *app, const struct command_args *args) {
    struct view *view = &app->view;
    view->has_ruler = *args->text ? !is_word(args->text, "off") : !view->has_ruler;
    return !view->has_ruler || time_or_cursor(app, args->text, &view->ruler, args->error);
}
