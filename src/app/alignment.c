/* Aligns two runs: finds the moments that are drawn above each other. Declared in diff_view.h. */
#include "app/diff_view.h"

#include "analysis/profile/path_figures.h"
#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "base/text/units.h"
#include "index/mpi/mpi_phases.h"

#include <string.h>

bool app_is_linked(const struct app *app) {
    return app->diff && app->diff->is_aligned && !app->view.apart;
}

static ticks length_in_other(const struct app *app, ticks length) {
    uint64_t own = app_definitions(app)->ticks_per_second;
    uint128 scaled = (uint128)length * app_definitions(app_other(app))->ticks_per_second;
    return (ticks)SMALLER((scaled + own / 2) / own, UINT64_MAX);
}

ticks time_in_other(const struct app *app, ticks time) {
    ticks own = app->diff->anchors[app_is_second(app)];
    ticks other = app->diff->anchors[!app_is_second(app)];
    if (time >= own)
        return other + SMALLER(length_in_other(app, time - own), UINT64_MAX - 1 - other);
    ticks lead = other - trace_range(app_other(app)->trace).begin;
    return other - SMALLER(length_in_other(app, own - time), lead);
}

struct range app_extent(const struct app *app) {
    struct range own = trace_range(app->trace);
    if (!app_is_linked(app))
        return own;
    const struct app *other = app_other(app);
    struct range others = trace_range(other->trace);
    return (struct range){time_in_other(other, others.begin),
                          LARGER(own.end, time_in_other(other, others.end))};
}

static bool ends_at_later_finalize(const struct app *active) {
    const struct app *other = app_other(active);
    ticks own = active->diff->finalizes[app_is_second(active)];
    ticks others = active->diff->finalizes[app_is_second(other)];
    if (own == NO_TIME || others == NO_TIME)
        return false;
    others = time_in_other(other, others);
    struct range window = active->view.selection.window;
    return window.end == LARGER(own, others) && window.begin < SMALLER(own, others);
}

struct range compared_window(const struct app *app) {
    struct range window = app->view.selection.window;
    if (!app_is_linked(app))
        return window;
    if (app_active_const(app)->view.whole)
        return trace_range(app->trace);
    if (ends_at_later_finalize(app_active_const(app)))
        window.end = LARGER(app->diff->finalizes[app_is_second(app)], window.begin + 1);
    return window;
}

/* Steps through a lane's calls of some regions, up to `most` of them or to the one that `last`
 * enters. Returns how many it found; `call` is the latest. */
static uint32_t count_calls(struct query *query, uint32_t lane, const struct region_set *regions,
                            uint32_t most, position last, struct call *call) {
    uint32_t count = 0;
    position next = 0;
    while (count < most && next <= last &&
           call_find(query, lane, next, FORWARD, (struct call_filter){.regions = regions}, call)) {
        next = call->enter + 1;
        count++;
    }
    return count;
}

/* Looks on the first lane that has such a call, and ignores the filters. */
static bool find_nth_call(const struct app *app, const char *pattern, uint32_t number,
                          const cancel_token *cancel, ticks *time, struct error *error) {
    struct region_matches matches;
    struct call call = {0};
    uint32_t count = 0;
    if (match_named_regions(app_definitions(app), pattern, &matches, error)) {
        struct query *query = query_open(app->unfiltered->index, cancel);
        for (uint32_t lane = 0; lane < app_definitions(app)->lanes.count && count == 0; lane++)
            count = count_calls(query, lane, &matches.set, number, NO_POSITION, &call);
        query_close(query);
    }
    matches_free(&matches);
    *time = call.span.begin;
    return count == number ||
           fail(error, "%s has %s of %s", app->path, format_counted(count, "call").text, pattern);
}

