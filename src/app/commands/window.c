/* Commands that change the window of time. */

#include "app/commands/actions.h"
#include "app/diff_view.h"
#include "filters/times.h"

#include <string.h>

enum { PAN_FRACTION = 4, FIT_MARGIN_FRACTION = 25 };

void show_window(struct app *app, struct range window) {
    struct range whole = app_extent(app);
    ticks length = CLAMP(range_length(window), 1, range_length(whole));
    ticks begin = CLAMP(window.begin, whole.begin, whole.end - length);
    app->view.selection.window = (struct range){begin, begin + length};
    app->view.whole = length == range_length(whole);
}

void show_shifted(struct app *app, struct range window, enum direction direction, ticks distance) {
    ticks begin = direction == FORWARD ? window.begin + distance
                                       : window.begin - SMALLER(window.begin, distance);
    show_window(app, (struct range){begin, begin + range_length(window)});
}

void show_around(struct app *app, ticks centre, ticks length) {
    ticks begin = centre - SMALLER(centre, length / 2);
    show_window(app, (struct range){begin, begin + length});
}

void zoom_to_fit(struct app *app, struct range span) {
    struct range whole = trace_range(app->trace);
    ticks begin = CLAMP(span.begin, whole.begin, whole.end - 1);
    ticks end = CLAMP(span.end, begin, whole.end);
    ticks margin = (end - begin) / FIT_MARGIN_FRACTION + 1;
    show_window(app, (struct range){begin - SMALLER(margin, begin - whole.begin),
                                    end + SMALLER(margin, whole.end - end)});
}

/* The anchor keeps its place on the screen. */
void zoom_at(struct app *app, ticks anchor, bool closer) {
    struct range window = app->view.selection.window;
    ticks length = range_length(window);
    ticks before = anchor - window.begin;
    if (closer) {
        ticks halved = LARGER(length / 2, 1);
        ticks begin = anchor - SMALLER(before / 2, halved - 1);
        show_window(app, (struct range){begin, begin + halved});
    } else {
        ticks begin = window.begin - SMALLER(window.begin, before);
        show_window(app, (struct range){
                             begin, begin + (length > UINT64_MAX / 2 ? UINT64_MAX : 2 * length)});
    }
}

void go_to_spot(struct app *app, struct spot spot) {
    struct range window = app->view.selection.window;
    app->view.cursor = spot;
    /* The other run has no time that early. */
    app->view.apart |= app_is_linked(app) && spot.time < app_extent(app).begin;

    if (!range_holds(window, spot.time))
        show_around(app, spot.time, range_length(window));
}

void go_to_call(struct app *app, const struct call *call) {
    struct range window = app->view.selection.window;
    /* A call that reaches into the window is shown where it is. */
    ticks time = range_overlap(call->span, window) > 0 ? LARGER(call->span.begin, window.begin)
                                                       : call->span.begin;
    go_to_spot(app, (struct spot){time, call->enter, call->lane, call->depth});
}

bool command_zoom(struct app *app, const struct command_args *args) {
    if (args->direction == FORWARD && range_length(app->view.selection.window) == 1)
        return fail(args->error, "the window is one tick of the trace's clock");
    zoom_at(app, app->view.cursor.time, args->direction == FORWARD);
    return true;
}

bool command_whole(struct app *app, const struct command_args *args) {
    (void)args;
    app->view.whole = true;
    return true;
}

/* The cursor keeps its place on the screen. */
bool command_pan(struct app *app, const struct command_args *args) {
    struct range old = app->view.selection.window;
    show_shifted(app, old, args->direction, LARGER(range_length(old) / PAN_FRACTION, 1));
    if (app->view.selection.window.begin == old.begin)
        return true;
    app->view.cursor.time += app->view.selection.window.begin - old.begin;
    app_settle(app);
    go_to_cell(app, NONE, cursor_bin(app));
    return true;
}

static bool show_typed_window(struct app *app, const char *arguments, struct error *error) {
    struct range window;
    if (!parse_window(app->trace, app_extent(app).end, arguments, &window, error))
        return false;
    struct range others;
    if (app_is_linked(app) && strcasestr(arguments, "finalize") &&
        parse_window(app_other(app)->trace, trace_range(app_other(app)->trace).end, arguments,
                     &others, &(struct error){0}))
        window.end = LARGER(window.end, time_in_other(app_other(app), others.end));

    show_window(app, window);
    return true;
}

bool command_time(struct app *app, const struct command_args *args) {
    return show_typed_window(app, args->text, args->error);
}

bool command_skip_startup(struct app *app, const struct command_args *args) {
    /* A killed job never reached MPI_Finalize. */
    return show_typed_window(app, "init:finalize", args->error) ||
           show_typed_window(app, "init:", args->error);
}

bool command_goto(struct app *app, const struct command_args *args) {
    struct spot spot = {.step = NO_POSITION, .lane = app->view.cursor.lane};
    if (!parse_time(app->trace, app_extent(app).end, args->text, &spot.time, args->error))
        return false;
    go_to_spot(app, spot);
    return true;
}

bool command_zoom_call(struct app *app, const struct command_args *args) {
    struct call call;
    if (!need_call(app, &call, args->error))
        return false;
    zoom_to_fit(app, call.span);
    return true;
}
