#include "analysis/mpi/overlap.h"

#include "analysis/efficiency/useful_time.h"
#include "analysis/waits/diagnosis.h"
#include "analysis/waits/requests.h"
#include "base/search.h"
#include "index/tree/shares.h"
#include "report/lanes.h"

#include <math.h>

struct bin_sum {
    uint128 outstanding;
    uint128 outside_mpi;
};

struct summing {
    const struct report_request *request;
    const struct bins *bins;
    struct share share;
    struct region_uses uses;
    struct request_log *log;
    pthread_mutex_t lock;
    struct bin_sum *sums;
};

/* The tree gives the part of a stretch that the time cuts through. */
static struct request_time time_before(const struct summing *summing, struct query *query,
                                       uint32_t lane, ticks time) {
    const struct lane_requests *requests = &summing->log->lanes[lane];
    const struct request_stretch *stretches = requests->stretches.items;
    size_t ended =
        count_while(i, requests->stretches.count, requests->stretches.items[i].span.end <= time);
    struct request_time sum = ended > 0 ? stretches[ended - 1].so_far : (struct request_time){0};
    if (ended == requests->stretches.count || stretches[ended].span.begin >= time)
        return sum;
    struct bins part = bins_of((struct range){stretches[ended].span.begin, time}, 1);
    struct lost_time lost = {0};
    thread_lost_time(query, &summing->uses, lane, &part, 0, &lost);
    sum.outstanding += range_length(part.window);
    sum.outside_mpi += range_length(part.window) - lost.in_mpi;
    return sum;
}

static void sum_lane(void *context, size_t job, struct query *query) {
    struct summing *summing = context;
    const struct definitions *definitions = query->index->definitions;
    const struct bins *bins = summing->bins;
    uint32_t lane = summing->share.first_lane + (uint32_t)job;
    if (!request_holds_lane(summing->request, lane) ||
        definitions->lanes.items[lane].kind != LANE_THREAD ||
        requests_of_lane(summing->log, query, lane)->stretches.count == 0)
        return;
    uint32_t main_lane = main_lane_of(definitions, lane);
    ticks known = lanes_known_until(query->index, main_lane, 1);
    struct request_time before = time_before(summing, query, lane, bins->window.begin);
    for (uint32_t bin = 0; bin < bins->count && bins_edge(bins, bin + 1) <= known; bin++) {
        struct request_time after = time_before(summing, query, lane, bins_edge(bins, bin + 1));
        pthread_mutex_lock(&summing->lock);
        summing->sums[bin].outstanding += after.outstanding - before.outstanding;
        summing->sums[bin].outside_mpi += after.outside_mpi - before.outside_mpi;
        pthread_mutex_unlock(&summing->lock);
        before = after;
    }
}

/* By bin, over this member's ranks. */
static struct bin_sum *sum_share(const struct report_request *request, const struct bins *bins,
                                 const struct process_group *processes) {
    const struct trace *trace = request->trace;
    struct diagnosis *unfiltered = diagnosis_of(trace)->unfiltered;
    if (!unfiltered->requests)
        unfiltered->requests = request_log_new(trace->definitions->lanes.count);
    struct summing summing = {.request = request,
                              .bins = bins,
                              .share = share_of(trace->definitions, processes),
                              .uses = region_uses_new(trace->definitions),
                              .log = unfiltered->requests,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .sums = memory_new(bins->count, sizeof *summing.sums)};
    if (summing.uses.has_mpi)
        queries_run(unfiltered->index, trace->threads,
                    summing.share.end_lane - summing.share.first_lane, sum_lane, &summing,
                    request->cancel);
    region_uses_free(&summing.uses);
    return summing.sums;
}

/* What a leader asks its process group for. Without bins, it dismisses them. */
struct order_for_process_group {
    struct bins bins;
    struct selection selection;
};

/* A member that could not read its ranks sends nothing. */
static void add_process_groups_sums(const struct trace *trace,
                                    const struct process_group *processes, uint32_t bins,
                                    struct bin_sum *sums) {
    byte_array *member_buffers = process_group_gather(processes, (byte_array){0});
    for (uint32_t member = 1; member < processes->size; member++) {
        const struct bin_sum *theirs = (const void *)member_buffers[member].items;
        if (member_buffers[member].count == 0)
            atomic_store(&index_unfiltered(trace->index)->stale, true);
        for (uint32_t bin = 0; member_buffers[member].count > 0 && bin < bins; bin++) {
            sums[bin].outstanding += theirs[bin].outstanding;
            sums[bin].outside_mpi += theirs[bin].outside_mpi;
        }
    }
    member_buffers_free(processes, member_buffers);
}

double *overlap_over_bins(const struct report_request *request, const struct bins *bins) {
    const struct process_group *processes = request->trace->options.processes;
    processes = processes && bins->count > 0 ? processes : &single_process;
    struct order_for_process_group order = {*bins, *request->selection};
    process_group_share(processes, &order, sizeof order);
    struct bin_sum *sums = sum_share(request, bins, processes);
    add_process_groups_sums(request->trace, processes, bins->count, sums);
    double *shares = memory_new(bins->count, sizeof *shares);
    for (uint32_t bin = 0; bin < bins->count; bin++)
        shares[bin] = sums[bin].outstanding
                          ? (double)sums[bin].outside_mpi / (double)sums[bin].outstanding
                          : NAN;
    free(sums);
    return shares;
}

static byte_array carry_out(const struct order_for_process_group *order, const char *path,
                            struct trace_options options) {
    struct error ignored;
    struct trace *trace = trace_open_with(path, options, &ignored);
    if (!trace)
        return (byte_array){0};
    trace_wait(trace, -1);
    struct report_request request = {.trace = trace, .selection = &order->selection};
    struct bin_sum *sums = sum_share(&request, &order->bins, options.processes);
    size_t size = atomic_load(&trace->index->stale) ? 0 : order->bins.count * sizeof *sums;
    trace_close(trace);
    return (byte_array){(uint8_t *)sums, size, size};
}

void overlap_serve(const char *path, struct trace_options options) {
    for (;;) {
        struct order_for_process_group order = {0};
        process_group_share(options.processes, &order, sizeof order);
        if (order.bins.count == 0)
            return;
        member_buffers_free(
            options.processes,
            process_group_gather(options.processes, carry_out(&order, path, options)));
    }
}

void overlap_dismiss(const struct process_group *processes) {
    struct order_for_process_group order = {0};
    process_group_share(processes, &order, sizeof order);
}
