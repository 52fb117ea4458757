/* Findings on late senders and receivers, floods of tiny messages, and missing receives. */
#include "analysis/findings/context.h"
#include "analysis/findings/core_time.h"
#include "analysis/findings/unattributed.h"
#include "analysis/mpi/blocked.h"
#include "analysis/waits/causes.h"

enum { TINY_BYTES = 1024, FEWEST_FOR_A_FLOOD = 1000, FLOOD_PER_RANK_AND_SECOND = 5000 };

/* Flushes and late starts have findings of their own. */
static double external_time(const struct findings_context *context, unsigned pattern) {
    const struct report_request *request = context->request;
    const struct causes *causes =
        causes_of(diagnosis_of(context->trace), request->selection, request->cancel);
    return causes ? causes->external_costs[pattern] : 0;
}

static void tell_of_pattern(struct findings_context *context, unsigned pattern) {
    const struct path_row *heaviest = NULL;
    double cost = 0;
    double in_wrong_order = 0;
    array_each(row, &context->waits) {
        if (row->pattern != pattern)
            continue;
        heaviest = heaviest ? heaviest : row;
        cost += row->weight;
        in_wrong_order += (double)row->part_of_time;
    }
    /* Some of either is the noise of any exchange. */
    if (!heaviest || !is_worth_saying(context, (cost - external_time(context, pattern)) / 2) ||
        context->named_patterns & 1U << pattern)
        return;
    bool for_senders = pattern == WAIT_LATE_SENDER;
    struct finding *finding = add_finding(context, wait_pattern_names[pattern], cost);
    buffer_format(&finding->title, "%s wait %s for late %s, above all in %s.",
                  for_senders ? "Receives" : "Sends", ticks_text(context, cost).text,
                  for_senders ? "senders" : "receivers", path_name(context, heaviest->path));
    buffer_format(
        &finding->explanation, "Rank %u waits most. %s", heaviest->heaviest_rank,
        for_senders
            ? "Sending earlier, or working until the data is needed, would hide it."
            : "These sends cannot end before their receives are posted; post those earlier.");
    if (in_wrong_order >= cost / 4)
        buffer_format(&finding->explanation,
                      " For %s of it, a message sent earlier lay unreceived.",
                      ticks_text(context, in_wrong_order).text);
    place_at(finding, "waits", heaviest->target.first_lane, heaviest->target.span);
    finding->target = heaviest->target;
    finding->path = heaviest->path;
}

static bool is_point_to_point(const struct region *region) {
    return region->mpi.is_point_to_point;
}

static bool is_communication(const struct region *region) {
    return region->group == GROUP_MPI && !region->mpi.is_setup;
}

/* Not counting waits. */
struct call_cost {
    double total;
    struct total heaviest;
    uint32_t lane;
};

static struct call_cost cost_of_calls(const struct findings_context *context,
                                      bool (*is_meant)(const struct region *region)) {
    struct call_cost cost = {.lane = NONE};
    bool *counts = memory_new(context->definitions->regions.count, sizeof *counts);
    for (size_t region = 0; region < context->definitions->regions.count; region++)
        counts[region] = is_meant(&context->definitions->regions.items[region]);
    for (uint32_t lane = 0; lane < context->definitions->lanes.count; lane++) {
        if (!request_holds_lane(context->request, lane))
            continue;
        array_each(total, &context->busy[lane]) {
            if (total->path == PATH_ROOT ||
                !counts[paths_get(context->trace->index->paths, total->path)->region])
                continue;
            cost.total += (double)total->time;
            bool wins_tie = total->time == cost.heaviest.time && lane == cost.lane &&
                            compare_paths(context->trace, total->path, cost.heaviest.path) < 0;
            if (total->time > cost.heaviest.time || wins_tie)
                cost = (struct call_cost){cost.total, *total, lane};
        }
    }
    free(counts);
    return cost;
}

static void place_at_calls(const struct findings_context *context, const struct call_cost *cost,
                           const char *view, struct finding *finding) {
    finding->lane = cost->lane;
    finding->path = cost->heaviest.path;
    finding->target = target_of_busy_path(cost->lane, cost->heaviest.path, context->window);
    finding->scene.view = view;
}

struct totals {
    atomic_uint_fast64_t all;
    atomic_uint_fast64_t tiny;
    atomic_uint_fast64_t tiny_bytes;
};

static void count_lane(const struct report_request *request, uint32_t lane, struct query *query,
                       void *context) {
    struct totals *totals = context;
    uint64_t all = 0;
    uint64_t tiny = 0;
    uint64_t bytes = 0;
    struct range window = request->selection->window;
    struct message_reader reader =
        message_reader_at(index_messages(query->index, lane), window.begin);
    for (struct message message; message_read(&reader, &message) && message.sent < window.end;
         all++) {
        tiny += message.bytes < TINY_BYTES;
        bytes += message.bytes < TINY_BYTES ? message.bytes : 0;
    }
    totals->all += all;
    totals->tiny += tiny;
    totals->tiny_bytes += bytes;
}

