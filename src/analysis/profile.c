#include "analysis/report.h"

#include "index/totals.h"

#include <string.h>

/* Of a region, or of a group. */
struct figures {
    uint32_t owner; /* The rank or lane, when split by one. */
    uint32_t key;
    const char *name;
    uint64_t calls;
    uint128 inclusive;
    uint128 exclusive;
};

struct profile {
    const struct report_request *request;
    pthread_mutex_t lock;
    ARRAY(struct figures) rows;
    struct map row_by_key;
    uint128 exclusive;
};

static uint32_t key_of(const struct profile *profile, uint32_t region) {
    const struct report_request *request = profile->request;
    return request->split == SPLIT_BY_GROUP
               ? request->trace->definitions->regions.items[region].group
               : region;
}

static struct figures *figures_of(struct profile *profile, uint32_t lane, uint32_t region) {
    const struct definitions *definitions = profile->request->trace->definitions;
    enum split split = profile->request->split;
    uint32_t owner = split == SPLIT_BY_LANE   ? lane
                     : split == SPLIT_BY_RANK ? rank_of(definitions, lane)
                                              : 0;
    uint32_t key = key_of(profile, region);
    if (map_add(&profile->row_by_key, map_pair(owner, key), profile->rows.count)) {
        const char *name =
            split == SPLIT_BY_GROUP ? group_names[key] : definitions->regions.items[region].name;
        array_push(&profile->rows, (struct figures){.owner = owner, .key = key, .name = name});
    }
    return &profile->rows.items[map_index(&profile->row_by_key, map_pair(owner, key))];
}

/* Whether a caller further out already counts this path's time as its inclusive time. */
static bool is_counted_by_caller(const struct profile *profile, const struct path *path) {
    if (profile->request->split != SPLIT_BY_GROUP)
        return path->recursive;
    const struct paths *paths = profile->request->trace->index->paths;
    for (uint32_t caller = path->parent; caller != PATH_ROOT;
         caller = paths_get(paths, caller)->parent)
        if (key_of(profile, paths_get(paths, caller)->region) == key_of(profile, path->region))
            return true;
    return false;
}

static int compare_callees_first(const void *a, const void *b) {
    return COMPARE(((const struct total *)b)->path, ((const struct total *)a)->path);
}

/* Returns the totals of all paths and their callers, each path before its caller. */
static struct total *callees_first(const struct paths *paths, struct tally *tally) {
    for (size_t i = 0; i < tally->totals.count; i++)
        tally_at(tally, paths_get(paths, tally->totals.items[i].path)->parent);
    struct total *ordered = memory_copy(tally->totals.items, tally->totals.count, sizeof *ordered);
    qsort(ordered, tally->totals.count, sizeof *ordered, compare_callees_first);
    return ordered;
}

static void add_lane(void *context, size_t job, struct query *query) {
    struct profile *profile = context;
    const struct paths *paths = query->index->paths;
    uint32_t lane = (uint32_t)job;
    if (!request_holds_lane(profile->request, lane))
        return;
    struct tally *tally = &query->tally;
    tally_clear(tally);
    totals_in_window(query, lane, profile->request->selection->window, tally);
    struct total *ordered = callees_first(paths, tally);

    pthread_mutex_lock(&profile->lock);
    for (size_t i = 0; i < tally->totals.count && ordered[i].path != PATH_ROOT; i++) {
        const struct path *path = paths_get(paths, ordered[i].path);
        ticks inclusive = tally_at(tally, ordered[i].path)->time;
        tally_at(tally, path->parent)->time += inclusive;
        /* A copy is no call: its time stays with the call around it, if there is one. */
        uint32_t caller = ordered[i].path;
        while (caller != PATH_ROOT && region_is_copy(paths_get(paths, caller)->region))
            caller = paths_get(paths, caller)->parent;
        if (caller == PATH_ROOT || (inclusive == 0 && ordered[i].calls == 0))
            continue;
        struct figures *figures = figures_of(profile, lane, paths_get(paths, caller)->region);
        figures->exclusive += ordered[i].time;
        profile->exclusive += ordered[i].time;
        if (caller == ordered[i].path) {
            figures->calls += ordered[i].calls;
            figures->inclusive += is_counted_by_caller(profile, path) ? 0 : inclusive;
        }
    }
    pthread_mutex_unlock(&profile->lock);
    free(ordered);
}

static int compare_rows(const void *left, const void *right) {
    const struct figures *a = left;
    const struct figures *b = right;
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return a->exclusive != b->exclusive ? COMPARE(b->exclusive, a->exclusive)
                                        : strcmp(a->name, b->name);
}

static void describe_columns(enum split split, struct table_shape *shape) {
    if (split == SPLIT_BY_RANK || split == SPLIT_BY_LANE)
        shape_add(shape, "rank", CELL_ID);
    if (split == SPLIT_BY_LANE)
        shape_add(shape, "lane", CELL_ID);
    if (split != SPLIT_BY_GROUP)
        shape_add(shape, "region", CELL_TEXT);
    shape_add(shape, "group", CELL_TEXT);
    shape_add(shape, "calls", CELL_COUNT);
    shape_add(shape, "inclusive_s", CELL_LENGTH);
    shape_add(shape, "exclusive_s", CELL_LENGTH);
    shape_add(shape, "share", CELL_RATIO);
    shape->if_empty = "No calls in this selection.";
}

static bool hand_over(const struct profile *profile, const struct figures *row,
                      struct table_sink *sink) {
    const struct definitions *definitions = profile->request->trace->definitions;
    enum split split = profile->request->split;
    struct cell cells[TABLE_MAX_COLUMNS] = {0};
    struct cell *cell = cells;
    if (split == SPLIT_BY_RANK)
        cell++->number = row->owner;
    if (split == SPLIT_BY_LANE) {
        cell++->number = rank_of(definitions, row->owner);
        cell++->number = definitions->lanes.items[row->owner].location;
    }
    cell++->text = row->name;
    if (split != SPLIT_BY_GROUP)
        cell++->text = group_names[definitions->regions.items[row->key].group];
    cell++->number = row->calls;
    cell++->number = row->inclusive;
    cell++->number = row->exclusive;
    cell->ratio = profile->exclusive ? (double)row->exclusive / (double)profile->exclusive : 0;
    return sink->row(sink, cells);
}

void report_profile(const struct report_request *request, struct table_shape *shape,
                    struct table_sink *sink) {
    const struct trace *trace = request->trace;
    struct profile profile = {.request = request, .lock = PTHREAD_MUTEX_INITIALIZER};
    queries_run(trace->index, trace->threads, trace->definitions->lanes.count, add_lane, &profile,
                NULL);
    array_sort(&profile.rows, compare_rows);
    describe_columns(request->split, shape);
    sink->begin(sink, shape);
    array_each(row, &profile.rows)
        if (!hand_over(&profile, row, sink))
            break;
    sink->end(sink, profile.rows.count);
    array_free(&profile.rows);
    map_free(&profile.row_by_key);
}
