/* Findings on idle threads and GPUs, and on tasks that are too small to pay off. */
#include "analysis/findings/context.h"
#include "analysis/gpu/gpu_idleness.h"
#include "analysis/threads/task_figures.h"
#include "analysis/waits/diagnosis.h"
#include "index/query/totals.h"
#include "index/tasks/tasks.h"
#include "report/lanes.h"

enum { FEWEST_FOR_A_FLOOD = 1000 };
static const double tiny_task_seconds = 10e-6;
/* Most programs have a serial start, and no GPU is always fed. */
static const double most_idle_for_threads = 0.15;
static const double most_idle_for_gpus = 0.3;

struct idleness {
    double idle;
    double available;
    struct range longest;
    uint32_t host; /* The thread that runs meanwhile. */
};

static void add_worker(const struct findings_context *context, uint32_t lane,
                       struct idleness *idleness) {
    const struct index *index = context->trace->index;
    uint32_t first = main_lane_of(context->definitions, lane);
    const struct tree *first_tree = index_tree(index, first);
    const struct tree *tree = index_tree(index_unfiltered(context->trace->index), lane);
    if (lane == first || first_tree->events == 0 || index->lanes[lane].damaged ||
        !(tree_kinds(tree) & kind_bit(EVENT_TEAM)))
        return;
    struct range window = range_within(tree_range(first_tree), context->window);
    idleness->available += (double)range_length(window);
    array_each(idle_span, &diagnosis_of(context->trace)->log->lanes[lane].idle_spans) {
        struct range span = range_within(idle_span->span, window);
        if (idle_span->partner != first)
            continue;
        idleness->idle += (double)range_length(span);
        if (range_length(span) > range_length(idleness->longest)) {
            idleness->longest = span;
            idleness->host = first;
        }
    }
}

/* Places a finding at the longest idle stretch, and says what the host does then. */
static void blame_host(const struct findings_context *context, const struct idleness *idleness,
                       const char *view, struct finding *finding) {
    struct query *query = query_open(context->trace->index, context->request->cancel);
    path_totals_clear(&query->totals);
    totals_in_window(query, idleness->host, idleness->longest, &query->totals);
    struct total most = {.path = PATH_ROOT};
    array_each(total, &query->totals.totals)
        most = total->time > most.time ? *total : most;
    query_close(query);
    place_at(finding, view, idleness->host, idleness->longest);
    finding->scene.span = (struct range){0};
    finding->path = most.path;
    buffer_format(&finding->explanation,
                  "In the longest stretch, of %s, rank %u spends %.0f%% in %s.",
                  ticks_text(context, (double)range_length(idleness->longest)).text,
                  rank_of(context->definitions, idleness->host),
                  100 * (double)most.time / (double)LARGER(range_length(idleness->longest), 1),
                  path_name(context, most.path));
}

static void tell_of_idle_threads(struct findings_context *context) {
    struct idleness idleness = {.host = NONE};
    for (uint32_t lane = 0; lane < context->definitions->lanes.count; lane++)
        if (request_holds_lane(context->request, lane) &&
            context->definitions->lanes.items[lane].kind == LANE_THREAD)
            add_worker(context, lane, &idleness);
    if (!is_worth_saying(context, idleness.idle) || idleness.host == NONE ||
        idleness.idle < most_idle_for_threads * idleness.available)
        return;
    struct finding *finding = add_finding(context, "serialisation", idleness.idle);
    buffer_format(&finding->title,
                  "OpenMP's workers are idle for %.0f%% of the time, in no parallel region.",
                  100 * idleness.idle / idleness.available);
    blame_host(context, &idleness, "threads", finding);
}

static void tell_of_idle_gpus(struct findings_context *context) {
    struct gpu_idleness gpus = gpu_idleness_of(context->request);
    struct idleness idleness = {.idle = (double)gpus.time,
                                .available = gpus.devices * (double)range_length(context->window)};
    if (!is_worth_saying(context, idleness.idle) ||
        idleness.idle < most_idle_for_gpus * idleness.available)
        return;
    struct finding *finding = add_finding(context, "idle_gpu", idleness.idle);
    buffer_format(&finding->title, "%s idle for %.0f%% of the time, with no kernel and no copy.",
                  gpus.devices > 1 ? "The GPUs are" : "The GPU is",
                  100 * idleness.idle / idleness.available);
    finding->scene.view = "gpu-gaps";
    struct target gap = gpu_longest_gap(context->request);
    if (gap.kind == TARGET_NONE)
        return;
    idleness.longest = gap.span;
    idleness.host = main_lane_of(context->definitions, gap.first_lane);
    finding->target = gap;
    if (index_tree(context->trace->index, idleness.host)->events > 0)
        blame_host(context, &idleness, "gpu-gaps", finding);
    else
        buffer_add(&finding->explanation,
                   "The host's events are missing, so the trace does not say why.");
}

static void tell_of_tiny_tasks(struct findings_context *context) {
    construct_list constructs = constructs_of(context->request);
    array_each(construct, &constructs) {
        uint64_t count = construct->tasks;
        double time = (double)construct->run;
        if (count < FEWEST_FOR_A_FLOOD || !is_worth_saying(context, time) ||
            time / (double)count >
                tiny_task_seconds * (double)context->definitions->ticks_per_second)
            continue;
        struct finding *finding = add_finding(context, "tiny_tasks", time);
        buffer_format(&finding->title, "A flood of tiny tasks: %s of %s run for %s on average.",
                      format_count(count).text, construct->name ? construct->name : "one construct",
                      ticks_text(context, time / (double)count).text);
        buffer_add(
            &finding->explanation,
            "Creating and scheduling such a task costs much of what it does; the cost is all "
            "the time in them. Stop making tasks below some size.");
        finding->target = construct->longest;
        finding->scene.view = "tasks";
    }
    constructs_free(&constructs);
}

void examine_idleness(struct findings_context *context) {
    tell_of_idle_threads(context);
    if (context->definitions->devices.count > 0)
        tell_of_idle_gpus(context);
    if (tasks_present(context->trace->index))
        tell_of_tiny_tasks(context);
}
