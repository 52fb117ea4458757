/* Takes the cursor to what a chart's row is about, and zooms to fit that. */
#include "app/state.h"

#include "analysis/mpi/pairs.h"
#include "app/panes/partners.h"
#include "index/threads/fork_context.h"
#include "report/lanes.h"

/* An instant has no length to fit, so it keeps the zoom. */
static void show_span(struct app *app, struct range span) {
    if (span.end > span.begin)
        zoom_to_fit(app, span);
}

static void show_call(struct app *app, const struct call *call) {
    show_span(app, call->span);
    go_to_call(app, call);
}

static bool target_holds_lane(const struct app *app, const struct target *target, uint32_t lane) {
    const struct definitions *definitions = app_definitions(app);
    return (target->lane_count == 0 || lane - target->first_lane < target->lane_count) &&
           (target->node == 0 || process_of(definitions, lane)->node == target->node - 1);
}

/* The target's lanes, in the order of the rows. The caller frees them. */
static index_array lanes_of(const struct app *app, const struct target *target) {
    index_array lanes = {0};
    array_each(lane, &app->timeline->rows.lanes)
        if (target_holds_lane(app, target, *lane))
            array_push(&lanes, *lane);
    return lanes;
}

static bool go_to_longest(struct app *app, const struct target *target, struct error *error) {
    const struct definitions *definitions = app_definitions(app);
    struct region_matches matches;
    if (target->kind == TARGET_GROUP)
        match_group(definitions, (enum group)target->subject, &matches);
    else
        match_one_region(definitions, target_region(app->trace, target), &matches);
    index_array lanes = lanes_of(app, target);
    struct call call;
    bool found =
        target->kind == TARGET_PATH &&
        fork_context_longest_call(app->trace->index, app->trace->threads, &lanes,
                                  app->view.selection.window, target->subject, app->cancel, &call);
    /* On a GPU stream, the reports' paths leave out copies. */
    found = found || find_longest_call(app, &lanes, &matches.set, &call);
    array_free(&lanes);
    matches_free(&matches);
    if (!found)
        return fail(error, "the window has no such call");
    /* Zooming to a call as long as main would show nothing new, so go to the row's own span. */
    ticks length = range_length(target->span);
    if (target->kind == TARGET_PATH && length > 0 && length < range_length(call.span) / 4 &&
        range_length(call.span) > range_length(app->view.selection.window) / 2) {
        show_span(app, target->span);
        go_to_spot(app, spot_at(target->span.end - 1, call.lane));
        app_notify(app, "this is where it costs most; u goes back");
        return true;
    }
    show_call(app, &call);
    app_notify(app, "this is the longest such call; u goes back");
    return true;
}

static bool is_meant(const struct app *app, const struct target *target,
                     const struct message *message) {
    const struct definitions *definitions = app_definitions(app);
    uint32_t sender = rank_of(definitions, message->sender);
    uint32_t receiver = rank_of(definitions, message->receiver);
    if (!rank_set_holds(&app->view.selection.ranks, receiver))
        return false;
    if (target->kind == TARGET_SIZES)
        return range_holds(target->span, SMALLER(message->bytes, UINT64_MAX - 1));
    if (target->kind == TARGET_RANK_PAIR)
        return sender == target->subject && receiver == target->receiver;
    return definitions->ranks.items[sender].node == target->subject &&
           definitions->ranks.items[receiver].node == target->receiver;
}

static ticks flight_of(const struct message *message) {
    return message->received - SMALLER(message->received, message->sent);
}

static bool go_to_slowest_message(struct app *app, const struct target *target,
                                  struct error *error) {
    struct range window = app->view.selection.window;
    struct message slowest = {.sender = NONE};
    index_array lanes = lanes_of(app, target);
    array_each(lane, &lanes) {
        if (cancelled(app->cancel) || (target->kind == TARGET_RANK_PAIR &&
                                       rank_of(app_definitions(app), *lane) != target->subject))
            continue;
        const struct message_list *list = pairs_list(app->trace->index, *lane, target->one_sided);
        struct message_reader reader = message_reader_at(list, window.begin);
        for (struct message message; message_read(&reader, &message) && message.sent < window.end;)
            if (is_meant(app, target, &message) &&
                (slowest.sender == NONE || flight_of(&message) > flight_of(&slowest)))
                slowest = message;
    }
    array_free(&lanes);
    const char *noun = target->one_sided ? "transfer" : "message";
    if (slowest.sender == NONE)
        return fail(error, "the window has no such %s", noun);
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call call;
    bool has_call = !target->one_sided && call_of_link(query, &(struct link){slowest, true}, &call);
    query_close(query);
    struct range span = has_call ? call.span : (struct range){slowest.sent, slowest.sent};
    show_span(
        app, (struct range){SMALLER(span.begin, slowest.sent), LARGER(span.end, slowest.received)});
    if (has_call)
        go_to_call(app, &call);
    else
        go_to_spot(app, spot_at(slowest.sent, slowest.sender));
    app_notify(app, "this %s the slowest such %s; u goes back",
               target->one_sided ? "starts" : "sends", noun);
    return true;
}

