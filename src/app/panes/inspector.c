/* Says what is under the cursor: in one line, or in full. */
#include "app/panes/call_facts.h"

#include "analysis/profile/path_figures.h"
#include "app/panes/source.h"
#include "base/text/names.h"
#include "base/text/text.h"
#include "index/threads/fork_search.h"

#include <string.h>

enum { FIELD_WIDTH = 11, DEEPEST_SHOWN = 64, COLUMNS_WITH_ROOM_FOR_TIME = 100 };
/* In the status line, a lane's name or the details are left out if they get fewer cells. */
enum { LEAST_PIECE = 6, GAP = 2 };

struct short_text instant_of(const struct app *app, ticks time, bool in_full) {
    const struct definitions *definitions = app_definitions(app);
    double column = seconds_of(definitions, bins_width(&app->timeline->layout.bins));
    int most = exact_decimals(definitions->ticks_per_second);
    int decimals = in_full ? 9 : (int)CLAMP(ceil(-log10(column)), 0, most);
    ticks zero = SMALLER(trace_range(app->trace).begin, time);
    return format_seconds(time - zero, definitions->ticks_per_second, decimals);
}

static const char *name_of(const struct app *app, uint32_t path) {
    return region_of_path(app->trace, path)->short_name;
}

/* The innermost frame, and as many callers as fit in `room` characters with it. */
static void write_path(struct pen *pen, const struct app *app, uint32_t path, int room) {
    const struct paths *paths = app->trace->index->paths;
    const char *names[DEEPEST_SHOWN] = {""};
    size_t count = 0;
    for (int left = room + 3; path != PATH_ROOT && count < DEEPEST_SHOWN;
         path = paths_get(paths, path)->parent) {
        left -= text_width(name_of(app, path)) + 3;
        if (count > 0 && left < (paths_get(paths, path)->parent == PATH_ROOT ? 0 : 4))
            break;
        names[count++] = name_of(app, path);
    }
    if (path != PATH_ROOT && room >= text_width(names[0]) + 4)
        pen_write(pen, ROLE_DIM, "… › ");
    while (count-- > 1)
        pen_write(pen, ROLE_DIM, "%s › ", names[count]);
    buffer name = {0};
    name_fit(names[0], pen->right - pen->x, &name);
    pen_write(pen, ROLE_TEXT, "%s", buffer_text(&name))->bold = true;
    array_free(&name);
}

/* The lane and the time, in what the name of the call at `path` leaves of the line. */
static void write_place(struct pen *pen, const struct app *app, uint32_t path) {
    struct pen limited = *pen;
    limited.right -= path == PATH_ROOT ? 0 : text_width(name_of(app, path)) + GAP;
    if (!pen_has_room(&limited, LEAST_PIECE))
        return;
    buffer name = {0};
    lane_name(app_definitions(app), app->view.cursor.lane, &name);
    pen_write(&limited, ROLE_ACCENT, "%s", buffer_text(&name));
    array_free(&name);
    struct short_text time = instant_of(app, app->view.cursor.time, false);
    if (!app->inspecting && app->size.columns >= COLUMNS_WITH_ROOM_FOR_TIME &&
        pen_has_room(&limited, text_width(time.text) + 3))
        pen_write(&limited, ROLE_DIM, " %s s", time.text);
    pen->x = limited.x + GAP;
}

