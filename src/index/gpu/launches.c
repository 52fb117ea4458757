#include "index/gpu/launches.h"

#include "index/gpu/launch_correlation.h"
#include "index/gpu/streams.h"
#include "index/mpi/links.h"
#include "index/query/open_calls.h"

/* The compiler's stub for a kernel has that kernel's name. */
static bool is_launch(const struct region *region) {
    return region->offload == OFFLOAD_LAUNCH || region_names_kernel(region);
}

region_mask launch_regions(const struct definitions *definitions) {
    region_mask mask = 0;
    for (uint32_t region = 0; region < definitions->regions.count; region++)
        if (is_launch(&definitions->regions.items[region]) ||
            definitions->regions.items[region].offload == OFFLOAD_BATCH)
            mask |= region_bit(region);
    return mask;
}

struct open_launch {
    struct launch_end launch;
    uint32_t depth;
    bool has_inner; /* Layers call each other: only the innermost counts. */
};

struct thread_scan {
    const struct index *index;
    region_mask regions;
    launch_ends *launches;
    ARRAY(struct open_launch) open;
};

static bool may_hold_launch(void *context, const struct tree_node *node) {
    return node->summary->regions & ((const struct thread_scan *)context)->regions;
}

static void begin_launch(struct thread_scan *scan, const struct decoded_leaf *decoded,
                         size_t index) {
    const struct step *step = &decoded->steps[index];
    const struct path *path = paths_get(scan->index->paths, step->path);
    const struct region *region = &scan->index->definitions->regions.items[path->region];
    if (!is_launch(region) && region->offload != OFFLOAD_BATCH)
        return;
    uint64_t correlation = read_correlation(&decoded->batch, &decoded->batch.events[index]);
    if (!is_launch(region) && !correlation)
        return;
    struct launch_end launch = {
        .clues = {NONE, NO_CALL_SITE}, .lane = decoded->lane, .kernel = NONE};
    if (scan->open.count > 0) {
        array_last(&scan->open)->has_inner = true;
        launch = array_last(&scan->open)->launch;
    }
    launch.span.begin = step->time;
    launch.correlation = correlation;
    if (region_names_kernel(region))
        launch.kernel = path->region;
    array_push(&scan->open, (struct open_launch){launch, path->depth, false});
}

static bool follow_thread(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct thread_scan *scan = context;
    const struct step *step = &decoded->steps[index];
    const struct event *event = index < decoded->batch.count ? &decoded->batch.events[index] : NULL;
    if (event && event->kind == EVENT_ENTER && step->entered > 0)
        begin_launch(scan, decoded, index);
    if (event && scan->open.count > 0) {
        struct open_launch *open = array_last(&scan->open);
        if (step->kept + step->entered <= (int)open->depth)
            read_launch_clues(&decoded->batch, event, &open->launch.clues);
    }
    while (scan->open.count > 0 && array_last(&scan->open)->depth > step->kept &&
           !(event && event->kind == EVENT_ENTER)) {
        struct open_launch ended = scan->open.items[--scan->open.count];
        ended.launch.span.end = step->time;
        if (!ended.has_inner)
            array_push(scan->launches, ended.launch);
    }
    return false;
}

static void find_launches(struct query *query, uint32_t lane, region_mask regions,
                          launch_ends *launches) {
    struct thread_scan scan = {.index = query->index, .regions = regions, .launches = launches};
    query_search(query, lane, 0, FORWARD, &(struct search){may_hold_launch, follow_thread, &scan});
    array_free(&scan.open);
}

struct stream_scan {
    const struct query *query;
    launch_ends *kernels;
    struct open_calls open;
    ticks latest_end; /* Of the kernels that have ended. */
    bool overlaps;
};

static void end_call(void *context, const struct open_call *call, ticks end) {
    struct stream_scan *scan = context;
    if (end == call->begin || !stream_path_is_kernel(scan->query->index, call->path))
        return;
    scan->overlaps |= call->begin < scan->latest_end;
    scan->latest_end = end;
}

static bool follow_stream(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct stream_scan *scan = context;
    const struct index *whole = scan->query->index;
    const struct step *step = &decoded->steps[index];
    open_calls_follow(&scan->open, &scan->query->tracker, decoded, index, end_call, scan);
    if (step->entered > 0 && stream_path_is_kernel(whole, step->path)) {
        struct launch_end kernel = {.span = {step->time, step->time},
                                    .clues = {decoded->lane, NO_CALL_SITE},
                                    .lane = decoded->lane,
                                    .kernel = paths_get(whole->paths, step->path)->region};
        if (index < decoded->batch.count)
            kernel.correlation = read_correlation(&decoded->batch, &decoded->batch.events[index]);
        array_push(scan->kernels, kernel);
    } else if (index < decoded->batch.count && scan->open.stack.count > 0 &&
               scan->kernels->count > 0 && array_last(scan->kernels)->lane == decoded->lane) {
        /* A kernel's parameters come right after its begin. */
        struct launch_clues *clues = &array_last(scan->kernels)->clues;
        if (clues->call_site == NO_CALL_SITE)
            read_launch_clues(&decoded->batch, &decoded->batch.events[index], clues);
        clues->stream = decoded->lane;
    }
    return false;
}

static void find_kernels(struct query *query, uint32_t lane, launch_ends *kernels) {
    struct stream_scan scan = {.query = query, .kernels = kernels};
    query_search(query, lane, 0, FORWARD, &(struct search){NULL, follow_stream, &scan});
    query->index->lanes[lane].overlaps = scan.overlaps;
    array_free(&scan.open.stack);
}

static void write_links(struct index *index, const launch_ends *launches,
                        const launch_ends *kernels) {
    struct message_writer writer = {0};
    array_each(launch, launches) {
        if (launch->partner >= kernels->count)
            continue;
        if (writer.list && writer.list->lane != launch->lane) {
            message_writer_finish(&writer);
            writer = (struct message_writer){0};
        }
        if (!writer.list)
            writer.list = index_links_to_fill(index, launch->lane, LINKS_LAUNCH);
        const struct launch_end *kernel = &kernels->items[launch->partner];
        struct message link = {.sent = launch->span.begin,
                               .received = kernel->span.begin,
                               .sender = launch->lane,
                               .receiver = kernel->lane,
                               .communicator = kernel->kernel,
                               .tag = LINK_LAUNCH,
                               .matched = true};
        message_writer_add(&writer, &link, rank_of(index->definitions, kernel->lane));
    }
    if (writer.list)
        message_writer_finish(&writer);
}

void launches_link(struct query *query, const struct rank *rank, region_mask regions) {
    launch_ends launches = {0};
    launch_ends kernels = {0};
    for (uint32_t lane = rank->first_lane; lane < rank->first_lane + rank->lane_count; lane++) {
        enum lane_kind kind = query->index->definitions->lanes.items[lane].kind;
        if (kind == LANE_THREAD)
            find_launches(query, lane, regions, &launches);
        else if (kind == LANE_GPU)
            find_kernels(query, lane, &kernels);
    }
    if (launches.count > 0 && !cancelled(query->cancel)) {
        if (!launches_correlate(&launches, &kernels))
            launches_pair(&launches, &kernels);
        write_links(query->index, &launches, &kernels);
    }
    array_free(&launches);
    array_free(&kernels);
}
