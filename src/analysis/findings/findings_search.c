/* Looks for each kind of finding in turn. Declared in context.h. */
#include "analysis/efficiency/pop_metrics.h"
#include "analysis/findings/context.h"
#include "analysis/waits/diagnosis.h"

static int compare_by_path(const void *left, const void *right) {
    return COMPARE(((const struct total *)left)->path, ((const struct total *)right)->path);
}

static void sum_lane(void *context, size_t lane, struct query *query) {
    const struct findings_context *findings = context;
    struct path_totals totals = {0};
    own_totals(findings, query, (uint32_t)lane, findings->window, &totals);
    array_each(total, &totals.totals)
        if (total->time > 0)
            array_push(&findings->busy[lane], *total);
    array_sort(&findings->busy[lane], compare_by_path);
    path_totals_free(&totals);
}

static double capacity_of(const struct findings_context *context) {
    double count = 0;
    index_array lanes = request_lanes(context->request);
    array_each(lane, &lanes)
        count += context->definitions->lanes.items[*lane].kind == LANE_THREAD;
    array_free(&lanes);
    array_each(device, &context->definitions->devices)
        count += request_holds_lane(context->request, device->first_lane);
    return count * (double)range_length(context->window);
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left;
    const struct finding *b = right;
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->number, b->number);
}

/* Takes a step as if only a part of the window had been asked for. */
static void search_within(struct findings_context *context, struct range asked, struct range window,
                          void (*step)(struct findings_context *context)) {
    const struct report_request *outer = context->request;
    struct range outer_window = context->window;
    struct report_request part = *outer;
    part.selection = &(struct selection){asked, outer->selection->ranks};
    context->request = &part;
    context->window = window;
    step(context);
    context->request = outer;
    context->window = outer_window;
}

/* While MPI starts and ends, threads and GPUs have nothing to do, and no change would help. */
static void examine_idleness_within_mpi(struct findings_context *context) {
    struct range part = range_within(context->within_mpi, context->window);
    if (range_length(part) > 0)
        search_within(context, part, part, examine_idleness);
    else
        examine_idleness(context);
}

static void examine_work(struct findings_context *context) {
    const struct trace *trace = context->trace;
    context->capacity = capacity_of(context);
    context->waits = rows_of_waits(context->request);
    path_rows_sum(&context->waits, trace, GROUP_BY_PATH);
    queries_run(trace->index, trace->threads, trace->definitions->lanes.count, sum_lane, context,
                context->request->cancel);
    examine_causes(context);
    examine_flushes(context);
    examine_ends(context);
    examine_messages(context);
    examine_idleness_within_mpi(context);
    examine_iterations(context);
}

/* The calls that hang would drown all else, so the window ends where the run stood still. */
static void search_until_halt(struct findings_context *context) {
    struct range asked = context->request->selection->window;
    struct range window = context->window;
    if (context->halt < window.end)
        asked.end = window.end = LARGER(context->halt, window.begin) + 1;
    context->window = window;
    search_within(context, asked, window, examine_work);
}

struct findings_context search_findings(const struct report_request *request) {
    const struct trace *trace = request->trace;
    struct findings_context context = {
        .request = request,
        .trace = trace,
        .definitions = trace->definitions,
        .window = request_window_in_trace(request),
        .halt = UINT64_MAX,
        .busy = memory_new(trace->definitions->lanes.count, sizeof *context.busy)};
    if (!diagnosis_prepare(diagnosis_of(trace), request->cancel))
        return context;
    double whole_capacity = context.capacity = capacity_of(&context);
    context.within_mpi = efficiency_window(request, &(const char *){NULL});
    examine_standstill(&context);
    examine_truncation(&context);
    search_until_halt(&context);
    context.capacity = whole_capacity; /* For the shares. */
    array_sort(&context.findings, compare_findings);
    return context;
}

void findings_context_free(struct findings_context *context) {
    for (size_t lane = 0; lane < context->definitions->lanes.count; lane++)
        array_free(&context->busy[lane]);
    array_each(finding, &context->findings) {
        array_free(&finding->title);
        array_free(&finding->explanation);
    }
    array_free(&context->findings);
    array_free(&context->waits);
    free(context->busy);
}
