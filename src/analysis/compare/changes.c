#include "analysis/compare/changes.h"

#include "analysis/compare/compare.h"
#include "analysis/profile/path_figures.h"
#include "analysis/waits/reports/wait_rows.h"
#include "analysis/waits/waits.h"
#include "report/lanes.h"

#include <math.h>
#include <string.h>

struct runs runs_of(const struct report_request *request) {
    const struct counterpart own = {.trace = request->trace, .selection = request->selection};
    struct runs runs = {.own = request->other.is_first ? RUN_B : RUN_A, .are_whole = true};
    for (unsigned run = 0; run < RUNS; run++) {
        const struct counterpart *side = run == runs.own ? &own : &request->other;
        struct report_request *single = &runs.requests[run];
        *single = (struct report_request){
            .trace = side->trace, .selection = side->selection, .cancel = request->cancel};
        runs.ranks[run] = request_rank_count(single);
        ticks length = range_length(request_window_in_trace(single));
        runs.seconds[run] = request_seconds(single, length);
        runs.are_whole &= length + 1 == range_length(trace_range(side->trace));
    }
    /* A default window is for both or for neither. */
    for (unsigned run = 0; run < RUNS; run++)
        runs.requests[run].keeps_window = request->keeps_window || !runs.are_whole;
    return runs;
}

struct gathering {
    struct changes *changes;
    const struct trace *trace;
    enum group_by group_by;
    unsigned run;
    bool has_targets;
    const char **names; /* By region; NULL for their own. */
    struct map by_path;
    index_array unknown_paths;
};

static uint32_t change_named(struct changes *changes, uint32_t caller, const char *name) {
    uint64_t key = hash_bytes(name, strlen(name), caller);
    for (; !map_add(&changes->by_name, key, changes->all.count); key++) {
        uint32_t known = map_index(&changes->by_name, key);
        if (changes->all.items[known].caller == caller &&
            strcmp(changes->all.items[known].name, name) == 0)
            return known;
    }
    array_push(&changes->all, (struct change){.name = name, .caller = caller});
    return (uint32_t)changes->all.count - 1;
}

static const char *name_of_path(const struct gathering *gathering, uint32_t path) {
    uint32_t region = paths_get(gathering->trace->index->paths, path)->region;
    return gathering->names ? gathering->names[region]
                            : gathering->trace->definitions->regions.items[region].name;
}

static uint32_t change_of_path(struct gathering *gathering, uint32_t path) {
    const struct paths *paths = gathering->trace->index->paths;
    index_array *unknown = &gathering->unknown_paths;
    for (; path != PATH_ROOT && map_index(&gathering->by_path, path) == NONE;
         path = paths_get(paths, path)->parent)
        array_push(unknown, path);
    uint32_t change = map_index(&gathering->by_path, path);
    while (unknown->count > 0) {
        path = unknown->items[--unknown->count];
        if (!region_is_copy(paths_get(paths, path)->region))
            change = change_named(gathering->changes, change, name_of_path(gathering, path));
        if (change != NONE)
            map_put(&gathering->by_path, path, change);
    }
    return change;
}

static void add_time(const struct gathering *gathering, struct change *change, uint32_t lane,
                     uint128 time, uint64_t count) {
    const struct definitions *definitions = gathering->trace->definitions;
    bool is_main = is_main_lane(definitions, lane);
    struct run_share *share = &change->shares[gathering->run];
    share->time += time;
    share->main_time += is_main ? time : 0;
    share->count += count;
    share->is_present = true;
}

static uint32_t find_change(struct gathering *gathering, uint32_t path, struct target *target) {
    const struct region *region = region_of_path(gathering->trace, path);
    if (gathering->group_by == GROUP_BY_PATH) {
        *target = (struct target){.kind = TARGET_PATH, .subject = path};
        return change_of_path(gathering, path);
    }
    if (gathering->group_by == GROUP_BY_GROUP) {
        *target = (struct target){.kind = TARGET_GROUP, .subject = region->group};
        return change_named(gathering->changes, NONE, group_names[region->group]);
    }
    *target = (struct target){.kind = TARGET_REGION,
                              .subject = paths_get(gathering->trace->index->paths, path)->region};
    return change_named(gathering->changes, NONE, name_of_path(gathering, path));
}

