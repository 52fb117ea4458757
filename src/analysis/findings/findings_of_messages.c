/* Late senders and receivers, floods of tiny messages, and traces that lack receives. */
#include "analysis/findings/inquiry.h"
#include "analysis/findings/unjudged.h"
#include "analysis/mpi/blocked.h"
#include "analysis/waits/causes.h"

#include <string.h>

enum { TINY_BYTES = 1024, FEWEST_FOR_A_FLOOD = 1000, FLOOD_PER_RANK_AND_SECOND = 5000 };

/* Flushes and late starts have findings of their own. */
static double excused_time(const struct inquiry *inquiry, unsigned pattern) {
    const struct report_request *request = inquiry->request;
    const struct causes *causes =
        causes_of(diagnosis_of(inquiry->trace), request->selection, request->cancel);
    return causes ? causes->excused[pattern] : 0;
}

static void tell_of_pattern(struct inquiry *inquiry, unsigned pattern) {
    const struct path_row *heaviest = NULL;
    double cost = 0;
    double in_wrong_order = 0;
    array_each(row, &inquiry->waits) {
        if (row->pattern != pattern)
            continue;
        heaviest = heaviest ? heaviest : row;
        cost += row->weight;
        in_wrong_order += (double)row->part_of_time;
    }
    /* Some of either is the noise of any exchange. */
    if (!heaviest || !is_worth_saying(inquiry, (cost - excused_time(inquiry, pattern)) / 2) ||
        inquiry->named_patterns & 1U << pattern)
        return;
    bool for_senders = pattern == WAIT_LATE_SENDER;
    struct finding *finding = add_finding(inquiry, wait_pattern_names[pattern], cost);
    buffer_format(&finding->title, "%s wait %s for late %s, above all in %s.",
                  for_senders ? "Receives" : "Sends", ticks_text(inquiry, cost).text,
                  for_senders ? "senders" : "receivers", path_name(inquiry, heaviest->path));
    buffer_format(
        &finding->explanation, "Rank %u waits most. %s", heaviest->heaviest_rank,
        for_senders
            ? "Sending earlier, or working until the data is needed, would hide it."
            : "These sends cannot end before their receives are posted; post those earlier.");
    if (in_wrong_order >= cost / 4)
        buffer_format(&finding->explanation,
                      " For %s of it, a message sent earlier lay unreceived.",
                      ticks_text(inquiry, in_wrong_order).text);
    place_at(finding, "waits", heaviest->target.first_lane, heaviest->target.span);
    finding->target = heaviest->target;
    finding->path = heaviest->path;
}

static bool is_point_to_point(const struct region *region) {
    static const char *const words[] = {"send", "recv", "wait", "test", "probe", "start"};
    for (size_t i = 0; i < COUNT_OF(words) && region->group == GROUP_MPI; i++)
        if (strcasestr(region->name, words[i]))
            return true;
    return false;
}

static bool is_communication(const struct region *region) {
    return region->group == GROUP_MPI && !strcasestr(region->name, "_init") &&
           !strcasestr(region->name, "_finalize");
}

/* Not counting waits. */
struct call_cost {
    double total;
    struct total heaviest;
    uint32_t lane;
};

static struct call_cost cost_of_calls(const struct inquiry *inquiry,
                                      bool (*is_meant)(const struct region *region)) {
    struct call_cost cost = {.lane = NONE};
    bool *counts = memory_new(inquiry->definitions->regions.count, sizeof *counts);
    for (size_t region = 0; region < inquiry->definitions->regions.count; region++)
        counts[region] = is_meant(&inquiry->definitions->regions.items[region]);
    for (uint32_t lane = 0; lane < inquiry->definitions->lanes.count; lane++) {
        if (!request_holds_lane(inquiry->request, lane))
            continue;
        array_each(total, &inquiry->busy[lane]) {
            if (total->path == PATH_ROOT ||
                !counts[paths_get(inquiry->trace->index->paths, total->path)->region])
                continue;
            cost.total += (double)total->time;
            bool wins_tie = total->time == cost.heaviest.time && lane == cost.lane &&
                            compare_paths(inquiry->trace, total->path, cost.heaviest.path) < 0;
            if (total->time > cost.heaviest.time || wins_tie)
                cost = (struct call_cost){cost.total, *total, lane};
        }
    }
    free(counts);
    return cost;
}

static void place_at_calls(const struct inquiry *inquiry, const struct call_cost *cost,
                           const char *view, struct finding *finding) {
    finding->lane = cost->lane;
    finding->path = cost->heaviest.path;
    finding->target = target_of_busy_path(cost->lane, cost->heaviest.path, inquiry->window);
    finding->scene.view = view;
}

struct census {
    const struct inquiry *inquiry;
    atomic_uint_fast64_t all;
    atomic_uint_fast64_t tiny;
    atomic_uint_fast64_t tiny_bytes;
};

static void count_lane(void *context, size_t lane, unsigned worker) {
    (void)worker;
    struct census *census = context;
    const struct inquiry *inquiry = census->inquiry;
    if (!request_holds_lane(inquiry->request, (uint32_t)lane))
        return;
    uint64_t all = 0;
    uint64_t tiny = 0;
    uint64_t bytes = 0;
    struct range window = inquiry->request->selection->window;
    struct message_reader reader =
        message_reader_at(index_messages(inquiry->trace->index, (uint32_t)lane), window.begin);
    for (struct message message; message_read(&reader, &message) && message.sent < window.end;
         all++) {
        tiny += message.bytes < TINY_BYTES;
        bytes += message.bytes < TINY_BYTES ? message.bytes : 0;
    }
    census->all += all;
    census->tiny += tiny;
    census->tiny_bytes += bytes;
}

