/* The task under the cursor, and the commands that go to its relatives. */
#include "app/state.h"

#include "app/commands/actions.h"

#include <inttypes.h>

struct collecting {
    uint32_t task;
    fragment_list *fragments;
    size_t most;
    const cancel_token *cancel;
};

static bool collect_fragment(void *context, const struct fragment *fragment) {
    const struct collecting *collecting = context;
    if (fragment->task != collecting->task)
        return !cancelled(collecting->cancel);
    array_push(collecting->fragments, *fragment);
    return !fragment->completes && collecting->fragments->count < collecting->most;
}

static uint32_t cursor_rank(const struct app *app) {
    return rank_of(app_definitions(app), app->view.cursor.lane);
}

static const struct task_table *cursor_table(const struct app *app) {
    return index_tasks(app->trace->index, cursor_rank(app));
}

static void find_fragments(const struct app *app, uint32_t task, size_t most,
                           fragment_list *fragments) {
    ticks created = cursor_table(app)->tasks.items[task].created;
    struct collecting collecting = {task, fragments, most, app->cancel};
    fragments->count = 0;
    if (created != NO_TIME)
        fragments_from(app->trace->index, cursor_rank(app), created, collect_fragment, &collecting);
    if (fragments->count == 0) /* Where clocks differ, it may have ended before it was created. */
        fragments_from(app->trace->index, cursor_rank(app), 0, collect_fragment, &collecting);
}

void app_select_task(struct app *app) {
    struct selected_task *selected = &app->task;
    uint32_t task = NONE;
    if (tasks_present(app->trace->index)) {
        struct query *query = query_open(app->trace->index, app->cancel);
        task = tasks_running(query, app->view.cursor.lane, cursor_step(app, query));
        query_close(query);
    }
    if (task == NONE)
        selected->fragments.count = 0;
    else if (task != selected->number || selected->rank != cursor_rank(app) ||
             selected->fragments.count == 0)
        find_fragments(app, task, SIZE_MAX, &selected->fragments);
    selected->number = cancelled(app->cancel) ? NONE : task;
    selected->rank = cursor_rank(app);
}

/* The last fragment that does not begin after the cursor. */
static size_t cursor_fragment(const struct app *app) {
    const fragment_list *fragments = &app->task.fragments;
    size_t place = 0;
    while (place + 1 < fragments->count &&
           fragments->items[place + 1].span.begin <= app->view.cursor.time)
        place++;
    return place;
}

static void describe_life(const struct app *app, buffer *text) {
    const fragment_list *fragments = &app->task.fragments;
    const struct task *task = &cursor_table(app)->tasks.items[app->task.number];
    struct range life = {fragments->items[0].span.begin, array_last(fragments)->span.end};
    ticks run = 0;
    size_t migrations = 0;
    array_each(fragment, fragments) {
        run += range_length(fragment->span);
        migrations += fragment > fragments->items && fragment[-1].lane != fragment->lane;
    }
    buffer_format(text, ", ran %s", length_of(app, run).text);
    if (range_length(life) > run)
        buffer_format(text, ", suspended %s", length_of(app, range_length(life) - run).text);
    if (migrations > 0)
        buffer_format(text, ", %s", format_counted(migrations, "migration").text);
    if (task->created <= life.begin)
        buffer_format(text, ", started after %s", length_of(app, life.begin - task->created).text);
    if (task->parent != NONE)
        buffer_format(text, ", child of %" PRIu64,
                      task_label(app->trace->index, app->task.rank, task->parent));
}

void describe_task(const struct app *app, bool in_full, buffer *text) {
    const struct selected_task *selected = &app->task;
    if (selected->number == NONE || selected->fragments.count == 0)
        return;
    buffer_format(text, "%s%" PRIu64, in_full ? "" : "task ",
                  task_label(app->trace->index, selected->rank, selected->number));
    if (selected->fragments.count > 1)
        buffer_format(text, ", fragment %zu of %zu", cursor_fragment(app) + 1,
                      selected->fragments.count);
    if (in_full)
        describe_life(app, text);
}

