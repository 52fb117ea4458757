/* Commands that search for regions. Hits are in the order of the rows, and by time within a lane.
 */
#include "app/state.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "app/hit_count.h"

/* How many leaves a count may decode: after a search is typed, and at each step. */
enum { LEAVES_FOR_SEARCH = 16384, LEAVES_FOR_STEP = 1024 };

/* The lanes that are shown, top to bottom. The caller frees them. */
static index_array lanes_in_order(const struct rows *rows) {
    index_array lanes = {0};
    array_each(row, &rows->list)
        for (uint32_t i = 0; row->kind != ROW_STACK && i < row->count; i++)
            array_push(&lanes, rows->lanes.items[row->first + i]);
    return lanes;
}

static size_t place_of(const index_array *lanes, uint32_t lane) {
    size_t place = 0;
    while (place + 1 < lanes->count && lanes->items[place] != lane)
        place++;
    return place;
}

/* The first hit that begins in the window, in the cursor's lane if that has one. */
static bool find_hit_in_window(struct app *app, struct query *query, const index_array *lanes,
                               struct call *call) {
    struct range window = app->view.selection.window;
    struct call_filter filter = {.regions = &app->timeline->hits.set};
    size_t start = place_of(lanes, app->view.cursor.lane);
    for (size_t i = 0; i < lanes->count; i++) {
        uint32_t lane = lanes->items[(start + i) % lanes->count];
        position before = query_step_before(query, lane, window.begin);
        if (call_find(query, lane, before == NO_POSITION ? 0 : before + 1, FORWARD, filter, call) &&
            call->span.begin < window.end)
            return true;
    }
    return false;
}

/* If the hit is not the next in the cursor's lane, `detour` says where it is. */
static bool find_next_hit(struct app *app, struct query *query, const index_array *lanes,
                          enum direction direction, struct call *call, buffer *detour) {
    const struct spot *cursor = &app->view.cursor;
    struct call_filter filter = {.regions = &app->timeline->hits.set};
    bool forward = direction == FORWARD;
    position here = cursor_step(app, query);
    bool possible = forward || (here != NO_POSITION && here > 0);
    if (possible &&
        call_find(query, cursor->lane, forward ? here + 1 : here - 1, direction, filter, call))
        return true;
    size_t start = place_of(lanes, cursor->lane);
    for (size_t i = 1; i <= lanes->count; i++) {
        uint32_t lane =
            lanes->items[(forward ? start + i : start + lanes->count - i) % lanes->count];
        if (call_find(query, lane, forward ? 0 : NO_POSITION - 1, direction, filter, call)) {
            buffer_format(detour, "no %s hit in that lane, so this is the %s in %s",
                          forward ? "later" : "earlier", forward ? "first" : "last",
                          lane == cursor->lane ? "it" : "another");
            return true;
        }
    }
    return false;
}

static void tell_of_hit(struct app *app, const index_array *lanes, const struct call *call,
                        bool is_new_search, const char *detour) {
    bool was_loaded = trace_is_loaded(app->trace);
    struct hit_count count =
        count_hits(app->trace, lanes, &app->timeline->hits.set, call,
                   is_new_search ? LEAVES_FOR_SEARCH : LEAVES_FOR_STEP, app->cancel);
    buffer text = {0};
    if (count.is_exact && was_loaded)
        buffer_format(&text, "hit %s of %s", format_grouped(count.number).text,
                      format_grouped(count.total).text);
    else if (count.is_exact || is_new_search)
        buffer_format(&text, "at least %s hit%s%s", format_grouped(LARGER(count.total, 1)).text,
                      count.total > 1 ? "s" : "", was_loaded ? "" : "; still loading");
    app_notify(app, "%s%s%s", buffer_text(&text), text.count > 0 && *detour ? "; " : "", detour);
    array_free(&text);
}

static bool go_to_hit(struct app *app, enum direction direction, bool is_new_search,
                      struct error *error) {
    if (!*app->view.search)
        return fail(error, "there is no search yet; / starts one");
    index_array lanes = lanes_in_order(&app->timeline->rows);
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call call;
    buffer detour = {0};
    bool found = (is_new_search && find_hit_in_window(app, query, &lanes, &call)) ||
                 find_next_hit(app, query, &lanes, direction, &call, &detour);
    query_close(query);
    if (found)
        tell_of_hit(app, &lanes, &call, is_new_search, buffer_text(&detour));
    array_free(&detour);
    array_free(&lanes);
    if (!found && !trace_is_loaded(app->trace))
        return fail(error, "no hit in the lanes that are loaded so far");
    if (!found)
        return fail(error, "'%s' is never called in the lanes shown", app->view.search);
    go_to_call(app, &call);
    return true;
}

bool command_search(struct app *app, const struct command_args *args) {
    if (is_word(args->text, "off")) {
        app->view.search[0] = '\0';
        return true;
    }
    struct region_matches matches;
    bool found = match_regions(app_definitions(app), args->text, &matches, args->error);
    matches_free(&matches);
    if (!found)
        return false;
    snprintf(app->view.search, sizeof app->view.search, "%s", args->text);
    if (app->scripted)
        return true;
    app_settle(app);
    /* Lanes that are still loading may have hits, so the search stays. */
    bool loading = !trace_is_loaded(app->trace);
    if (go_to_hit(app, FORWARD, true, args->error))
        return true;
    if (loading)
        app_notify(app, "%s", args->error->message);
    return loading;
}

bool command_hit(struct app *app, const struct command_args *args) {
    return go_to_hit(app, args->direction, false, args->error);
}

struct longest_search {
    const index_array *lanes;
    struct range window;
    const struct region_set *regions;
    pthread_mutex_t lock;
    size_t best_place; /* A place among the lanes; the topmost wins a tie. */
    struct call call;
};

static void search_lane(void *context, size_t place, struct query *query) {
    struct longest_search *search = context;
    struct call call;
    if (!call_longest(query, search->lanes->items[place], search->window, search->regions, &call))
        return;
    pthread_mutex_lock(&search->lock);
    int order = search->best_place == SIZE_MAX
                    ? 1
                    : COMPARE(range_length(call.span), range_length(search->call.span));
    if (order > 0 || (order == 0 && place < search->best_place)) {
        search->best_place = place;
        search->call = call;
    }
    pthread_mutex_unlock(&search->lock);
}

bool find_longest_call(struct app *app, const index_array *lanes, const struct region_set *regions,
                       struct call *call) {
    struct longest_search search = {.lanes = lanes,
                                    .window = app->view.selection.window,
                                    .regions = regions,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .best_place = SIZE_MAX};
    queries_run(app->trace->index, app->trace->threads, lanes->count, search_lane, &search,
                app->cancel);
    *call = search.call;
    return search.best_place != SIZE_MAX;
}

bool command_longest(struct app *app, const struct command_args *args) {
    const char *pattern = *args->text ? args->text : app->view.search;
    struct region_matches matches;
    if (!*pattern) {
        match_group(app_definitions(app), GROUP_MPI, &matches);
    } else if (!match_regions(app_definitions(app), pattern, &matches, args->error)) {
        matches_free(&matches);
        return false;
    }
    index_array lanes = lanes_in_order(&app->timeline->rows);
    struct call call;
    bool found = find_longest_call(app, &lanes, &matches.set, &call);
    array_free(&lanes);
    matches_free(&matches);
    if (!found)
        return *pattern ? fail(args->error, "the window has no call of '%s'", pattern)
                        : fail(args->error, "the window has no MPI call; search with / first");
    go_to_call(app, &call);
    return true;
}