static void tell_of_flood(struct inquiry *inquiry) {
    struct call_cost cost = cost_of_calls(inquiry, is_point_to_point);
    if (!is_worth_saying(inquiry, cost.total / 3))
        return;
    struct census census = {.inquiry = inquiry};
    workers_run(inquiry->trace->threads, inquiry->definitions->lanes.count, count_lane, &census,
                inquiry->request->cancel);
    double tiny = (double)census.tiny;
    double ranks = request_rank_count(inquiry->request);
    double rate = tiny / ranks / seconds_of(inquiry->definitions, range_length(inquiry->window));
    if (tiny < FEWEST_FOR_A_FLOOD || 2 * census.tiny < census.all ||
        rate < FLOOD_PER_RANK_AND_SECOND)
        return;
    struct finding *finding =
        add_finding(inquiry, "tiny_messages", cost.total * tiny / (double)census.all);
    buffer_format(
        &finding->title, "A flood of tiny messages, %s of %s on average, keeps MPI busy for %s.",
        format_count(census.tiny).text, format_bytes((double)census.tiny_bytes / tiny).text,
        ticks_text(inquiry, finding->cost).text);
    buffer_format(&finding->explanation,
                  "That is %s a second for each rank, and does not count waiting. Fewer, larger "
                  "messages would cost less.",
                  format_count((uint64_t)rate).text);
    place_at_calls(inquiry, &cost, "sizes", finding);
}

static void tell_of_blocking(struct inquiry *inquiry) {
    enum { PAIRS_NAMED = 3 };
    struct blocked_time blocked = blocked_time_top(inquiry->request, PAIRS_NAMED);
    if (is_worth_saying(inquiry, (double)blocked.total)) {
        struct finding *finding = add_finding(inquiry, "blocked", (double)blocked.total);
        buffer_format(
            &finding->title,
            "The ranks are blocked for %s in point-to-point calls; late senders cannot be seen.",
            ticks_text(inquiry, finding->cost).text);
        buffer_add(&finding->explanation, "The trace has sends but no receive records, so it does "
                                          "not say how much of that is waiting.");
        array_each(pair, &blocked.pairs)
            buffer_format(&finding->explanation, " Rank %u spends %s on rank %u.", pair->rank,
                          ticks_text(inquiry, (double)pair->time).text, pair->peer);
        if (blocked.pairs.count > 0)
            place_at(finding, NULL, blocked.pairs.items[0].longest_lane,
                     blocked.pairs.items[0].longest);
        finding->scene = (struct scene){.view = "blocked", .lane = NONE};
    }
    array_free(&blocked.pairs);
}

/* Without any message, the tracer or a cut has left them out. */
static bool lacks_partners(const struct inquiry *inquiry, uint32_t path) {
    const struct trace *trace = inquiry->trace;
    const struct wait_gaps *gaps = &diagnosis_of(trace)->log->gaps;
    for (uint32_t rank = 0; rank < inquiry->definitions->ranks.count; rank++) {
        const struct rank *process = &inquiry->definitions->ranks.items[rank];
        if (process->lane_count > 0 && index_tree(trace->index, process->first_lane)->events == 0)
            return true;
    }
    uint32_t region = paths_get(trace->index->paths, path)->region;
    return gaps->unmatched_sends + gaps->unmatched_receives + gaps->collective_calls > 0 ||
           (gaps->messages == 0 && is_point_to_point(&inquiry->definitions->regions.items[region]));
}

static void tell_of_communication(struct inquiry *inquiry) {
    struct call_cost cost = cost_of_calls(inquiry, is_communication);
    if (cost.lane == NONE || 3 * cost.total < inquiry->capacity)
        return;
    cost.total -= unjudged_time_of_lanes(inquiry, cost.heaviest.path);
    if (3 * cost.total < inquiry->capacity)
        return;
    struct finding *finding = add_finding(inquiry, "communication", cost.total);
    bool may_wait = lacks_partners(inquiry, cost.heaviest.path);
    buffer_format(&finding->title, "MPI takes %s beyond %s, above all in %s.",
                  ticks_text(inquiry, cost.total).text,
                  may_wait ? "the waiting that can be seen" : "any waiting",
                  path_name(inquiry, cost.heaviest.path));
    buffer_add(&finding->explanation,
               may_wait ? "The trace lacks the partners of some calls, so this may be waiting too."
                        : "No partner is known to be late then, so the time goes into moving "
                          "data, or the ranks share their cores.");
    place_at_calls(inquiry, &cost, "profile", finding);
}

void inquire_into_messages(struct inquiry *inquiry) {
    tell_of_pattern(inquiry, WAIT_LATE_SENDER);
    tell_of_pattern(inquiry, WAIT_LATE_RECEIVER);
    size_t before = inquiry->findings.count;
    tell_of_flood(inquiry);
    if (lacks_receives(diagnosis_of(inquiry->trace)->log))
        tell_of_blocking(inquiry);
    if (inquiry->findings.count == before)
        tell_of_communication(inquiry);
}
