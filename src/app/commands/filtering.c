/* Commands that filter, and the filtered trace that follows from them. */
#include "app/state.h"

#include "analysis/profile/path_figures.h"
#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "base/files/home.h"
#include "index/query/totals.h"

#include <stdlib.h>
#include <string.h>

const char *selected_region_name(struct app *app, struct error *error) {
    const struct stored_row *row = app->view.chart.focused ? pane_selected_row(app) : NULL;
    uint32_t region = row ? target_region(app->trace, &row->target) : NONE;
    if (region != NONE)
        return app_definitions(app)->regions.items[region].name;
    struct call call;
    return need_call(app, &call, error) ? region_of_path(app->trace, call.path)->name : NULL;
}

static bool append_glob(char *globs, const char *glob, struct error *error) {
    size_t length = strlen(globs);
    if (strchr(glob, '\n'))
        return fail(error, "a glob cannot hold a line break; ? matches one");
    if (length + strlen(glob) + 1 >= FILTER_GLOBS_SIZE)
        return fail(error, "the globs can have %d bytes together; a filter file can have more",
                    FILTER_GLOBS_SIZE - 1);
    snprintf(globs + length, FILTER_GLOBS_SIZE - length, "%s\n", glob);
    return true;
}

/* Adds a glob to a list; without arguments, one for the selected region. */
static bool change_globs(struct app *app, char *globs, const char *arguments, struct error *error) {
    if (is_word(arguments, "off")) {
        *globs = '\0';
        return true;
    }
    if (*arguments)
        return append_glob(globs, arguments, error);
    const char *name = selected_region_name(app, error);
    char *glob = name ? glob_for_name(name) : NULL;
    if (glob && is_word(glob, "off")) { /* On a command line, it would read as the keyword. */
        free(glob);
        glob = string_format("\\%s", name);
    }
    bool success = glob && append_glob(globs, glob, error);
    free(glob);
    return success;
}

bool command_only(struct app *app, const struct command_args *args) {
    return change_globs(app, app->view.filters.only, args->text, args->error);
}

bool command_hide(struct app *app, const struct command_args *args) {
    return change_globs(app, app->view.filters.hide, args->text, args->error);
}

static bool set_text(char *text, const char *arguments, struct error *error) {
    if (strlen(arguments) >= FILTER_TEXT_SIZE)
        return fail(error, "it can have %d bytes", FILTER_TEXT_SIZE - 1);
    set_or_clear(text, FILTER_TEXT_SIZE, arguments);
    return true;
}

bool command_where(struct app *app, const struct command_args *args) {
    return set_text(app->view.filters.where, args->text, args->error);
}

bool command_messages(struct app *app, const struct command_args *args) {
    return set_text(app->view.filters.messages, args->text, args->error);
}

static bool read_filter_file(struct filtering *filtering, const char *path, struct error *error) {
    struct filter_file *file = filter_file_read(path, error);
    if (!file)
        return false;
    filter_file_free(filtering->file);
    free(filtering->file_path);
    filtering->file = file;
    filtering->file_path = string_copy(path);
    filtering->file_is_new = true;
    return true;
}

/* Naming the same file again reads it again. */
bool command_filter_file(struct app *app, const struct command_args *args) {
    char *path = expand_home(args->text);
    bool success = set_text(app->view.filters.file, path, args->error) &&
                   (is_word(path, "off") || read_filter_file(&app->filtering, path, args->error));
    free(path);
    return success;
}

bool command_unfilter(struct app *app, const struct command_args *args) {
    (void)args;
    app->view.filters = (struct filter_text){0};
    app->view.selection.ranks.count = 0;
    return true;
}

static bool same_filters(const struct filter_text *a, const struct filter_text *b) {
    return strcmp(a->only, b->only) == 0 && strcmp(a->hide, b->hide) == 0 &&
           strcmp(a->where, b->where) == 0 && strcmp(a->messages, b->messages) == 0 &&
           strcmp(a->file, b->file) == 0;
}

struct amounts {
    uint64_t calls;
    uint64_t messages;
};

static struct amounts count_all(const struct trace *trace) {
    struct amounts amounts = {0};
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        path_totals_clear(&query->totals);
        totals_in_window(query, lane, ALL_TIME, &query->totals);
        array_each(total, &query->totals.totals)
            amounts.calls += total->calls;
        amounts.messages += index_messages(trace->index, lane)->count;
    }
    query_close(query);
    return amounts;
}

static void warn_of_extremes(const struct app *app, const struct filter_predicate *predicate,
                             buffer *warnings) {
    struct amounts left = count_all(app->trace);
    struct amounts all = count_all(app->unfiltered);
    if (predicate->keeps_call && left.calls == 0)
        buffer_add(warnings, "no call matches the filters: they hide every one\n");
    else if (predicate->keeps_call && left.calls == all.calls && warnings->count == 0)
        buffer_add(warnings, "the filters hide no call\n");
    if (predicate->needs_durations && tasks_present(app->trace->index))
        buffer_add(warnings,
                   "where a task switch interrupts a call, `duration` is that of each fragment\n");
    if (predicate->keeps_message && left.messages == 0)
        buffer_add(warnings, all.messages ? "no message matches the filter: it hides every one\n"
                                          : "no message matches the filter: the trace has none\n");
}

static void show_trace(struct app *app, struct trace *trace) {
    if (app->trace != app->unfiltered)
        trace_close(app->trace);
    app->trace = trace;
    timeline_set_trace(app->timeline, trace);
    app->follow_to.lane = NONE;
}

static bool show_filtered(struct app *app, buffer *warnings, struct error *error) {
    const struct filter_text *text = &app->view.filters;
    struct filtering *filtering = &app->filtering;
    bool has_file =
        !*text->file || (filtering->file && strcmp(filtering->file_path, text->file) == 0);
    if (!has_file && !read_filter_file(filtering, text->file, error))
        return false;
    struct filter *filter = filter_new(app_definitions(app), text,
                                       *text->file ? filtering->file : NULL, warnings, error);
    if (!filter)
        return false;
    const struct filter_predicate *predicate = predicate_of_filters(filter);
    bool filters_any = predicate->keeps_call || predicate->keeps_message;
    struct trace *trace = filters_any ? trace_filter(app->unfiltered, predicate, app->cancel, error)
                                      : app->unfiltered;
    if (trace)
        show_trace(app, trace);
    if (trace && filters_any)
        warn_of_extremes(app, predicate, warnings);
    filter_free(filter);
    return trace != NULL;
}

bool app_apply_filters(struct app *app, struct error *error) {
    struct filtering *filtering = &app->filtering;
    if (!app->caught_up ||
        (!filtering->file_is_new && same_filters(&filtering->applied, &app->view.filters)))
        return true;
    buffer warnings = {0};
    bool success = show_filtered(app, &warnings, error);
    filtering->file_is_new = false;
    if (success)
        filtering->applied = app->view.filters;
    if (success && app->scripted)
        buffer_add(&app->warnings, buffer_text(&warnings));
    else if (success && warnings.count > 0)
        app_warn(app, buffer_text(&warnings));
    array_free(&warnings);
    return success;
}

void filtering_free(struct app *app) {
    show_trace(app, app->unfiltered);
    filter_file_free(app->filtering.file);
    free(app->filtering.file_path);
}
