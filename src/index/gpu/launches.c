/* Finds a rank's kernels and the calls that launch them, and links the two. Declared in links.h. */
#include "index/mpi/links.h"

#include "index/gpu/launch_pairing.h"
#include "index/gpu/streams.h"

/* The compiler's stub for a kernel has that kernel's name. */
static bool is_launch(const struct region *region) {
    return region->offload == OFFLOAD_LAUNCH || region_names_kernel(region);
}

/* The regions that may be launches when a thread calls them. */
static region_mask launch_regions(const struct definitions *definitions) {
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
    const struct index *index;
    launch_ends *kernels;
};

static bool follow_stream(void *context, const struct decoded_leaf *decoded, size_t index) {
    const struct stream_scan *scan = context;
    const struct step *step = &decoded->steps[index];
    if (step->entered > 0 && stream_path_is_kernel(scan->index, step->path)) {
        struct launch_end kernel = {.span = {step->time, step->time},
                                    .clues = {decoded->lane, NO_CALL_SITE},
                                    .lane = decoded->lane,
                                    .kernel = paths_get(scan->index->paths, step->path)->region};
        if (index < decoded->batch.count)
            kernel.correlation = read_correlation(&decoded->batch, &decoded->batch.events[index]);
        array_push(scan->kernels, kernel);
    } else if (index < decoded->batch.count && step->path != PATH_ROOT &&
               scan->kernels->count > 0 && array_last(scan->kernels)->lane == decoded->lane) {
        /* A kernel's parameters come right after its begin. */
        struct launch_clues *clues = &array_last(scan->kernels)->clues;
        if (clues->call_site == NO_CALL_SITE)
            read_launch_clues(&decoded->batch, &decoded->batch.events[index], clues);
        clues->stream = decoded->lane;
    }
    return false;
}

/* The launches of one thread follow each other. */
static void write_links(const launch_ends *launches, const launch_ends *kernels, uint32_t rank,
                        uint32_t first_lane, struct message_list *lists) {
    for (size_t next = 0; next < launches->count;) {
        uint32_t lane = launches->items[next].lane;
        struct message_writer writer = {.list = &lists[lane - first_lane]};
        writer.list->lane = lane;
        for (; next < launches->count && launches->items[next].lane == lane; next++) {
            const struct launch_end *launch = &launches->items[next];
            if (launch->partner >= kernels->count)
                continue;
            const struct launch_end *kernel = &kernels->items[launch->partner];
            struct message link = {.sent = launch->span.begin,
                                   .received = kernel->span.begin,
                                   .sender = lane,
                                   .receiver = kernel->lane,
                                   .communicator = kernel->kernel,
                                   .tag = LINK_LAUNCH,
                                   .matched = true};
            message_writer_add(&writer, &link, rank);
        }
        message_writer_finish(&writer);
    }
}

void launches_link(struct query *query, uint32_t rank, void *lists) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    region_mask regions = launch_regions(definitions);
    launch_ends launches = {0};
    launch_ends kernels = {0};
    struct search for_kernels = {NULL, follow_stream,
                                 &(struct stream_scan){query->index, &kernels}};
    for (uint32_t lane = process->first_lane; lane < process->first_lane + process->lane_count;
         lane++) {
        if (definitions->lanes.items[lane].kind == LANE_THREAD)
            find_launches(query, lane, regions, &launches);
        else if (definitions->lanes.items[lane].kind == LANE_GPU && launches.count > 0)
            query_search(query, lane, 0, FORWARD, &for_kernels);
    }
    if (launches.count > 0 && !cancelled(query->cancel)) {
        launches_pair(&launches, &kernels);
        write_links(&launches, &kernels, rank, process->first_lane, lists);
    }
    array_free(&launches);
    array_free(&kernels);
}