/* Where the line is short, the callers give way first, then the details, and then the lane. */
static void draw_one_line(const struct inspection *inspection, struct pen pen) {
    const struct partners *partners = &inspection->partners;
    buffer facts = {0};
    struct short_text length = length_of(inspection->app, range_length(inspection->call.span));
    buffer_format(&facts, "  %s%s  ", length.text, how_it_ends(inspection));
    if (describe_waits(inspection, &facts))
        buffer_add(&facts, "  ");
    size_t before_task = facts.count;
    describe_task(inspection->app, false, &facts);
    buffer_add(&facts, facts.count > before_task ? "  " : "");
    if (partners->links.count == 0 && partners->relations.count > 0) {
        buffer_format(&facts, "%s: ", partners->relations.items[0].label);
        describe_relation(inspection, &partners->relations.items[0], &facts);
    } else if (partners->links.count == 0 && !partners->is_collective)
        describe_io(inspection, &facts);
    if (partners->links.count > 0)
        describe_link(inspection->app, &partners->links.items[0], false, &facts);
    else if (partners->is_collective)
        describe_collective(inspection, &facts);
    if (partners->links.count > 1)
        buffer_format(&facts, ", and %zu%s more", partners->links.count - 1,
                      partners->more_links ? " or" : "");
    while (facts.items[facts.count - 1] == ' ')
        facts.items[--facts.count] = '\0';
    uint32_t path = continued_path(inspection->query, &inspection->call);
    write_place(&pen, inspection->app, path);
    write_path(&pen, inspection->app, path, pen.right - pen.x - text_width(buffer_text(&facts)));
    int least = GAP + text_width(length.text);
    if (pen_has_room(&pen, SMALLER(least + GAP + LEAST_PIECE, text_width(buffer_text(&facts)))))
        pen_write(&pen, ROLE_TEXT, "%s", buffer_text(&facts));
    else if (pen_has_room(&pen, least))
        pen_write(&pen, ROLE_TEXT, "  %s", length.text);
    array_free(&facts);
}

/* A line of the pane. */
struct field {
    const char *label;
    buffer text;
};

typedef ARRAY(struct field) field_list;

static const char values_label[] = "values";

/* Takes the text, unless it is empty. */
static void add_field(field_list *fields, const char *label, buffer *text) {
    if (text->count == 0)
        return;
    array_push(fields, (struct field){label, *text});
    *text = (buffer){0};
}

static field_list find_fields(const struct inspection *inspection) {
    const struct app *app = inspection->app;
    const struct call *call = &inspection->call;
    field_list fields = {0};
    buffer text = {0};
    buffer_format(&text, "%s, from %s s ", length_of(app, range_length(call->span)).text,
                  instant_of(app, call->span.begin, true).text);
    buffer_format(&text, "to %s s%s", instant_of(app, call->span.end, true).text,
                  call->unfinished ? ", unfinished" : how_it_ends(inspection));
    add_field(&fields, "time", &text);
    describe_waits(inspection, &text);
    add_field(&fields, "wait", &text);
    describe_values(inspection, &text);
    add_field(&fields, values_label, &text);
    describe_task(app, true, &text);
    add_field(&fields, "task", &text);
    array_each(relation, &inspection->partners.relations) {
        describe_relation(inspection, relation, &text);
        add_field(&fields, relation->label, &text);
    }
    describe_io(inspection, &text);
    add_field(&fields, "I/O", &text);
    if (inspection->partners.is_collective) {
        describe_collective(inspection, &text);
        add_field(&fields, "collective", &text);
        describe_members(inspection, &text);
        add_field(&fields, "members", &text);
    }
    array_free(&text);
    return fields;
}

/* Returns a pen for the field's text, and moves on by so many lines. */
static struct pen start_field(struct pen *pen, const char *label, int lines) {
    struct pen own = {pen->display, 0, pen->y, pen->right};
    pen_write(&own, ROLE_DIM, "%-*s", FIELD_WIDTH, label);
    pen->y += 2 * lines;
    return own;
}

static void write_field(struct pen *pen, int end_y, const char *label, const buffer *text) {
    if (pen->y >= end_y)
        return;
    struct pen own = start_field(pen, label, 1);
    pen_write(&own, ROLE_TEXT, "%s", buffer_text(text));
}

static void write_messages(const struct inspection *inspection, struct pen *pen, int end_y) {
    const struct partners *partners = &inspection->partners;
    buffer text = {0};
    for (size_t i = 0; i < partners->links.count && pen->y < end_y; i++) {
        size_t left = partners->links.count - i - 1;
        buffer_clear(&text);
        if (left > 0 && pen->y + 2 == end_y)
            buffer_format(&text, "(%zu more) ", left);
        describe_link(inspection->app, &partners->links.items[i], true, &text);
        write_field(pen, end_y, "message", &text);
    }
    array_free(&text);
}

