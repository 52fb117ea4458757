/* The line above the plot: which trace it is, in what state, and which window. */
#include "render/timeline/parts.h"

#include "base/text/text.h"
#include "filters/ranks.h"
#include "load/damage.h"

static void describe_window(const struct trace *trace, struct range window, bool briefly,
                            buffer *text) {
    const struct definitions *definitions = trace->definitions;
    struct range whole = trace_range(trace);
    struct short_text duration = format_duration(seconds_of(definitions, range_length(whole) - 1));
    if (window.begin <= whole.begin && window.end >= whole.end) {
        buffer_format(text, "all %s", duration.text);
        return;
    }
    double span = seconds_of(definitions, range_length(window));
    int decimals =
        (int)CLAMP(ceil(-log10(span)) + 1, 0, exact_decimals(definitions->ticks_per_second));
    ticks zero = SMALLER(whole.begin, window.begin);
    if (!briefly) {
        buffer_format(
            text, "%s s – ",
            format_seconds(window.begin - zero, definitions->ticks_per_second, decimals).text);
        buffer_format(
            text, "%s s (",
            format_seconds(window.end - zero, definitions->ticks_per_second, decimals).text);
    }
    buffer_format(text, "%s of %s%s",
                  format_duration(seconds_of(definitions, range_overlap(window, whole))).text,
                  duration.text, briefly ? "" : ")");
}

/* What does not fit is left out whole. */
static void add_fact(struct pen *pen, enum role role, const char *fact) {
    if (pen_has_room(pen, text_width(fact) + 3))
        pen_write(pen, role, " · %s", fact);
}

static void add_clocks(const struct trace *trace, struct pen *pen) {
    const struct clocks *clocks = &trace->clocks;
    if (clocks->verdict == CLOCKS_DISAGREE)
        pen_write(pen, ROLE_WARNING, " · clocks disagree");
    if (clocks->verdict != CLOCKS_SHIFTED)
        return;
    pen_write(pen, ROLE_ACCENT, " · clocks shifted");
    struct short_text error = format_duration(seconds_of(trace->definitions, clocks->error));
    if (clocks->error != NO_TIME && pen_has_room(pen, text_width(error.text) + 8))
        pen_write(pen, ROLE_ACCENT, ", error %s", error.text);
}

static void add_state(struct timeline *timeline, const struct view *view, struct pen *pen) {
    const struct trace *trace = timeline->trace;
    buffer fact = {0};
    /* First, since nothing else on a narrow screen tells that ranks are left out. */
    if (view->selection.ranks.count > 0) {
        format_ranks(&view->selection.ranks, &fact);
        pen_write(pen, ROLE_ACCENT, " · ranks %s of %zu", buffer_text(&fact),
                  trace->definitions->ranks.count);
        buffer_clear(&fact);
    }
    if (damage_badge(trace))
        pen_write(pen, ROLE_WARNING, " · %s", damage_badge(trace));
    if (!trace_is_loaded(trace)) {
        buffer_format(&fact, "loading %d%%", (int)(99 * trace_progress(trace)));
    } else {
        if (!timeline->counted_damage)
            timeline->damaged_lanes = damaged_lane_count(trace);
        timeline->counted_damage = true;
        if (timeline->damaged_lanes > 0)
            buffer_format(&fact, "%s damaged",
                          format_counted(timeline->damaged_lanes, "lane").text);
    }
    if (fact.count > 0)
        pen_write(pen, ROLE_WARNING, " · %s", buffer_text(&fact));
    if (trace_is_loaded(trace))
        add_clocks(trace, pen);
    if (timeline->rows.sorted)
        pen_write(pen, ROLE_ACCENT, " · sorted by %s", view->sort);
    array_free(&fact);
}

/* With two runs, the viewer points at the one that gets the keys. */
static void add_letter(const struct timeline *timeline, struct pen *pen) {
    if (!timeline->counterpart.trace)
        return;
    bool is_in_viewer = timeline->layout.overview_y != NOT_SHOWN;
    bool has_keys = is_in_viewer && timeline->pairing.is_active;
    if (is_in_viewer)
        pen_write(pen, ROLE_ACCENT, "%s", has_keys ? "> " : "  ");
    char letter = timeline->counterpart.is_first ? 'B' : 'A';
    pen_write(pen, has_keys ? ROLE_ACCENT : ROLE_DIM, "%c: ", letter)->bold = true;
}

void draw_title(struct timeline *timeline, const struct view *view, struct display *display) {
    const struct layout *layout = &timeline->layout;
    const struct definitions *definitions = timeline->trace->definitions;
    int right = layout->surface.width - layout->margin;
    buffer window = {0};
    describe_window(timeline->trace, layout->bins.window,
                    layout->surface.width < display_text_width(display, 110), &window);
    int window_x = LARGER(right - display_text_width(display, text_width(buffer_text(&window))), 0);
    display_text(display, window_x, layout->title_y, right - window_x, buffer_text(&window),
                 paint_of(ROLE_TEXT));
    array_free(&window);

    struct pen pen = {display, layout->margin, layout->title_y,
                      window_x - display_text_width(display, 2)};
    add_letter(timeline, &pen);
    struct item *name =
        display_text(display, pen.x, pen.y, (pen.right - pen.x) * (*view->title ? 3 : 2) / 4,
                     *view->title ? view->title : definitions->name, paint_of(ROLE_TEXT));
    name->bold = true;
    pen.x += name->area.width;
    add_state(timeline, view, &pen);
    if (timeline->counterpart.is_first && timeline->pairing.anchor)
        pen_write(&pen, ROLE_ACCENT, " · aligned at %s", timeline->pairing.anchor);
    else if (timeline->counterpart.is_first)
        pen_write(&pen, ROLE_ACCENT, " · zoomed apart");

    if (view->selection.ranks.count == 0)
        add_fact(&pen, ROLE_DIM,
                 format_counted(definitions->ranks.count,
                                definitions->has_mpi || definitions->ranks.count == 1
                                    ? "rank"
                                    : "process group")
                     .text);
    size_t streams = definitions_count_lanes(definitions, LANE_GPU);
    if (streams > 0)
        add_fact(&pen, ROLE_DIM, format_counted(streams, "GPU stream").text);
    add_fact(&pen, ROLE_DIM, format_counted(trace_event_count(timeline->trace), "event").text);
}
