/* A view as command-line options. Declared in state.h. */
#include "app/state.h"

#include "app/commands/arguments.h"
#include "base/text/shell.h"
#include "filters/filter_options.h"
#include "filters/ranks.h"
#include "filters/times.h"

#include <string.h>

static void add_text_or_off(buffer *text, const char *name, const char *value) {
    add_shell_option(text, name, *value ? value : "off");
}

static void add_set(const struct app *app, buffer *text, const char *name, enum id_kind kind,
                    const struct id_set *set) {
    buffer value = {0};
    format_id_set(app_definitions(app), kind, set, &value);
    add_shell_option(text, name, buffer_text(&value));
    array_free(&value);
}

static struct short_text time_text(const struct app *app, ticks time) {
    return exact_time(app->trace, LARGER(time, trace_range(app->trace).begin));
}

/* In the order in which they must be applied. */
enum setting {
    ALIGN,
    TOGETHER,
    WINDOW,
    RANKS,
    ONLY,
    HIDE,
    WHERE,
    MESSAGES,
    FILTER_FILE,
    CHART,
    PANE,
    TABLE,
    GROUP_BY,
    ORDER,
    MEASURE,
    TOP,
    BINS,
    THRESHOLD,
    SUBJECT,
    SELECTED,
    FOLDED_NODES,
    FOLDED_RANKS,
    EXPANDED,
    PINNED,
    SORT,
    FIT,
    COLOURING,
    TITLE,
    LINES,
    WAITS,
    CRITICAL_PATH,
    SEARCH,
    MARKS,
    RULER,
    CURSOR_TIME,
    CURSOR_LANE,
    ROWS,
    SETTINGS
};

static void describe_rows(const struct app *app, const struct view *view, buffer parts[SETTINGS]) {
    buffer ranks = {0};
    format_ranks(&view->selection.ranks, &ranks);
    add_shell_option(&parts[RANKS], "ranks", buffer_text(&ranks));
    array_free(&ranks);
    add_set(app, &parts[FOLDED_NODES], "fold-node", IDS_OF_NODES, &view->folded_nodes);
    add_set(app, &parts[FOLDED_RANKS], "fold", IDS_OF_RANKS, &view->folded_ranks);
    buffer expansion = {0};
    format_expansion(app_definitions(app), &view->expansion, &expansion);
    add_shell_option(&parts[EXPANDED], "expand", buffer_text(&expansion));
    array_free(&expansion);
    add_set(app, &parts[PINNED], "pin", IDS_OF_LANES, &view->pinned_lanes);
    add_text_or_off(&parts[SORT], "sort", view->sort);
    buffer_add(&parts[FIT], view->fit ? " --fit" : " --fit=off");
    buffer_format(&parts[ROWS], " --rows %u", view->first_row);
    if (view->row_limit)
        buffer_format(&parts[ROWS], ":%u", view->row_limit);
}

/* Globs add up, so any that the base has are taken away first. */
static void add_globs(buffer *text, const char *name, const char *globs, bool clears) {
    if (clears || !*globs)
        add_shell_option(text, name, "off");
    add_glob_options(text, name, globs);
}

static void describe_filters(const struct filter_text *filters, const struct filter_text *base,
                             buffer parts[SETTINGS]) {
    add_globs(&parts[ONLY], "only", filters->only, *base->only);
    add_globs(&parts[HIDE], "hide", filters->hide, *base->hide);
    add_text_or_off(&parts[WHERE], "where", filters->where);
    add_text_or_off(&parts[MESSAGES], "messages", filters->messages);
    if (*filters->file)
        add_filter_file_option(&parts[FILTER_FILE], filters->file);
    else
        add_shell_option(&parts[FILTER_FILE], "filter-file", "off");
}

static void describe_chart(const struct chart_view *chart, buffer parts[SETTINGS]) {
    static const char *const placements[PLACEMENTS] = {"auto", "below", "beside", "full"};
    bool has_counter = chart->type && chart->type->report->takes_measure && *chart->subject;
    add_shell_option(&parts[CHART], "view", chart->type ? chart->type->name : "timeline");
    add_shell_option(&parts[PANE], "pane", placements[chart->placement]);
    buffer_add(&parts[TABLE], chart->as_table ? " --table" : " --table=off");
    add_shell_option(&parts[GROUP_BY], "by", group_by_names[chart->group_by]);
    add_text_or_off(&parts[ORDER], "order", chart->order);
    add_text_or_off(&parts[MEASURE], "measure", chart->measure);
    buffer_format(&parts[TOP], " --top %u", chart->top);
    buffer_format(&parts[BINS], " --bins %u", chart->bins);
    add_text_or_off(&parts[THRESHOLD], "threshold", chart->threshold);
    add_text_or_off(&parts[SUBJECT], has_counter ? "counter" : "region", chart->subject);
    buffer_format(&parts[SELECTED], " --select %u", chart->row);
}

static void describe_all(const struct app *app, const struct view *view, buffer parts[SETTINGS]) {
    static const char *const show_modes[SHOW_MODES] = {"auto", "on", "off"};
    struct range window = view->selection.window;
    if (view->whole)
        buffer_add(&parts[WINDOW], " --time :");
    else
        buffer_format(&parts[WINDOW], " --time %s:%s", time_text(app, window.begin).text,
                      time_text(app, window.end).text);
    add_shell_option(&parts[ALIGN], "align", *view->align ? view->align : "auto");
    buffer_add(&parts[TOGETHER], view->apart ? " --together=off" : " --together");
    describe_rows(app, view, parts);
    describe_chart(&view->chart, parts);
    add_shell_option(&parts[COLOURING], "color-by",
                     view->colouring == COLOUR_BY_GROUP ? "group" : "function");
    add_text_or_off(&parts[TITLE], "title", view->title);
    add_shell_option(&parts[LINES], "lines", show_modes[view->lines]);
    add_shell_option(&parts[WAITS], "waits", show_modes[view->waits]);
    buffer_add(&parts[CRITICAL_PATH],
               view->critical_path ? " --critical-path" : " --critical-path=off");
    add_text_or_off(&parts[SEARCH], "search", view->search);
    for (uint32_t i = 0; i < view->mark_count; i++)
        add_shell_option(&parts[MARKS], "mark", time_text(app, view->marks[i]).text);
    if (view->mark_count == 0)
        add_shell_option(&parts[MARKS], "mark", "off");
    add_shell_option(&parts[RULER], "ruler",
                     view->has_ruler ? time_text(app, view->ruler).text : "off");
    add_shell_option(&parts[CURSOR_TIME], "goto", time_text(app, view->cursor.time).text);
    buffer_add(&parts[CURSOR_LANE], " --rank ");
    format_id(app_definitions(app), IDS_OF_LANES, view->cursor.lane, &parts[CURSOR_LANE]);
    if (view->cursor.depth != INNERMOST)
        buffer_format(&parts[CURSOR_LANE], " --depth %u", view->cursor.depth);
}

void describe_view(const struct app *app, const struct view *view, const struct view *base,
                   buffer *text) {
    buffer wanted[SETTINGS] = {0};
    buffer given[SETTINGS] = {0};
    describe_all(app, view, wanted);
    describe_all(app, base, given);
    describe_filters(&view->filters, &base->filters, wanted);
    describe_filters(&base->filters, &base->filters, given);
    for (size_t setting = 0; setting < SETTINGS; setting++) {
        if (strcmp(buffer_text(&wanted[setting]), buffer_text(&given[setting])) != 0)
            buffer_add(text, buffer_text(&wanted[setting]));
        array_free(&wanted[setting]);
        array_free(&given[setting]);
    }
}
