/* The call that the cursor selects. Declared in state.h. */
#include "app/commands/actions.h"
#include "app/state.h"

bool call_under_cursor(struct app *app, struct query *query, struct call *call) {
    const struct spot *cursor = &app->view.cursor;
    if (cursor->step != NO_POSITION)
        return call_after_step(query, cursor->lane, cursor->step, cursor->depth, call);
    return call_at(query, cursor->lane, cursor->time, cursor->depth, call);
}

position cursor_step(const struct app *app, struct query *query) {
    const struct spot *cursor = &app->view.cursor;
    return cursor->step != NO_POSITION ? cursor->step
                                       : query_step_before(query, cursor->lane, cursor->time + 1);
}

bool need_call(struct app *app, struct call *call, struct error *error) {
    struct query *query = query_open(app->trace->index, app->cancel);
    bool found = call_under_cursor(app, query, call);
    query_close(query);
    return found || fail(error, "there is no call under the cursor");
}

/* A search backwards, which stops after `left` steps or at `earliest`. */
struct countdown {
    uint32_t left;
    position earliest;
};

static bool count_step(void *context, const struct decoded_leaf *decoded, size_t step) {
    struct countdown *countdown = context;
    if (countdown->left == 0 || (countdown->earliest != NO_POSITION &&
                                 position_of(decoded->leaf, step) <= countdown->earliest))
        return true;
    countdown->left--;
    return false;
}

/* Counts back from the last step at the cursor's time. */
static position count_back(struct app *app, struct countdown *countdown) {
    const struct spot *cursor = &app->view.cursor;
    struct query *query = query_open(app->trace->index, app->cancel);
    position step = query_step_before(query, cursor->lane, cursor->time + 1);
    if (step != NO_POSITION)
        step = query_search(query, cursor->lane, step, BACKWARD,
                            &(struct search){.accept = count_step, .context = countdown});
    query_close(query);
    return step;
}

uint32_t events_back_to_selected_call(struct app *app) {
    const struct spot *cursor = &app->view.cursor;
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call selected;
    struct call at_time;
    bool time_suffices = !call_under_cursor(app, query, &selected) ||
                         (call_at(query, cursor->lane, cursor->time, cursor->depth, &at_time) &&
                          is_same_call(&at_time, &selected));
    query_close(query);
    if (time_suffices)
        return 0;
    struct countdown countdown = {NONE - 1, cursor->step};
    count_back(app, &countdown);
    return NONE - 1 - countdown.left;
}

bool command_depth(struct app *app, const struct command_args *args) {
    struct spot *cursor = &app->view.cursor;
    cursor->depth = args->numbers[0];
    cursor->step = NO_POSITION;
    if (args->numbers[1] == 0)
        return true;
    struct countdown countdown = {args->numbers[1], NO_POSITION};
    cursor->step = count_back(app, &countdown);
    return cursor->step != NO_POSITION ||
           fail(args->error, "the lane has no event that far before the cursor");
}
