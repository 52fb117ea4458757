/* Commands that go from the selected call to a related one. */
#include "app/state.h"

#include "app/commands/actions.h"
#include "app/panes/partners.h"

/* Stays at the selected call's depth, or further out where there is no such call. */
bool command_neighbour_call(struct app *app, const struct command_args *args) {
    const struct spot *cursor = &app->view.cursor;
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call call;
    struct call_filter filter = {.deepest = cursor->depth};
    position from = cursor_step(app, query);
    bool in_call = call_under_cursor(app, query, &call);
    bool is_selected = in_call && (cursor->depth != INNERMOST || call.enter == from);
    /* Otherwise the cursor is in a gap, where the next call is the next callee. */
    if (is_selected)
        from = call.enter;
    else if (args->direction == BACKWARD && (in_call || from != NO_POSITION))
        from++;
    bool possible = args->direction == FORWARD || (from != NO_POSITION && from > 0);
    bool found =
        possible && call_find(query, cursor->lane, args->direction == FORWARD ? from + 1 : from - 1,
                              args->direction, filter, &call);
    query_close(query);
    if (!found)
        return fail(args->error, "this lane has no %s call",
                    args->direction == FORWARD ? "later" : "earlier");
    bool innermost = cursor->depth == INNERMOST;
    go_to_call(app, &call);
    if (innermost)
        app->view.cursor.depth = INNERMOST;
    return true;
}

bool command_caller(struct app *app, const struct command_args *args) {
    struct call call;
    if (!need_call(app, &call, args->error))
        return false;
    if (call.depth == 1)
        return fail(args->error, "this is the outermost call");
    app->view.cursor.depth = call.depth - 1;
    if (app->view.cursor.step != NO_POSITION)
        app->view.cursor.step = call.enter;
    return true;
}

/* The callee under the cursor, or else the first. */
bool command_callee(struct app *app, const struct command_args *args) {
    struct call call;
    if (!need_call(app, &call, args->error))
        return false;
    struct spot *cursor = &app->view.cursor;
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call callee;
    bool under_cursor = call_at(query, call.lane, cursor->time, call.depth + 1, &callee) &&
                        callee.enter >= call.enter && callee.enter < call.leave;
    bool found =
        under_cursor || (call_find(query, call.lane, call.enter + 1, FORWARD,
                                   (struct call_filter){.deepest = call.depth + 1}, &callee) &&
                         callee.enter < call.leave);
    query_close(query);
    if (!found)
        return fail(args->error, "this call makes no calls");
    if (under_cursor)
        *cursor = (struct spot){cursor->time, callee.enter, callee.lane, callee.depth};
    else
        go_to_call(app, &callee);
    return true;
}

/* The spot inside the call that is nearest to the time. */
static struct spot spot_in_call(const struct call *call, ticks time) {
    ticks last = call->span.end - (call->span.end > call->span.begin);
    return (struct spot){CLAMP(time, call->span.begin, last), call->enter, call->lane, call->depth};
}

static bool find_other_end(struct query *query, const struct link *link, struct spot *spot,
                           struct error *error) {
    const struct message *message = &link->message;
    if (!message->matched)
        return fail(error, "the trace has no record of rank %u receiving this message",
                    rank_of(query->index->definitions, message->receiver));
    struct call call;
    *spot = link->is_send ? spot_at(message->received, message->receiver)
                          : spot_at(message->sent, message->sender);
    if (call_of_link(query, &(struct link){*message, !link->is_send}, &call))
        *spot = spot_in_call(&call, spot->time);
    return true;
}

static struct spot other_end_of(struct query *query, const struct relation *relation) {
    struct call call;
    if (relation->step == NO_POSITION ||
        !call_after_step(query, relation->lane, relation->step, INNERMOST, &call))
        return spot_at(relation->time, relation->lane);
    return spot_in_call(&call, relation->time);
}

static bool find_partner(struct app *app, const struct call *call, struct spot *spot,
                         struct error *error) {
    struct query *query = query_open(app->trace->index, app->cancel);
    struct partners partners;
    partners_find(query, call, true, &partners);
    const struct call *last = last_to_enter(&partners);
    bool found = false;
    if (partners.links.count > 0) {
        found = find_other_end(query, &partners.links.items[0], spot, error);
    } else if (relation_to_follow(&partners)) {
        *spot = other_end_of(query, relation_to_follow(&partners));
        found = true;
    } else if (last && last->lane != call->lane) {
        *spot = (struct spot){last->span.begin, last->enter, last->lane, last->depth};
        found = true;
    } else if (last) {
        fail(error, "no other member entered this %s later", partners.collective.fields.operation);
    } else {
        fail(error, trace_is_loaded(app->trace)
                        ? "this call has no message, collective or other partner"
                        : "messages are not loaded yet");
    }
    partners_free(&partners);
    query_close(query);
    return found;
}

bool command_follow(struct app *app, const struct command_args *args) {
    struct spot here = app->view.cursor;
    struct spot there = app->follow_from;
    struct call call;
    bool going_back = here.lane == app->follow_to.lane && here.time == app->follow_to.time &&
                      here.step == app->follow_to.step && here.depth == app->follow_to.depth;
    if (!going_back &&
        !(need_call(app, &call, args->error) && find_partner(app, &call, &there, args->error)))
        return false;
    if (app->timeline->rows.row_of_lane[there.lane] == NONE)
        return fail(args->error, "the partner is rank %u, which `ranks` leaves out",
                    rank_of(app_definitions(app), there.lane));
    app->follow_from = here;
    app->follow_to = there;
    go_to_spot(app, there);
    return true;
}
