/* Looks for each kind of finding in turn. Declared in inquiry.h. */
#include "analysis/efficiency/pop_metrics.h"
#include "analysis/findings/inquiry.h"
#include "analysis/waits/diagnosis.h"

static int compare_by_path(const void *left, const void *right) {
    return COMPARE(((const struct total *)left)->path, ((const struct total *)right)->path);
}

static void sum_lane(void *context, size_t lane, struct query *query) {
    const struct inquiry *inquiry = context;
    struct tally tally = {0};
    own_totals(inquiry, query, (uint32_t)lane, inquiry->window, &tally);
    array_each(total, &tally.totals)
        if (total->time > 0)
            array_push(&inquiry->busy[lane], *total);
    array_sort(&inquiry->busy[lane], compare_by_path);
    tally_free(&tally);
}

static double capacity_of(const struct inquiry *inquiry) {
    double count = 0;
    index_array lanes = request_lanes(inquiry->request);
    array_each(lane, &lanes)
        count += inquiry->definitions->lanes.items[*lane].kind == LANE_THREAD;
    array_free(&lanes);
    array_each(device, &inquiry->definitions->devices)
        count += request_holds_lane(inquiry->request, device->first_lane);
    return count * (double)range_length(inquiry->window);
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left;
    const struct finding *b = right;
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->number, b->number);
}

/* Takes a step as if only a part of the window had been asked for. */
static void inquire_within(struct inquiry *inquiry, struct range asked, struct range window,
                           void (*step)(struct inquiry *inquiry)) {
    const struct report_request *whole = inquiry->request;
    struct range whole_window = inquiry->window;
    struct report_request part = *whole;
    part.selection = &(struct selection){asked, whole->selection->ranks};
    inquiry->request = &part;
    inquiry->window = window;
    step(inquiry);
    inquiry->request = whole;
    inquiry->window = whole_window;
}

/* While MPI starts and ends, threads and GPUs have nothing to do, and no change would help. */
static void inquire_into_idleness_within_mpi(struct inquiry *inquiry) {
    struct range part = range_within(inquiry->within_mpi, inquiry->window);
    if (range_length(part) > 0)
        inquire_within(inquiry, part, part, inquire_into_idleness);
    else
        inquire_into_idleness(inquiry);
}

static void inquire_into_the_work(struct inquiry *inquiry) {
    const struct trace *trace = inquiry->trace;
    inquiry->capacity = capacity_of(inquiry);
    inquiry->waits = rows_of_waits(inquiry->request);
    path_rows_sum(&inquiry->waits, trace, SPLIT_BY_PATH);
    queries_run(trace->index, trace->threads, trace->definitions->lanes.count, sum_lane, inquiry,
                inquiry->request->cancel);
    inquire_into_causes(inquiry);
    inquire_into_flushes(inquiry);
    inquire_into_the_ends(inquiry);
    inquire_into_messages(inquiry);
    inquire_into_idleness_within_mpi(inquiry);
    inquire_into_iterations(inquiry);
}

/* The calls that hang would drown all else, so the window ends where the run stood still. */
static void inquire_until_halt(struct inquiry *inquiry) {
    struct range asked = inquiry->request->selection->window;
    struct range window = inquiry->window;
    if (inquiry->halt < window.end)
        asked.end = window.end = LARGER(inquiry->halt, window.begin) + 1;
    inquiry->window = window;
    inquire_within(inquiry, asked, window, inquire_into_the_work);
}

struct inquiry inquire(const struct report_request *request) {
    const struct trace *trace = request->trace;
    struct inquiry inquiry = {
        .request = request,
        .trace = trace,
        .definitions = trace->definitions,
        .window = request_window_in_trace(request),
        .halt = UINT64_MAX,
        .busy = memory_new(trace->definitions->lanes.count, sizeof *inquiry.busy)};
    if (!diagnosis_prepare(diagnosis_of(trace), request->cancel))
        return inquiry;
    double whole_capacity = inquiry.capacity = capacity_of(&inquiry);
    inquiry.within_mpi = efficiency_window(request, &(const char *){NULL});
    inquire_into_the_standstill(&inquiry);
    inquire_into_truncation(&inquiry);
    inquire_until_halt(&inquiry);
    inquiry.capacity = whole_capacity; /* For the shares. */
    array_sort(&inquiry.findings, compare_findings);
    return inquiry;
}

void inquiry_free(struct inquiry *inquiry) {
    for (size_t lane = 0; lane < inquiry->definitions->lanes.count; lane++)
        array_free(&inquiry->busy[lane]);
    array_each(finding, &inquiry->findings) {
        array_free(&finding->title);
        array_free(&finding->explanation);
    }
    array_free(&inquiry->findings);
    array_free(&inquiry->waits);
    free(inquiry->busy);
}