/* Wraps a name at a blank, or anywhere if that would leave the line mostly empty, as it can in a
 * signature. The caller frees the line. */
static char *take_name_line(const char **name, int width) {
    const char *start = *name;
    char *line = text_take_words(name, width);
    if (!**name || 3 * text_width(line) >= 2 * width)
        return line;
    free(line);
    *name = text_fit(start, width);
    if (*name == start)
        text_take(name);
    return string_part(start, (size_t)(*name - start));
}

/* Returns how many lines the name takes, up to `most`. With a pen, it writes them too. */
static int write_full_name(const char *name, int width, int most, const struct pen *pen) {
    int lines = 0;
    for (; *name && lines < most; lines++) {
        const char *rest = name;
        char *line = take_name_line(&name, LARGER(width, 1));
        if (pen)
            display_text(pen->display, pen->x, pen->y + 2 * lines, width,
                         lines + 1 < most ? line : rest, paint_of(ROLE_TEXT));
        free(line);
    }
    return lines;
}

static void highlight_partners(const struct inspection *inspection) {
    const struct partners *partners = &inspection->partners;
    struct app *app = inspection->app;
    if (app_placement(app) == PLACE_FULL)
        return;
    if (partners->is_collective)
        timeline_tie_calls(app->timeline, partners->collective.members.items,
                           partners->collective.members.count, &app->display);
    array_each(link, &partners->links)
        timeline_highlight_message(app->timeline, &link->message, &app->display);
}

/* Draws the selected call's relations, even where the timeline has too many for lines. */
static void highlight_relations(const struct inspection *inspection) {
    uint32_t own = inspection->call.lane;
    size_t count = SMALLER(inspection->partners.relations.count,
                           inspection->app->inspecting ? INSPECTOR_LINES : 1);
    for (size_t i = 0; i < count && app_placement(inspection->app) != PLACE_FULL; i++) {
        const struct relation *relation = &inspection->partners.relations.items[i];
        struct message line = {relation->own_time, relation->time, .sender = own,
                               .receiver = relation->lane, .matched = true};
        if (relation->time < relation->own_time || relation->leads_here)
            line = (struct message){relation->time, relation->own_time, .sender = relation->lane,
                                    .receiver = own, .matched = true};
        if (relation->lane != NONE)
            timeline_highlight_message(inspection->app->timeline, &line, &inspection->app->display);
    }
}

/* How many lines the full name and the source code get. */
struct allotment {
    int name;
    int source;
};

/* The name and the source each get a line before a second message does. Spare lines go first to the
 * rest of the name, and then to the source's neighbouring lines. */
static struct allotment allot(struct allotment wanted, size_t fields, size_t messages) {
    struct allotment given = {SMALLER(wanted.name, 1), 0};
    int left =
        INSPECTOR_LINES - 1 - (int)SMALLER(fields, INSPECTOR_LINES) - given.name - (messages > 0);
    given.source = SMALLER(wanted.source, left > 0);
    left -= given.source + (int)SMALLER(messages - (messages > 0), INSPECTOR_LINES);
    int more = CLAMP(left, 0, wanted.name - given.name);
    given.name += more;
    given.source += CLAMP(left - more, 0, wanted.source - given.source);
    return given;
}

static void drop_values(field_list *fields) {
    size_t kept = 0;
    array_each(field, fields)
        if (field->label == values_label)
            array_free(&field->text);
        else
            fields->items[kept++] = *field;
    fields->count = kept;
}

/* In a full pane, the source takes the place of the values, which mostly repeat the call site. */
static struct allotment make_room(struct allotment wanted, field_list *fields, size_t messages) {
    struct allotment given = allot(wanted, fields->count, messages);
    if (given.source > 0 || wanted.source == 0 ||
        allot(wanted, fields->count - 1, messages).source == 0)
        return given;
    drop_values(fields);
    return allot(wanted, fields->count, messages);
}

