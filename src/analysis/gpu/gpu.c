/* How busy each stream or device is, and what overlaps its kernels. */
#include "analysis/gpu/gpu_idleness.h"
#include "analysis/gpu/gpu_units.h"
#include "index/gpu/launch_queries.h"
#include "index/gpu/streams.h"
#include "index/mpi/links.h"
#include "index/query/activity.h"
#include "index/query/open_calls.h"
#include "otf2/events/offload.h"
#include "report/lanes.h"
#include "report/table_text.h"

/* For how long something has been under way, up to the sweep's latest change. */
struct stopwatches {
    ticks now;
    ticks any_kernel; /* On the device. */
    ticks mpi;
};

struct usage {
    uint64_t kernels;
    uint64_t copies;
    uint128 copy_bytes;
    uint64_t launches;
    uint128 latency;
    ticks kernel_time;
    ticks copy_time;
    ticks busy_time;
    ticks copy_during_kernel;
    ticks kernel_during_mpi;

    uint32_t under_way[ACTIVITIES];
    struct stopwatches counted; /* The times above go up to here. */
};

struct gpu_figures {
    const struct report_request *request;
    struct usage *usages; /* By lane: a unit has that of its first. */
};

struct device_scan {
    const struct gpu_figures *figures;
    struct gpu_unit device;
    struct query *side_query;
    uint32_t lane;
    uint32_t under_way[ACTIVITIES];
    struct stopwatches watches;
};

static struct usage *usage_of(const struct device_scan *at, uint32_t lane) {
    bool by_device = at->figures->request->group_by == GROUP_BY_DEVICE;
    return &at->figures->usages[by_device ? at->device.first_lane : lane];
}

static void catch_up(struct usage *usage, const struct stopwatches *watches) {
    ticks passed = watches->now - usage->counted.now;
    if (usage->under_way[ACTIVITY_KERNEL] > 0) {
        usage->kernel_time += passed;
        usage->kernel_during_mpi += watches->mpi - usage->counted.mpi;
    }
    if (usage->under_way[ACTIVITY_COPY] > 0) {
        usage->copy_time += passed;
        usage->copy_during_kernel += watches->any_kernel - usage->counted.any_kernel;
    }
    if (usage->under_way[ACTIVITY_KERNEL] > 0 || usage->under_way[ACTIVITY_COPY] > 0)
        usage->busy_time += passed;
    usage->counted = *watches;
}

static void follow_change(void *context, const struct activity_change *change) {
    struct device_scan *at = context;
    ticks passed = change->time - at->watches.now;
    at->watches.now = change->time;
    at->watches.any_kernel += at->under_way[ACTIVITY_KERNEL] > 0 ? passed : 0;
    at->watches.mpi += at->under_way[ACTIVITY_MPI] > 0 ? passed : 0;
    uint32_t step = change->begins ? 1 : (uint32_t)-1;
    at->under_way[change->activity] += step;
    if (change->activity == ACTIVITY_MPI)
        return;
    struct usage *usage = usage_of(at, change->lane);
    catch_up(usage, &at->watches);
    usage->under_way[change->activity] += step;
}

static uint64_t bytes_of_copy(const struct device_scan *at, position begin) {
    const struct decoded_leaf *decoded =
        query_decode(at->side_query, at->lane, begin / POSITIONS_PER_LEAF);
    size_t step = begin % POSITIONS_PER_LEAF;
    struct device_copy copy = {0};
    bool is_sound = step < decoded->batch.count &&
                    read_device_copy(&decoded->batch, &decoded->batch.events[step], &copy);
    return is_sound ? copy.bytes : 0;
}

static void count_call(void *context, const struct open_call *call, ticks end) {
    (void)end;
    const struct device_scan *at = context;
    const struct index *index = at->side_query->index;
    struct usage *usage = usage_of(at, at->lane);
    if (region_is_copy(paths_get(index->paths, call->path)->region)) {
        usage->copies++;
        usage->copy_bytes += bytes_of_copy(at, call->step);
    } else {
        usage->kernels += stream_path_is_kernel(index, call->path);
    }
}

static void count_copies_of_thread(const struct device_scan *at, uint32_t thread) {
    const struct report_request *request = at->figures->request;
    struct range window = request->selection->window;
    struct message_reader reader = {.list = index_links(request->trace->index, thread, LINKS_COPY)};
    for (struct message copy; message_read(&reader, &copy) && copy.sent < window.end;) {
        bool overlaps = copy.sent >= window.begin || copy.received > window.begin;
        if (overlaps && gpu_unit_holds(at->device, copy.receiver)) {
            usage_of(at, copy.receiver)->copies++;
            usage_of(at, copy.receiver)->copy_bytes += copy.bytes;
        }
    }
}

static void count_launch(void *context, const struct message *launch) {
    const struct device_scan *at = context;
    if (gpu_unit_holds(at->device, launch->receiver)) {
        usage_of(at, launch->receiver)->launches++;
        usage_of(at, launch->receiver)->latency += launch->received - launch->sent;
    }
}

static uint32_t count_threads(const struct definitions *definitions, const struct rank *rank) {
    uint32_t count = 0;
    while (count < rank->lane_count &&
           definitions->lanes.items[rank->first_lane + count].kind == LANE_THREAD)
        count++;
    return count;
}

