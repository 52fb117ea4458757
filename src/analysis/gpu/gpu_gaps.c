/* The times at which a stream or device is idle, with what its host thread does meanwhile. */
#include "analysis/gpu/gpu_idleness.h"
#include "analysis/gpu/gpu_units.h"
#include "base/buffer.h"
#include "base/keyed.h"
#include "index/gpu/launch_queries.h"
#include "index/query/activity.h"
#include "index/query/totals.h"
#include "report/lanes.h"

#include <string.h>

enum { REGIONS_NAMED = 3 };

struct gap {
    struct gpu_unit unit;
    struct range span;
};

struct gap_search {
    const struct report_request *request;
    struct row_writer *out;
    struct query *query; /* For the host threads. */
    uint64_t count;
    size_t places; /* If not 0, only this many of the longest are wanted, */
    ticks to_beat; /* and that many are known to be this long. */
    ARRAY(struct gap) longest;

    struct gpu_unit unit; /* The one at hand. */
    uint32_t under_way;
    ticks idle_since;
};

struct host_search {
    struct gpu_unit unit;
    uint32_t thread;
};

static void note_launcher(void *context, const struct message *launch) {
    struct host_search *search = context;
    if (search->thread == NONE && gpu_unit_holds(search->unit, launch->receiver))
        search->thread = launch->sender;
}

/* The thread that launched the kernel which ends the gap, else the rank's first, else NONE. */
static uint32_t host_of(struct query *query, const struct gap *gap) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *rank = process_of(definitions, gap->unit.first_lane);
    struct host_search search = {gap->unit, NONE};
    launches_in_window(query, rank, (struct range){gap->span.end, gap->span.end + 1}, note_launcher,
                       &search);
    if (search.thread == NONE && definitions->lanes.items[rank->first_lane].kind == LANE_THREAD)
        return rank->first_lane;
    return search.thread;
}

struct host_region {
    const char *name;
    ticks time;
};

typedef KEYED(struct host_region) host_regions;

static int compare_most_first(const void *left, const void *right) {
    const struct host_region *a = left;
    const struct host_region *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : strcmp(a->name, b->name);
}

/* By exclusive time, the most first. */
static host_regions regions_during(struct query *query, uint32_t thread, struct range span) {
    host_regions regions = {0};
    path_totals_clear(&query->totals);
    if (thread != NONE)
        totals_in_window(query, thread, span, &query->totals);
    array_each(total, &query->totals.totals) {
        if (total->path == PATH_ROOT || total->time == 0)
            continue;
        uint32_t region = paths_get(query->index->paths, total->path)->region;
        const char *name = query->index->definitions->regions.items[region].name;
        keyed_at(&regions, region, (struct host_region){name, 0})->time += total->time;
    }
    array_sort(&regions, compare_most_first);
    return regions;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    gpu_unit_describe(request, schema);
    schema_add(schema, "start_s", CELL_INSTANT);
    schema_add(schema, "duration_s", CELL_LENGTH);
    schema_add(schema, "host_lane", CELL_ID)->for_scripts = true;
    schema_add_region(schema, "host_region", request)->for_scripts = true;
    schema_add(schema, "host_region_s", CELL_LENGTH)->for_scripts = true;
    schema_add_mentions(schema, "host", CELL_TEXT, request);
    schema->measure = "duration_s";
    schema->if_empty = "No idle GPU streams in this selection.";
}

static void hand_over(struct gap_search *search, const struct gap *gap) {
    struct row_writer *out = search->out;
    if (!row_offer(out))
        return;
    uint32_t thread = host_of(search->query, gap);
    host_regions regions = regions_during(search->query, thread, gap->span);
    bool is_unknown = regions.count == 0;
    buffer shares = {0};
    for (size_t i = 0; i < SMALLER(regions.count, REGIONS_NAMED); i++) {
        double percent = 100 * (double)regions.items[i].time / (double)range_length(gap->span);
        if (i == 0 || percent >= 1)
            buffer_format(&shares, "%s%.0f%% %s", i ? ", " : "", percent, regions.items[i].name);
    }
    gpu_unit_start_row(out, gap->unit, (struct target){.kind = TARGET_SPAN, .span = gap->span});
    row_instant(out, gap->span.begin);
    row_number(out, range_length(gap->span));
    row_lane_id(out, thread);
    row_text(out, is_unknown ? NULL : regions.items[0].name);
    row_number(out, is_unknown ? 0 : regions.items[0].time)->absent = is_unknown;
    row_text(out, buffer_text(&shares))->absent = is_unknown;
    row_end(out);
    array_free(&shares);
    keyed_free(&regions);
}

