/* Draws messages, transfers and launches as lines, if they are few enough to tell apart. */
#include "render/timeline/parts.h"

#include "index/mpi/message_queries.h"

enum { FEWEST_LINES = 24, FEWEST_LINKS = 8, MOST_LINES = 100000 };

/* The share of the plot that lines may cover. */
static const double terminal_ink = 0.16;
static const double picture_ink = 0.09;
/* Launches and copies may each cover this much of that: they cross the bars of their own rank. */
static const double terminal_gpu_ink = 0.08;
static const double picture_gpu_ink = 0.3;

/* A line that falls on an earlier one adds no ink. It costs this much, so that the search ends. */
static const double repeated_ink = 0.1;

struct end {
    double y;
    bool in_sight;
};

/* A lane that is scrolled out of sight is at the plot's edge. */
static struct end end_at(const struct timeline *timeline, uint32_t lane) {
    const struct layout *layout = &timeline->layout;
    uint32_t row = timeline->rows.row_of_lane[lane];
    uint32_t band = layout_band_of_row(layout, row);
    if (band != NONE)
        return (struct end){layout_middle_y(layout, &layout->bands.items[band]), true};
    return (struct end){row < layout->first_scrolled ? layout->plot.y
                                                     : layout->plot.y + layout->plot.height - 0.01,
                        false};
}

/* Moves one end along the line into the plot. Returns whether it had to. */
static bool clip(struct point *point, struct point other, struct area plot) {
    double x = CLAMP(point->x, plot.x, plot.x + plot.width - 0.01);
    if (x == point->x)
        return false;
    if (other.x != point->x)
        point->y += (other.y - point->y) * CLAMP((x - point->x) / (other.x - point->x), 0, 1);
    point->x = x;
    return true;
}

/* Returns false if nothing of the message is to be seen. */
static bool stroke_of(const struct timeline *timeline, const struct message *message,
                      struct line *stroke) {
    const struct layout *layout = &timeline->layout;
    const uint32_t *row_of_lane = timeline->rows.row_of_lane;
    bool peer_is_hidden = row_of_lane[message->receiver] == NONE;
    bool is_mark = !message->matched || peer_is_hidden;
    if (row_of_lane[message->sender] == NONE ||
        (is_mark && !range_holds(layout->bins.window, message->sent)))
        return false;
    struct end from = end_at(timeline, message->sender);
    struct end to = end_at(timeline, message->receiver);
    if (!from.in_sight && (!to.in_sight || is_mark))
        return false;
    *stroke = (struct line){{layout_x_of_time(layout, message->sent), from.y},
                            {layout_x_of_time(layout, message->received), to.y},
                            to.in_sight ? END_ARROW : END_PLAIN};
    if (is_mark) { /* Toward the peer, which has no place or no time to draw to. */
        bool upward = peer_is_hidden
                          ? message->receiver < message->sender
                          : row_of_lane[message->receiver] < row_of_lane[message->sender];
        stroke->to.x = stroke->from.x;
        double length = layout->surface.is_terminal ? 0.5
                                                    : CLAMP(layout->bands.items[0].height * 0.6, 4,
                                                            2 * layout->surface.line_height);
        stroke->to.y = from.y + (upward ? -length : length);
        stroke->end = END_OPEN_ARROW;
    }
    struct point target = stroke->to;
    if (clip(&stroke->to, stroke->from, layout->plot))
        stroke->end = END_PLAIN;
    clip(&stroke->from, target, layout->plot);
    return true;
}

struct collector {
    const struct timeline *timeline;
    enum link_class which; /* LINK_CLASSES for messages. */
    message_array *lines;
    double ink_left;
    const cancel_token *cancel;
    struct map drawn; /* By the rounded ends of each line. */
};

static bool take_message(void *context, const struct message *message) {
    struct collector *collector = context;
    struct message line = *message;
    if (collector->which != LINK_CLASSES && link_flows_back(message) && message->matched) {
        line.sender = message->receiver;
        line.receiver = message->sender;
    }
    struct line stroke;
    bool stays_in_lane = collector->which != LINK_CLASSES && line.sender == line.receiver;
    if (!stays_in_lane && stroke_of(collector->timeline, &line, &stroke)) {
        const struct surface *surface = &collector->timeline->layout.surface;
        double thickness = surface->is_terminal ? 1 : surface->line_height / 17.0;
        double length = hypot(stroke.to.x - stroke.from.x, stroke.to.y - stroke.from.y);
        const int ends[] = {(int)stroke.from.x, (int)stroke.from.y, (int)stroke.to.x,
                            (int)stroke.to.y};
        bool is_new = map_add(&collector->drawn, hash_bytes(ends, sizeof ends, 0), 0);
        collector->ink_left -=
            thickness * (length + surface->line_height) * (is_new ? 1 : repeated_ink);
        array_push(collector->lines, line);
    }
    size_t fewest = collector->which == LINK_CLASSES ? FEWEST_LINES : FEWEST_LINKS;
    return (collector->ink_left > 0 || collector->lines->count <= fewest) &&
           collector->lines->count <= MOST_LINES && !cancelled(collector->cancel);
}

