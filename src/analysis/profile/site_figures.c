#include "analysis/profile/site_figures.h"

#include "base/keyed.h"
#include "index/query/sites.h"
#include "otf2/events/fields.h"
#include "otf2/write/brackets.h"

struct open_frame {
    uint32_t row; /* NONE without a site. */
    ticks since;
    bool is_older; /* It began before the window. */
};

struct lane_scan {
    struct query *query;
    uint32_t lane;
    struct range window;
    ticks time;
    KEYED(struct site_figures) rows;

    /* By site. A row's mark counts its open calls. */
    ARRAY(struct open_frame) frames;
    struct map row_by_path; /* Of its latest call, for a task that is resumed. */

    /* By line. A row's mark is the last piece of time that it got. */
    uint32_t context; /* The sample that holds, or NONE. */
    uint32_t path;
    uint64_t pieces;
};

static uint32_t row_of(struct lane_scan *scan, uint32_t region, struct call_site site) {
    const struct site_figures *row =
        keyed_at(&scan->rows, map_pair(region, site.id),
                 (struct site_figures){.region = region, .site = site});
    return (uint32_t)(row - scan->rows.items);
}

/* Returns the time that has passed within the window. */
static ticks advance(struct lane_scan *scan, ticks time) {
    ticks before = scan->time;
    scan->time = CLAMP(time, before, scan->window.end);
    return scan->time - before;
}

static void open_frame(struct lane_scan *scan, uint32_t row, bool is_older) {
    array_push(&scan->frames, (struct open_frame){row, scan->time, is_older});
    if (row != NONE)
        scan->rows.items[row].mark++;
}

static void close_frames(struct lane_scan *scan, ticks time, uint32_t kept) {
    ticks length = advance(scan, time);
    if (scan->frames.count > 0 && array_last(&scan->frames)->row != NONE)
        scan->rows.items[array_last(&scan->frames)->row].exclusive += length;
    while (scan->frames.count > kept) {
        const struct open_frame *frame = &scan->frames.items[--scan->frames.count];
        if (frame->row == NONE)
            continue;
        struct site_figures *row = &scan->rows.items[frame->row];
        row->calls += frame->is_older && scan->time > frame->since;
        row->inclusive += --row->mark == 0 ? scan->time - frame->since : 0;
    }
}

static uint32_t row_of_call(struct lane_scan *scan, uint32_t path, struct call_site site) {
    uint32_t region = paths_get(scan->query->index->paths, path)->region;
    uint32_t row = site.id ? row_of(scan, region, site) : NONE;
    map_put(&scan->row_by_path, path, row);
    return row;
}

static bool follow_calls(void *context, const struct decoded_leaf *decoded, size_t number) {
    struct lane_scan *scan = context;
    const struct step *step = &decoded->steps[number];
    bool is_last = step->time >= scan->window.end || number >= decoded->batch.count;
    close_frames(scan, step->time, is_last ? 0 : step->kept);
    const struct paths *paths = scan->query->index->paths;
    const struct event *event = &decoded->batch.events[number];
    for (uint32_t depth = step->kept + 1U; !is_last && depth <= step->kept + step->entered;
         depth++) {
        uint32_t path = paths_ancestor(paths, step->path, depth);
        uint32_t row = NONE;
        if (event_switches_task(event->kind))
            row = map_index(&scan->row_by_path, path);
        else if (event_names_region(&decoded->batch, event, paths_get(paths, path)->region))
            row = row_of_call(scan, path, read_call_site(&decoded->batch, event));
        if (row != NONE && !event_switches_task(event->kind))
            scan->rows.items[row].calls++;
        open_frame(scan, row, false);
    }
    return is_last;
}

static void scan_sites(struct lane_scan *scan, position before) {
    struct query *query = scan->query;
    uint32_t path = before == NO_POSITION ? PATH_ROOT : query_path_after(query, scan->lane, before);
    for (uint32_t depth = 1; depth <= paths_get(query->index->paths, path)->depth; depth++) {
        struct call call;
        bool is_found = call_after_step(query, scan->lane, before, depth, &call);
        open_frame(scan, is_found ? row_of_call(scan, call.path, site_of_call(query, &call)) : NONE,
                   true);
    }
    query_search(query, scan->lane, before + 1, FORWARD,
                 &(struct search){.accept = follow_calls, .context = scan});
}