/* Returns the task under the cursor, or fails with NULL. */
static const struct task *need_task(struct app *app, struct error *error) {
    app_select_task(app);
    if (app->task.number != NONE && app->task.fragments.count > 0)
        return &cursor_table(app)->tasks.items[app->task.number];
    fail(error, "%s",
         tasks_present(app->trace->index) ? "no explicit task runs under the cursor"
         : trace_is_loaded(app->trace)    ? "this trace has no OpenMP tasks"
                                          : "tasks are not loaded yet");
    return NULL;
}

/* Goes to a fragment's middle, since at its edges the time alone may select another task. */
static void go_to_fragment(struct app *app, const struct fragment *fragment) {
    struct spot spot = {fragment->span.begin + range_length(fragment->span) / 2, NO_POSITION,
                        fragment->lane, 1};
    struct range window = app->view.selection.window;
    if (range_overlap(fragment->span, window) > 0)
        spot.time = CLAMP(spot.time, LARGER(window.begin, fragment->span.begin),
                          SMALLER(window.end, fragment->span.end) - 1);
    if (range_length(fragment->span) == 0) {
        struct query *query = query_open(app->trace->index, app->cancel);
        spot.step = switch_position(query, fragment->lane, fragment->number);
        query_close(query);
    }
    go_to_spot(app, spot);
}

static bool go_to_creation(struct app *app, const struct task *task, struct error *error) {
    if (task->creator == NONE)
        return fail(error, "the trace does not have this task's creation");
    go_to_spot(app, spot_at(task->created, task->creator));
    return true;
}

bool go_to_task(struct app *app, uint32_t task, struct error *error) {
    fragment_list fragments = {0};
    find_fragments(app, task, 1, &fragments);
    bool success =
        fragments.count > 0 || go_to_creation(app, &cursor_table(app)->tasks.items[task], error);
    if (fragments.count > 0)
        go_to_fragment(app, &fragments.items[0]);
    else if (success)
        app_notify(app, "that task never ran; this is where it was created");
    array_free(&fragments);
    return success;
}

bool command_next_fragment(struct app *app, const struct command_args *args) {
    const struct task *task = need_task(app, args->error);
    if (!task)
        return false;
    const fragment_list *fragments = &app->task.fragments;
    if (fragments->count == 1)
        return fail(args->error, "this task ran without a break");
    go_to_fragment(app, &fragments->items[(cursor_fragment(app) + 1) % fragments->count]);
    return true;
}

bool command_task_creation(struct app *app, const struct command_args *args) {
    const struct task *task = need_task(app, args->error);
    return task && go_to_creation(app, task, args->error);
}

bool command_task_parent(struct app *app, const struct command_args *args) {
    const struct task *task = need_task(app, args->error);
    if (!task)
        return false;
    if (task->parent != NONE)
        return go_to_task(app, task->parent, args->error);
    app_notify(app, "its parent is this thread's implicit task");
    return go_to_creation(app, task, args->error);
}

/* The children of an implicit task are those that its thread created outside any other task. */
static bool is_child(const struct task *task, uint32_t parent, uint32_t lane) {
    return task->parent == parent && (parent != NONE || task->creator == lane);
}

/* Goes to the child that the selected call or a later one creates, or else to the first child. */
bool command_task_child(struct app *app, const struct command_args *args) {
    app_select_task(app);
    const struct task_table *table = cursor_table(app);
    struct call call;
    ticks from = need_call(app, &call, args->error) ? call.span.begin : app->view.cursor.time;
    uint32_t chosen = NONE;
    for (uint32_t number = 0; number < table->tasks.count; number++) {
        const struct task *task = &table->tasks.items[number];
        if (!is_child(task, app->task.number, app->view.cursor.lane))
            continue;
        chosen = chosen == NONE || task->created >= from ? number : chosen;
        if (task->created >= from)
            break;
    }
    return chosen != NONE ? go_to_task(app, chosen, args->error)
                          : fail(args->error, "what runs here creates no tasks");
}

bool command_sibling(struct app *app, const struct command_args *args) {
    const struct task *task = need_task(app, args->error);
    if (!task)
        return false;
    const struct task_table *table = cursor_table(app);
    uint32_t step = args->direction == FORWARD ? 1 : NONE;
    for (uint32_t number = app->task.number + step; number < table->tasks.count; number += step)
        if (is_child(&table->tasks.items[number], task->parent, task->creator))
            return go_to_task(app, number, args->error);
    return fail(args->error, "this is its parent's %s child",
                args->direction == FORWARD ? "last" : "first");
}