static bool take_from_lane(struct collector *collector, uint32_t lane, uint32_t lowest,
                           uint32_t highest) {
    const struct index *index = collector->timeline->trace->index;
    return messages_in_flight(
        collector->which == LINK_CLASSES ? index_messages(index, lane)
                                         : index_links(index, lane, collector->which),
        collector->timeline->layout.bins.window, lowest, highest, take_message, collector);
}

/* All or none: some of the lines would show a pattern that is not there. */
static bool collect_all(struct collector collector) {
    const struct rows *rows = &collector.timeline->rows;
    uint32_t lowest = NONE;
    uint32_t highest = 0;
    bool complete = true;
    array_each(lane, &rows->lanes) {
        if (!end_at(collector.timeline, *lane).in_sight)
            continue;
        lowest = SMALLER(lowest, *lane);
        highest = LARGER(highest, *lane);
        complete = complete && take_from_lane(&collector, *lane, 0, NONE);
    }
    array_each(lane, &rows->lanes)
        if (complete && !end_at(collector.timeline, *lane).in_sight)
            complete = take_from_lane(&collector, *lane, lowest, highest);
    map_free(&collector.drawn);
    if (!complete)
        array_free(collector.lines);
    return complete;
}

static bool has_links(const struct timeline *timeline, enum link_class which) {
    array_each(lane, &timeline->rows.lanes)
        if (index_links(timeline->trace->index, *lane, which)->count > 0)
            return true;
    return false;
}

void collect_lines(struct timeline *timeline, const struct view *view, const cancel_token *cancel) {
    const struct layout *layout = &timeline->layout;
    struct survey *survey = &timeline->survey;
    if (view->lines == SHOW_NEVER)
        return;
    double ink = view->lines == SHOW_ALWAYS
                     ? INFINITY
                     : (layout->surface.is_terminal ? terminal_ink : picture_ink) *
                           layout->plot.width * layout->plot.height;
    survey->lines_left_out =
        !collect_all((struct collector){timeline, LINK_CLASSES, &survey->lines, ink, cancel, {0}});
    double gpu_ink = ink * (layout->surface.is_terminal ? terminal_gpu_ink : picture_gpu_ink);
    for (enum link_class which = 0; which < LINK_CLASSES; which++)
        survey->links_left_out[which] =
            has_links(timeline, which) &&
            !collect_all((struct collector){timeline,
                                            which,
                                            &survey->links[which],
                                            which == LINKS_ONE_SIDED ? ink : gpu_ink,
                                            cancel,
                                            {0}});
}

void draw_message(const struct timeline *timeline, const struct message *message, enum role role,
                  struct display *display) {
    struct line stroke;
    if (stroke_of(timeline, message, &stroke))
        display_line(display, stroke.from, stroke.to, stroke.end, role);
}

void timeline_highlight_message(const struct timeline *timeline, const struct message *message,
                                struct display *display) {
    struct range flight = message_flight(message);
    if (range_overlap(flight, timeline->layout.bins.window) > 0)
        draw_message(timeline, message, ROLE_CHOSEN_LINE, display);
}

void timeline_tie_calls(const struct timeline *timeline, const struct call *calls, size_t count,
                        struct display *display) {
    const struct layout *layout = &timeline->layout;
    struct point *knots = memory_new(layout->bands.count, sizeof *knots);
    for (const struct call *call = calls; call < calls + count; call++) {
        uint32_t band = layout_band_of_row(layout, timeline->rows.row_of_lane[call->lane]);
        if (band != NONE && call->span.end >= layout->bins.window.begin &&
            call->span.begin < layout->bins.window.end)
            knots[band] = (struct point){layout_x_of_instant(layout, call->span.begin) + 0.5,
                                         end_at(timeline, call->lane).y};
    }
    const struct point *previous = NULL;
    for (const struct point *knot = knots; knot < knots + layout->bands.count; knot++) {
        if (knot->x == 0)
            continue;
        display_line(display, previous ? *previous : *knot, *knot, END_DOT, ROLE_CHOSEN_LINE);
        previous = knot;
    }
    free(knots);
}

void draw_messages(const struct timeline *timeline, struct display *display) {
    static const enum role roles[LINK_CLASSES] = {ROLE_ONE_SIDED_LINE, ROLE_COPY_LINE,
                                                  ROLE_LAUNCH_LINE};
    for (size_t which = 0; which < LINK_CLASSES; which++)
        array_each(link, &timeline->survey.links[which])
            draw_message(timeline, link, roles[which], display);
    array_each(message, &timeline->survey.lines)
        draw_message(timeline, message, ROLE_MESSAGE, display);
}