/* A frame that a filter hides is not in the path, and its time goes to its caller's line. */
static void add_to_lines(struct lane_scan *scan, ticks length) {
    const struct index *index = scan->query->index;
    const struct context *contexts = index->definitions->contexts.items;
    scan->pieces++;
    for (uint32_t at = scan->context, path = scan->path; at != NONE && path != PATH_ROOT;
         at = contexts[at].parent) {
        if (contexts[at].region != paths_get(index->paths, path)->region)
            continue;
        uint32_t number = row_of(scan, contexts[at].region, line_of_context(index->archive, at));
        struct site_figures *row = &scan->rows.items[number];
        row->exclusive += path == scan->path ? length : 0;
        row->inclusive += row->mark != scan->pieces ? length : 0;
        row->mark = scan->pieces;
        path = paths_get(index->paths, path)->parent;
    }
}

static bool follow_samples(void *context, const struct decoded_leaf *decoded, size_t number) {
    struct lane_scan *scan = context;
    const struct event *event = &decoded->batch.events[number];
    bool is_last =
        decoded->steps[number].time >= scan->window.end || number >= decoded->batch.count;
    if (!is_last && !event_moves_stack(event->kind))
        return false;
    ticks length = advance(scan, decoded->steps[number].time);
    if (length > 0)
        add_to_lines(scan, length);
    if (is_last)
        return true;
    const struct held_stack *held = stack_held_after(
        &index_unfiltered(scan->query->index)->lanes[scan->lane].held, &decoded->batch, event);
    struct context_event record = {.context = held && held->is_sample ? held->context : NONE};
    if (!held && event_is_sample(&decoded->batch, event))
        read_context(&decoded->batch, event, &record);
    scan->context = record.context;
    scan->path = decoded->steps[number].path;
    return false;
}

static bool moves_stack(void *context, const struct decoded_leaf *decoded, size_t number) {
    (void)context;
    return number < decoded->batch.count && event_moves_stack(decoded->batch.events[number].kind);
}

static void scan_lines(struct lane_scan *scan, position before) {
    if (before != NO_POSITION)
        before = query_search(scan->query, scan->lane, before, BACKWARD,
                              &(struct search){.accept = moves_stack});
    query_search(scan->query, scan->lane, before == NO_POSITION ? 0 : before, FORWARD,
                 &(struct search){.accept = follow_samples, .context = scan});
}

struct gathering {
    site_figures_handler *handle;
    void *context;
    pthread_mutex_t lock;
};

static void gather_lane(const struct report_request *request, uint32_t lane, struct query *query,
                        void *context) {
    struct gathering *gathering = context;
    struct range window = request->selection->window;
    if (query->index->definitions->lanes.items[lane].kind != LANE_THREAD)
        return;
    struct lane_scan scan = {query, lane, window, window.begin, .context = NONE};
    position before = query_step_before(query, lane, window.begin);
    if (request->group_by == GROUP_BY_LINE)
        scan_lines(&scan, before);
    else
        scan_sites(&scan, before);
    pthread_mutex_lock(&gathering->lock);
    array_each(row, &scan.rows)
        gathering->handle(gathering->context, lane, row);
    pthread_mutex_unlock(&gathering->lock);
    keyed_free(&scan.rows);
    array_free(&scan.frames);
    map_free(&scan.row_by_path);
}

void for_each_site_figures(const struct report_request *request, site_figures_handler *handle,
                           void *context) {
    const struct trace *trace = request->trace;
    if (request->group_by == GROUP_BY_LINE ? trace->definitions->contexts.count > 0
                                           : has_call_sites(trace->archive))
        request_each_lane(request, trace->index, gather_lane,
                          &(struct gathering){handle, context, PTHREAD_MUTEX_INITIALIZER});
}