static bool go_to_single_call(struct app *app, const struct target *target, struct error *error) {
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call call;
    bool found = call_after_step(query, target->first_lane, target->step,
                                 paths_get(query->index->paths, target->subject)->depth, &call);
    query_close(query);
    if (found)
        show_call(app, &call);
    return found || fail(error, "that call cannot be found");
}

/* A lane that holds only counters has no row, but its rank may. */
static uint32_t shown_lane_for(const struct app *app, const struct target *target) {
    const struct definitions *definitions = app_definitions(app);
    const uint32_t choices[] = {target->first_lane, main_lane_of(definitions, target->first_lane)};
    for (size_t i = 0; i < COUNT_OF(choices) && target->lane_count > 0; i++)
        if (app->timeline->rows.row_of_lane[choices[i]] != NONE)
            return choices[i];
    return app->view.cursor.lane;
}

/* A finding's span begins in the middle of what it is about, so this extends it backwards. For a
 * late start it is the rank's first tick, and all the time before that is meant. */
static struct range span_of_finding(const struct app *app, struct range span) {
    ticks first = trace_range(app->trace).begin;
    ticks before = span.begin - SMALLER(span.begin, first);
    if (range_length(span) > 1)
        before = SMALLER(before, range_length(span));
    return (struct range){span.begin - before, span.end};
}

static void go_to_place(struct app *app, const struct target *target) {
    struct spot spot = {app->view.cursor.time, NO_POSITION, shown_lane_for(app, target), INNERMOST};
    struct range window = app->view.selection.window;
    struct range span = target->span;
    bool is_part =
        target->kind != TARGET_LANES && (span.begin != window.begin || span.end != window.end);
    if (target->kind != TARGET_LANES)
        spot.time = span.begin;
    /* A bin fills the window exactly, so that the chart's figures are then that bin's. */
    if (is_part && target->lane_count == 0 && target->kind == TARGET_SPAN && span.end > span.begin)
        show_window(app, span);
    else if (is_part && app->view.chart.type->report == &findings_report)
        show_span(app, span_of_finding(app, span));
    else if (is_part)
        show_span(app, span);
    struct range whole = trace_range(app->trace);
    spot.time = CLAMP(spot.time, whole.begin, whole.end - 1);
    go_to_spot(app, spot);
}

static bool move_cursor(struct app *app, const struct target *target, struct error *error) {
    switch (target->kind) {
    case TARGET_NONE:
        return fail(error, "this row is about no place in the timeline");
    case TARGET_CALL:
        return go_to_single_call(app, target, error);
    case TARGET_WAIT:
        show_span(app, target->span);
        go_to_spot(
            app, spot_at(target->span.begin + range_length(target->span) / 2, target->first_lane));
        app_notify(app, "this is the longest such wait; Y goes to its cause, u goes back");
        return true;
    case TARGET_TASK:
        show_span(app, target->span);
        app->view.cursor.lane = target->first_lane;
        return go_to_task(app, target->subject, error);
    case TARGET_REGION:
    case TARGET_GROUP:
    case TARGET_PATH:
        return go_to_longest(app, target, error);
    case TARGET_RANK_PAIR:
    case TARGET_NODE_PAIR:
    case TARGET_SIZES:
        return go_to_slowest_message(app, target, error);
    default:
        go_to_place(app, target);
        return true;
    }
}

static bool is_about_the_same(const struct target *a, const struct target *b) {
    bool is_one_of_many = a->kind == TARGET_SPAN || a->kind == TARGET_CALL;
    return a->kind == b->kind && a->first_lane == b->first_lane && a->node == b->node &&
           a->subject == b->subject && a->receiver == b->receiver &&
           (!is_one_of_many || (a->step == b->step && a->span.begin == b->span.begin)) &&
           (a->kind != TARGET_SIZES || a->span.begin == b->span.begin);
}

/* After a zoom the chart has other rows, so this finds the target's row again. */
static void select_again(struct app *app, const struct target *target) {
    app->view.chart.row = 0;
    app_settle(app);
    if (!pane_selected_row(app))
        return;
    for (size_t row = app->chart.table.rows.count; row-- > 0;)
        if (is_about_the_same(&app->chart.table.rows.items[row].target, target))
            app->view.chart.row = (uint32_t)row;
}

bool go_to_target(struct app *app, struct target target, struct error *error) {
    struct range old = app->view.selection.window;
    if (!move_cursor(app, &target, error))
        return false;
    pane_uncover_timeline(app);
    struct range window = app->view.selection.window;
    if (window.begin == old.begin && window.end == old.end)
        return true;
    select_again(app, &target);
    if (app->notice.count == 0)
        app_notify(app, "zoomed to fit; u goes back");
    return true;
}