/* The text is REGION or REGION:N. */
static bool find_call(const struct app *app, const char *text, const cancel_token *cancel,
                      ticks *time, struct error *error) {
    const char *colon = strrchr(text, ':');
    bool has_number = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
    unsigned long number = has_number ? strtoul(colon + 1, NULL, 10) : 1;
    if (number == 0)
        return fail(error, "calls are counted from 1");
    char *pattern = unquoted(text, has_number ? (size_t)(colon - text) : strlen(text));
    bool success =
        find_nth_call(app, pattern, (uint32_t)SMALLER(number, NONE), cancel, time, error);
    free(pattern);
    return success;
}

static bool find_anchor(const struct app *app, const char *text, const cancel_token *cancel,
                        ticks *time, struct error *error) {
    if (is_word(text, "start")) {
        *time = trace_range(app->unfiltered).begin;
        return true;
    }
    if (!is_word(text, "init"))
        return find_call(app, text, cancel, time, error);
    struct mpi_phase init = find_mpi_phase(app->unfiltered->index, LAST_EXIT_FROM_INIT);
    *time = init.time;
    return init.lane != NONE || fail(error, "%s has no call of MPI_Init", app->path);
}

static bool set_anchors(struct app *app, const char *text, struct error *error) {
    struct diff_view *diff = app->diff;
    ticks anchors[2];
    for (size_t i = 0; i < 2; i++)
        if (!find_anchor(diff->apps[i], text, app->cancel, &anchors[i], error))
            return false;
    memcpy(diff->anchors, anchors, sizeof anchors);
    diff->anchor_name = is_word(text, "start")  ? "the start"
                        : is_word(text, "init") ? "MPI_Init's end"
                                                : NULL;
    return true;
}

bool diff_align(struct app *app, struct error *error) {
    struct diff_view *diff = app->diff;
    const char *wanted = app->view.align;
    if (!diff || !trace_is_loaded(app->unfiltered) ||
        !trace_is_loaded(app_other(app)->unfiltered) ||
        (diff->is_aligned && strcmp(diff->aligned_by, wanted) == 0))
        return true;
    if (*wanted ? !set_anchors(app, wanted, error)
                : !set_anchors(app, "init", error) && !set_anchors(app, "start", error))
        return false;
    for (size_t i = 0; i < 2; i++) {
        struct mpi_phase last =
            find_mpi_phase(diff->apps[i]->unfiltered->index, LAST_ENTRY_INTO_FINALIZE);
        diff->finalizes[i] = last.lane == NONE ? NO_TIME : last.time;
    }
    memcpy(diff->aligned_by, wanted, sizeof diff->aligned_by);
    return diff->is_aligned = true;
}

static bool name_selected_call(struct app *app, char *text, struct error *error) {
    struct call selected;
    if (!need_call(app, &selected, error))
        return false;
    const char *name = region_of_path(app->trace, selected.path)->name;
    struct region_matches matches;
    match_named_regions(app_definitions(app), name, &matches, error);
    struct query *query = query_open(app->unfiltered->index, app->cancel);
    uint32_t number =
        count_calls(query, selected.lane, &matches.set, NONE, selected.enter, &(struct call){0});
    query_close(query);
    matches_free(&matches);
    return snprintf(text, PATTERN_SIZE, "%s:%u", name, number) < PATTERN_SIZE ||
           fail(error, "the name is too long; give a part of it");
}

/* After an argument, a zoomed window moves to the new anchor. */
bool command_align(struct app *app, const struct command_args *args) {
    struct view *view = &app->view;
    if (!*args->text && !name_selected_call(app, view->align, args->error))
        return false;
    if (*args->text)
        snprintf(view->align, PATTERN_SIZE, "%s", is_word(args->text, "auto") ? "" : args->text);
    if (!diff_align(app, args->error))
        return false;
    if (app->scripted)
        return true;
    view->apart = false;
    if (*args->text)
        go_to_spot(app, spot_at(app->diff->anchors[app_is_second(app)], view->cursor.lane));
    return true;
}

bool command_together(struct app *app, const struct command_args *args) {
    app->view.apart = !switch_value(args->text, !app->view.apart);
    return true;
}

bool command_run(struct app *app, const struct command_args *args) {
    if (!*args->text || args->choice != app->diff->active)
        diff_switch(app);
    return true;
}