static void draw_pane(const struct inspection *inspection, struct pen pen) {
    struct app *app = inspection->app;
    const struct region *region = region_of_path(app->trace, inspection->call.path);
    int end_y = pen.y + 2 * INSPECTOR_LINES;
    int width = pen.right - FIELD_WIDTH;
    uint32_t path = continued_path(inspection->query, &inspection->call);
    highlight_partners(inspection);
    write_place(&pen, app, path);
    write_path(&pen, app, path, pen.right - pen.x);
    pen.y += 2;

    struct allotment wanted = {0};
    if (strcmp(region->name, region->short_name) != 0 || text_width(region->name) > pen.right)
        wanted.name = write_full_name(region->name, width, INSPECTOR_LINES, NULL);
    struct source_excerpt excerpt = {.place = source_of_call(inspection->query, &inspection->call)};
    if (excerpt.place.file) {
        excerpt = source_excerpt_at(&app->source_map, excerpt.place);
        wanted.source = source_excerpt_lines(&excerpt);
    }
    field_list fields = find_fields(inspection);
    struct allotment lines = make_room(wanted, &fields, inspection->partners.links.count);
    if (lines.name > 0) {
        struct pen own = start_field(&pen, "name", lines.name);
        write_full_name(region->name, width, lines.name, &own);
    }
    array_each(field, &fields) {
        write_field(&pen, end_y, field->label, &field->text);
        array_free(&field->text);
    }
    array_free(&fields);
    write_messages(inspection, &pen, end_y - 2 * lines.source);
    if (lines.source > 0)
        source_excerpt_draw(
            &excerpt,
            start_field(&pen, excerpt.place.is_call_site ? "called at" : "source", lines.source),
            lines.source);
}

static const char *why_no_call(const struct app *app) {
    const struct lane_index *lane = index_lane(app->trace->index, app->view.cursor.lane);
    if (!lane)
        return "still loading";
    if (index_is_stale(app->trace->index))
        return "no call can be read here; files changed";
    if (range_holds(idle_range(app->trace, app->view.cursor.lane), app->view.cursor.time))
        return "idle";
    bool past_end = lane->tree.events == 0 || app->view.cursor.time >= tree_range(&lane->tree).end;
    if (past_end && lane->damaged)
        return "data missing; `tview report health` says why";
    return lane->tree.events == 0 ? "no events"
           : past_end             ? "after the lane's last event"
                                  : "no call";
}

/* The picture draws calls that never end beyond their lane's last event. */
static uint32_t unfinished_path(const struct app *app) {
    const struct spot *cursor = &app->view.cursor;
    const struct lane_index *lane = index_lane(app->trace->index, cursor->lane);
    if (!lane || lane->damaged || lane->tree.events == 0 ||
        cursor->time < tree_range(&lane->tree).end)
        return PATH_ROOT;
    const struct paths *paths = app->trace->index->paths;
    uint32_t open = lane_unfinished_path(app->trace->index, cursor->lane);
    if (paths_get(paths, open)->depth < cursor->depth)
        return PATH_ROOT;
    return cursor->depth == INNERMOST ? open : paths_ancestor(paths, open, cursor->depth);
}

static void draw_without_call(const struct app *app, struct pen pen) {
    uint32_t path = unfinished_path(app);
    write_place(&pen, app, path);
    if (path != PATH_ROOT) {
        write_path(&pen, app, path, (pen.right - pen.x) / 2);
        pen_write(&pen, ROLE_TEXT, " (unfinished)  ");
    }
    pen_write(&pen, ROLE_DIM, "%s", why_no_call(app));
}

void inspector_draw(struct app *app, int y) {
    struct inspection inspection = {.app = app,
                                    .query = query_open(app->trace->index, app->cancel)};
    struct pen pen = {&app->display, 0, y, app->size.columns};
    if (call_under_cursor(app, inspection.query, &inspection.call)) {
        partners_find(inspection.query, &inspection.call, app->inspecting, &inspection.partners);
        app->call_has_partner = inspection.partners.links.count > 0 ||
                                inspection.partners.is_collective ||
                                relation_to_follow(&inspection.partners);

        highlight_relations(&inspection);
        (app->inspecting ? draw_pane : draw_one_line)(&inspection, pen);
        partners_free(&inspection.partners);
    } else {
        app->call_has_partner = false;
        draw_without_call(app, pen);
    }
    query_close(inspection.query);
}