static void tell_of_flood(struct findings_context *context) {
    struct call_cost cost = cost_of_calls(context, is_point_to_point);
    if (!is_worth_saying(context, cost.total / 3))
        return;
    struct totals totals = {0};
    request_each_lane(context->request, context->trace->index, count_lane, &totals);
    double tiny = (double)totals.tiny;
    double ranks = request_rank_count(context->request);
    double rate = tiny / ranks / seconds_of(context->definitions, range_length(context->window));
    if (tiny < FEWEST_FOR_A_FLOOD || 2 * totals.tiny < totals.all ||
        rate < FLOOD_PER_RANK_AND_SECOND)
        return;
    struct finding *finding =
        add_finding(context, "tiny_messages", cost.total * tiny / (double)totals.all);
    buffer_format(
        &finding->title, "A flood of tiny messages, %s of %s on average, keeps MPI busy for %s.",
        format_count(totals.tiny).text, format_bytes((double)totals.tiny_bytes / tiny).text,
        ticks_text(context, finding->cost).text);
    buffer_format(&finding->explanation,
                  "That is %s a second for each rank, and does not count waiting. Fewer, larger "
                  "messages would cost less.",
                  format_count((uint64_t)rate).text);
    place_at_calls(context, &cost, "sizes", finding);
}

static void tell_of_blocking(struct findings_context *context) {
    enum { PAIRS_NAMED = 3 };
    struct blocked_time blocked = blocked_time_top(context->request, PAIRS_NAMED);
    if (is_worth_saying(context, (double)blocked.total)) {
        struct finding *finding = add_finding(context, "blocked", (double)blocked.total);
        buffer_format(
            &finding->title,
            "The ranks are blocked for %s in point-to-point calls; late senders cannot be seen.",
            ticks_text(context, finding->cost).text);
        buffer_add(&finding->explanation, "The trace has sends but no receive records, so it does "
                                          "not say how much of that is waiting.");
        array_each(pair, &blocked.pairs)
            buffer_format(&finding->explanation, " Rank %u spends %s on rank %u.", pair->rank,
                          ticks_text(context, (double)pair->time).text, pair->peer);
        if (blocked.pairs.count > 0)
            place_at(finding, NULL, blocked.pairs.items[0].longest_lane,
                     blocked.pairs.items[0].longest);
        finding->scene = (struct scene){.view = "blocked", .lane = NONE};
    }
    array_free(&blocked.pairs);
}

/* Without any message, the tracer or a cut has left them out. */
static bool lacks_partners(const struct findings_context *context, uint32_t path) {
    const struct trace *trace = context->trace;
    const struct wait_gaps *gaps = &diagnosis_of(trace)->log->gaps;
    for (uint32_t rank = 0; rank < context->definitions->ranks.count; rank++) {
        const struct rank *process = &context->definitions->ranks.items[rank];
        if (process->lane_count > 0 && index_tree(trace->index, process->first_lane)->events == 0)
            return true;
    }
    uint32_t region = paths_get(trace->index->paths, path)->region;
    return gaps->unmatched_sends + gaps->unmatched_receives + gaps->collective_calls > 0 ||
           (gaps->messages == 0 && is_point_to_point(&context->definitions->regions.items[region]));
}

static void tell_of_communication(struct findings_context *context) {
    struct call_cost cost = cost_of_calls(context, is_communication);
    if (cost.lane == NONE || 3 * cost.total < context->capacity)
        return;
    cost.total -= unattributed_time_of_lanes(context, cost.heaviest.path);
    if (3 * cost.total < context->capacity)
        return;
    struct finding *finding = add_finding(context, "communication", cost.total);
    bool may_wait = lacks_partners(context, cost.heaviest.path);
    buffer_format(&finding->title, "MPI takes %s beyond %s, above all in %s.",
                  ticks_text(context, cost.total).text,
                  may_wait ? "the waiting that can be seen" : "any waiting",
                  path_name(context, cost.heaviest.path));
    struct core_time core = core_time_of(context, cost.lane, cost.heaviest.path);
    buffer_add(&finding->explanation,
               may_wait ? "The trace lacks the partners of some calls, so this may be waiting too."
               : core.verdict != CORE_UNRECORDED
                   ? "No partner is known to be late then."
                   : "No partner is known to be late then, so the time goes into moving "
                     "data, or the ranks share their cores.");
    if (!may_wait || core.verdict == CORE_LOST)
        tell_core_time(context, core, "the time goes into moving data", &finding->explanation);
    place_at_calls(context, &cost, "profile", finding);
}

void examine_messages(struct findings_context *context) {
    tell_of_pattern(context, WAIT_LATE_SENDER);
    tell_of_pattern(context, WAIT_LATE_RECEIVER);
    size_t before = context->findings.count;
    tell_of_flood(context);
    if (lacks_receives(diagnosis_of(context->trace)->log))
        tell_of_blocking(context);
    if (context->findings.count == before)
        tell_of_communication(context);
}