static int compare_longest_first(const void *left, const void *right) {
    const struct gap *a = left;
    const struct gap *b = right;
    if (range_length(a->span) != range_length(b->span))
        return COMPARE(range_length(b->span), range_length(a->span));
    if (a->unit.first_lane != b->unit.first_lane)
        return COMPARE(a->unit.first_lane, b->unit.first_lane);
    return COMPARE(a->span.begin, b->span.begin);
}

static void keep_longest(struct gap_search *search) {
    array_sort(&search->longest, compare_longest_first);
    if (search->longest.count > search->places) {
        search->longest.count = search->places;
        search->to_beat = range_length(array_last(&search->longest)->span);
    }
}

static void end_gap(struct gap_search *search, ticks time) {
    struct gap gap = {search->unit, {search->idle_since, time}};
    if (time <= search->idle_since)
        return;
    search->count++;
    if (search->places == 0) {
        hand_over(search, &gap);
    } else if (range_length(gap.span) > search->to_beat) {
        array_push(&search->longest, gap);
        if (search->longest.count / 2 > search->places)
            keep_longest(search);
    }
}

static void follow_change(void *context, const struct activity_change *change) {
    struct gap_search *search = context;
    if (change->begins && search->under_way++ == 0)
        end_gap(search, change->time);
    else if (!change->begins && --search->under_way == 0)
        search->idle_since = change->time;
}

static void search_unit(struct gap_search *search, struct gpu_unit unit) {
    struct index *index = search->request->trace->index;
    struct range window = request_window_in_trace(search->request);
    window.end = SMALLER(window.end, lanes_known_until(index, unit.first_lane, unit.lane_count));
    search->unit = unit;
    search->idle_since = window.begin;
    struct activity_sweep sweep = {.first_stream = unit.first_lane,
                                   .stream_count = unit.lane_count,
                                   .window = window,
                                   .handle = follow_change,
                                   .context = search};
    activity_follow(index, &sweep, search->request->cancel);
    end_gap(search, window.end);
}

static void search_units(struct gap_search *search) {
    gpu_units units = request_gpu_units(search->request);
    array_each(unit, &units)
        search_unit(search, *unit);
    keep_longest(search);
    array_free(&units);
}

struct target gpu_longest_gap(const struct report_request *request) {
    struct report_request by_device = *request;
    by_device.group_by = GROUP_BY_DEVICE;
    struct gap_search search = {.request = &by_device, .places = 1};
    search_units(&search);
    struct target longest = {.kind = TARGET_NONE};
    array_each(gap, &search.longest)
        longest = (struct target){.kind = TARGET_SPAN,
                                  .first_lane = gap->unit.first_lane,
                                  .lane_count = gap->unit.lane_count,
                                  .span = gap->span};
    array_free(&search.longest);
    return longest;
}

static bool wants_longest(const struct report_request *request) {
    struct order order = report_order(&gpu_gaps_report, request);
    struct table_schema schema = report_schema(&gpu_gaps_report, request);
    return order.column != NONE && order.descending &&
           strcmp(schema.columns[order.column].name, "duration_s") == 0;
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct gap_search search = {.request = request,
                                .out = out,
                                .query = query_open(request->trace->index, request->cancel),
                                .places = wants_longest(request) ? request->top : 0};
    search_units(&search);
    array_each(gap, &search.longest)
        hand_over(&search, gap);
    array_free(&search.longest);
    query_close(search.query);
    out->count = search.count;
}

const struct report gpu_gaps_report = {
    .name = "gpu-gaps",
    .summary = "Idle GPUs, and what the host did",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_DEVICE),
    .top_order = "duration_s",
};