static void scan_device(void *context, size_t job, struct query *query) {
    const struct gpu_figures *figures = context;
    const struct definitions *definitions = query->index->definitions;
    const struct device *device = &definitions->devices.items[job];
    const struct rank *rank = &definitions->ranks.items[device->rank];
    struct range window = figures->request->selection->window;
    if (!request_holds_lane(figures->request, device->first_lane))
        return;
    struct device_scan at = {.figures = figures,
                             .device = {device->first_lane, device->lane_count},
                             .side_query = query_open(query->index, query->cancel)};
    for (at.lane = device->first_lane; gpu_unit_holds(at.device, at.lane); at.lane++)
        calls_in_window(query, at.lane, window,
                        &(struct call_scan){.handle = count_call, .context = &at});
    query_close(at.side_query);
    for (uint32_t i = count_threads(definitions, rank); i-- > 0;)
        count_copies_of_thread(&at, rank->first_lane + i);
    launches_in_window(query, rank, window, count_launch, &at);
    struct activity_sweep sweep = {.first_stream = device->first_lane,
                                   .stream_count = device->lane_count,
                                   .with_mpi = true,
                                   .window = request_window_in_trace(figures->request),
                                   .handle = follow_change,
                                   .context = &at};
    activity_follow(query->index, &sweep, query->cancel);
}

/* The caller frees the usages. */
static struct gpu_figures measure_units(const struct report_request *request) {
    const struct trace *trace = request->trace;
    struct gpu_figures figures = {
        request, memory_new(trace->definitions->lanes.count, sizeof *figures.usages)};
    queries_run(trace->index, trace->threads, trace->definitions->devices.count, scan_device,
                &figures, request->cancel);
    return figures;
}

/* Returns false where events are lost, since the unit may have been busy then. */
static bool idle_time(const struct gpu_figures *figures, struct gpu_unit unit, ticks *idle) {
    struct range window = request_window_in_trace(figures->request);
    *idle = range_length(window) - figures->usages[unit.first_lane].busy_time;
    return lanes_known_until(figures->request->trace->index, unit.first_lane, unit.lane_count) >=
           window.end;
}

struct gpu_idleness gpu_idleness_of(const struct report_request *request) {
    struct report_request by_device = *request;
    by_device.group_by = GROUP_BY_DEVICE;
    struct gpu_figures figures = measure_units(&by_device);
    gpu_units devices = request_gpu_units(&by_device);
    struct gpu_idleness idleness = {0};
    array_each(device, &devices) {
        ticks idle;
        if (idle_time(&figures, *device, &idle)) {
            idleness.devices++;
            idleness.time += idle;
        }
    }
    array_free(&devices);
    free(figures.usages);
    return idleness;
}

/* The chart draws the three parts as one bar, so that an idle device looks idle. */
static void add_part(struct table_schema *schema, const char *name, unsigned group) {
    schema_add_group(schema, name, CELL_LENGTH, group);
    schema->columns[schema->column_count - 1].optional = false;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    gpu_unit_describe(request, schema);
    schema_add(schema, "kernels", CELL_COUNT);
    add_part(schema, "kernel_s", GROUP_KERNEL);
    schema_add(schema, "copies", CELL_COUNT);
    schema_add(schema, "copy_bytes", CELL_BYTES);
    add_part(schema, "copy_s", GROUP_COPY);
    add_part(schema, "idle_s", NO_GROUP);
    schema_add(schema, "copy_overlap_s", CELL_LENGTH);
    schema_add(schema, "mpi_overlap_s", CELL_LENGTH)->optional = true;
    schema_add(schema, "launches", CELL_COUNT)->for_scripts = true;
    schema_add(schema, "latency_s", CELL_SECONDS)->spare = true;
    schema->if_empty = "No GPU streams in this selection.";
}

static void hand_over(const struct gpu_figures *figures, struct gpu_unit unit,
                      struct row_writer *out) {
    const struct report_request *request = figures->request;
    const struct definitions *definitions = request->trace->definitions;
    const struct index *index = request->trace->index;
    const struct rank *rank = process_of(definitions, unit.first_lane);
    const struct usage *usage = &figures->usages[unit.first_lane];
    struct range window = request_window_in_trace(request);
    ticks idle;
    bool knows_idle = idle_time(figures, unit, &idle);
    gpu_unit_start_row(out, unit, (struct target){.kind = TARGET_LANES});
    row_number(out, usage->kernels);
    row_number(out, usage->kernel_time);
    row_number(out, usage->copies);
    row_number(out, usage->copy_bytes);
    row_number(out, usage->copy_time);
    row_number(out, idle)->absent = !knows_idle;
    row_number(out, usage->copy_during_kernel);
    row_number(out, usage->kernel_during_mpi)->absent =
        lanes_known_until(index, rank->first_lane, count_threads(definitions, rank)) < window.end;
    row_number(out, usage->launches);
    row_mean_seconds(out, usage->latency, usage->launches);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    gpu_units units = request_gpu_units(request);
    if (units.count == 0)
        return;
    struct gpu_figures figures = measure_units(request);
    array_each(unit, &units)
        if (row_offer(out))
            hand_over(&figures, *unit, out);
    free(figures.usages);
    array_free(&units);
}

static void print_text(const struct table *table, FILE *out) {
    table_print(table, out);
    if (table->rows.count > 0)
        fputs("\n`tview report kernels` lists the kernels, and `tview report gpu-gaps` the longest "
              "idle gaps.\n",
              out);
}

const struct report gpu_report = {
    .name = "gpu",
    .summary = "Kernel, copy and idle time per stream",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_DEVICE),
    .print_text = print_text,
};