static void add_lane(void *context, uint32_t lane, const struct path_figures *paths, size_t count) {
    struct gathering *gathering = context;
    for (const struct path_figures *figures = paths; figures < paths + count; figures++) {
        if (figures->calls == 0 && figures->exclusive == 0)
            continue;
        struct target target;
        uint32_t number = find_change(gathering, figures->path, &target);
        if (number == NONE)
            continue;
        struct change *change = &gathering->changes->all.items[number];
        add_time(gathering, change, lane, figures->exclusive, figures->calls);
        change->is_library |=
            region_of_path(gathering->trace, figures->path)->group != GROUP_APPLICATION;
        if (gathering->has_targets)
            change->target = target;
    }
}

static void add_waits(const struct gathering *gathering, const struct report_request *request) {
    path_rows rows = rows_of_waits(request);
    array_each(row, &rows) {
        uint32_t number = change_named(gathering->changes, NONE, wait_pattern_names[row->pattern]);
        struct change *change = &gathering->changes->all.items[number];
        add_time(gathering, change, row->lane, row->time, row->count);
        if (gathering->has_targets &&
            range_length(row->target.span) > range_length(change->target.span))
            change->target = row->target;
    }
    array_free(&rows);
}

static void gather(struct changes *changes, const struct runs *runs, unsigned run,
                   enum group_by group_by) {
    const struct report_request *request = &runs->requests[run];
    struct gathering gathering = {.changes = changes,
                                  .trace = request->trace,
                                  .group_by = group_by,
                                  .run = run,
                                  .has_targets = run == runs->own,
                                  .names = run == RUN_B ? names_as_in_a(runs) : NULL};
    if (group_by == GROUP_BY_PATTERN)
        add_waits(&gathering, request);
    else if (group_by == GROUP_BY_PATH)
        for_each_lane_continued(request, add_lane, &gathering);
    else
        for_each_lane_figures(request, add_lane, &gathering);
    free((void *)gathering.names);
    map_free(&gathering.by_path);
    array_free(&gathering.unknown_paths);
}

static void take_means(const struct runs *runs, struct change *change) {
    double on_main[RUNS];
    for (unsigned run = 0; run < RUNS; run++) {
        const struct report_request *request = &runs->requests[run];
        double ranks = LARGER(runs->ranks[run], 1);
        change->seconds[run] = request_seconds(request, change->shares[run].time) / ranks;
        on_main[run] = request_seconds(request, change->shares[run].main_time) / ranks;
    }
    change->growth = change->seconds[RUN_B] - change->seconds[RUN_A];
    change->main_growth = on_main[RUN_B] - on_main[RUN_A];
}

/* Ties go by time, and then by name from the innermost call outwards: numbers depend on timing. */
static int compare_changes(const void *left, const void *right, void *context) {
    const struct change *all = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = COMPARE(fabs(all[b].growth), fabs(all[a].growth));
    if (order == 0)
        order = COMPARE(all[b].seconds[RUN_B], all[a].seconds[RUN_B]);
    for (; order == 0 && a != NONE && b != NONE; a = all[a].caller, b = all[b].caller)
        order = strcmp(all[a].name, all[b].name);
    return order ? order : COMPARE(a != NONE, b != NONE);
}

struct changes changes_find(const struct runs *runs, enum group_by group_by) {
    struct changes changes = {0};
    for (unsigned run = 0; run < RUNS; run++)
        gather(&changes, runs, run, group_by);
    array_each(change, &changes.all) {
        take_means(runs, change);
        if (change->shares[RUN_A].is_present || change->shares[RUN_B].is_present)
            array_push(&changes.order, (uint32_t)(change - changes.all.items));
    }
    if (changes.order.count > 1)
        qsort_r(changes.order.items, changes.order.count, sizeof *changes.order.items,
                compare_changes, changes.all.items);
    return changes;
}

void changes_free(struct changes *changes) {
    array_free(&changes->all);
    array_free(&changes->order);
    map_free(&changes->by_name);
}

void change_text(const struct changes *changes, const struct change *change, buffer *text) {
    index_array callers = {0};
    for (uint32_t at = change->caller; at != NONE; at = changes->all.items[at].caller)
        array_push(&callers, at);
    buffer_clear(text);
    while (callers.count > 0) {
        buffer_add(text, changes->all.items[callers.items[--callers.count]].name);
        buffer_add(text, " > ");
    }
    buffer_add(text, change->name);
    array_free(&callers);
}

const char *change_only_in(const struct change *change) {
    if (!change->shares[RUN_B].is_present)
        return "A";
    return change->shares[RUN_A].is_present ? NULL : "B";
}
