/* A chart's first line: its name and options, and in the viewer its topic's other charts as tabs.
 * Declared in chart.h. */
#include "render/charts/chart_parts.h"

#include "base/text/text.h"

/* In characters. A longer subject is cut before any tab is left out. */
enum { TAB_GAP = 2, LEAST_OPTIONS_WIDTH = 16, LEAST_SUMMARY_WIDTH = 16 };

unsigned chart_contents(struct chart *chart, const struct timeline *timeline) {
    const struct trace *other = timeline->counterpart.trace;
    if (!chart->knows_contents) {
        chart->knows_contents =
            trace_is_loaded(timeline->trace) && (!other || trace_is_loaded(other));
        chart->contents =
            trace_contents(timeline->trace) | (other ? trace_contents(other) | HAS_SECOND_RUN : 0);
    }
    return chart->contents;
}

static void describe_options(const struct chart_scene *scene, buffer *text) {
    const struct chart_view *view = &scene->view->chart;
    enum group_by group_by = scene_request(scene).group_by;
    if (*view->subject)
        buffer_format(text, " of %s", view->subject);
    if (group_by != GROUP_BY_NONE && (group_by != view->type->group_by || !view->type->draw))
        buffer_format(text, " by %s", group_by_names[group_by]);
}

static void describe_excerpt(const struct chart_scene *scene, buffer *text) {
    const struct table *table = &scene->chart->table;
    const struct excerpt *excerpt = &scene->chart->excerpt;
    if (excerpt->end > excerpt->first && excerpt->end - excerpt->first < excerpt->total)
        buffer_format(text, " · %s %u–%u of %s", excerpt->things, excerpt->first + 1, excerpt->end,
                      format_count(excerpt->total).text);
    /* An exported table ends by saying how many rows it lacks. */
    if (table->rows.count < table->total && !chart_shows_order(&scene->view->chart))
        buffer_format(text, " · drawn from %zu of %s", table->rows.count,
                      format_counted(table->total, "row").text);
    else if (table->rows.count < table->total && excerpt->end == table->rows.count)
        buffer_add(text, " · :top N keeps more");
}

/* The tabs from `first` up to `end` are shown. An ellipsis stands for those on either side. */
struct shown_tabs {
    struct tabs all;
    size_t first;
    size_t end;
};

static int width_of(const struct shown_tabs *tabs) {
    int width = (tabs->first > 0 ? 2 : 0) + (tabs->end < tabs->all.count ? 2 : 0) - TAB_GAP;
    for (size_t i = tabs->first; i < tabs->end; i++)
        width += text_width(tabs->all.types[i]->name) + TAB_GAP;
    return width;
}

/* Leaves out those that are farthest from the open one, until the rest fit. */
static struct shown_tabs fit_tabs(const struct chart_scene *scene, int room) {
    const struct chart_type *open = scene->view->chart.type;
    struct shown_tabs tabs = {
        .all = topic_tabs(open->topic, chart_contents(scene->chart, scene->timeline), open)};
    size_t place = tabs_find(&tabs.all, open);
    tabs.end = tabs.all.count;
    while (tabs.end - tabs.first > 1 && width_of(&tabs) > room) {
        if (place - tabs.first >= tabs.end - 1 - place)
            tabs.first++;
        else
            tabs.end--;
    }
    return tabs;
}

/* `spare` is the width that must stay free after them. */
static void draw_tabs(const struct chart_scene *scene, const char *options, int spare,
                      struct pen *pen) {
    const struct chart_view *view = &scene->view->chart;
    struct chart *chart = scene->chart;
    int room = pen->right - pen->x - spare;
    struct shown_tabs tabs =
        fit_tabs(scene, room - SMALLER(text_width(options), LEAST_OPTIONS_WIDTH));
    pen_write(pen, ROLE_DIM, "%s", tabs.first > 0 ? "… " : "");
    for (size_t i = tabs.first; i < tabs.end; i++) {
        const struct chart_type *type = tabs.all.types[i];
        bool is_open = type == view->type;
        pen->x += i > tabs.first ? TAB_GAP : 0;
        struct item *name =
            pen_write(pen, is_open || view->focused ? ROLE_TEXT : ROLE_DIM, "%s", type->name);
        struct area area = name->area;
        name->bold = is_open;
        chart->tab_areas[chart->tabs.count] = area;
        chart->tabs.types[chart->tabs.count++] = type;
        if (!is_open)
            continue;
        if (view->focused)
            display_add(scene->display, ITEM_CURSOR, area, paint_of(ROLE_NONE));
        struct pen cut = *pen;
        cut.right =
            SMALLER(pen->right, pen->x + LARGER(room - width_of(&tabs), LEAST_OPTIONS_WIDTH));
        pen->x += pen_write(&cut, ROLE_TEXT, "%s", options)->area.width;
    }
    pen_write(pen, ROLE_DIM, "%s", tabs.end < tabs.all.count ? " …" : "");
}

void draw_chart_heading(const struct chart_scene *scene) {
    const struct chart_view *view = &scene->view->chart;
    struct pen pen = scene_pen(scene, scene->area);
    enum role rule = view->focused ? ROLE_ACCENT : ROLE_GRID;
    buffer options = {0};
    buffer excerpt = {0};
    describe_options(scene, &options);
    describe_excerpt(scene, &excerpt);
    scene->chart->tabs.count = 0;
    if (scene->interactive) {
        pen_write(&pen, rule, "── ");
        draw_tabs(scene, buffer_text(&options), text_width(buffer_text(&excerpt)), &pen);
    } else {
        pen_write(&pen, ROLE_TEXT, "%s", view->type->name)->bold = true;
        pen_write(&pen, ROLE_TEXT, "%s", buffer_text(&options));
    }
    pen_write(&pen, ROLE_DIM, "%s", buffer_text(&excerpt));
    if (pen_has_room(&pen, LEAST_SUMMARY_WIDTH))
        pen_write(&pen, ROLE_DIM, " · %s", chart_summary(view->type));
    pen.x += scene_width(scene, 1);
    while (scene->interactive && pen_has_room(&pen, 1))
        pen_write(&pen, rule, "─");
    array_free(&options);
    array_free(&excerpt);
}
