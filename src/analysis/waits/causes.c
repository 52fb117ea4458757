/* Costs flow back in time, so the eras are gone through backwards, and each lane's waits too. */
#include "analysis/waits/causes.h"

#include "analysis/waits/era.h"
#include "index/query/calls.h"
#include "index/threads/continued.h"

#include <string.h>

enum { ERAS_PER_THREAD = 4 };

/* What is passed back goes to a run of waits, at one rate per tick. Only its ends are noted. */
struct rate_change {
    double rate;
    int64_t runs;
};

struct lane_ledger {
    struct rate_change *changes; /* By wait. NULL until there is one. */
    struct rate_change current;
    size_t unsettled; /* So many of its waits. */
    struct map cause_by_path;
};

/* The latest first. */
struct era_batch {
    struct era *eras;
    size_t count;
};

struct reckoning {
    struct diagnosis *diagnosis;
    struct causes *causes;
    struct query *query;
    struct lane_ledger *lanes;
    ticks reached; /* All waits that end later are settled. */
    struct era_batch settling;
    struct era_batch preparing;
    struct era_scratch *scratches[WORKERS_MAX];
    index_array ready;
    uint64_t kind; /* Pattern and path of the wait at hand. */
    double waited;
    double in_transit; /* Passed back, but not yet shared out. */
};

struct cost {
    double direct;
    double indirect;
};

/* Boyer and Moore's majority vote. */
static void vote_for_victim(struct cause *cause, struct wait_ref wait, uint64_t kind, double cost) {
    cause->victim_lead += kind == cause->victim_kind ? cost : -cost;
    if (cause->victim_lead < 0) {
        cause->victim = wait;
        cause->victim_kind = kind;
        cause->victim_lead = -cause->victim_lead;
    }
}

static void charge(struct reckoning *reckoning, uint32_t lane, uint32_t path, enum excuse excuse,
                   struct cost cost, struct wait_ref wait) {
    struct map *by_path = &reckoning->lanes[lane].cause_by_path;
    struct causes *causes = reckoning->causes;
    uint64_t number = map_get(by_path, map_pair(excuse, path));
    if (number >= causes->list.count) {
        number = causes->list.count;
        map_put(by_path, map_pair(excuse, path), number);
        array_push(&causes->list, (struct cause){.lane = lane,
                                                 .path = path,
                                                 .excuse = excuse,
                                                 .example = wait,
                                                 .victim = wait,
                                                 .victim_kind = reckoning->kind});
    }
    struct cause *cause = &causes->list.items[number];
    vote_for_victim(cause, wait, reckoning->kind, cost.direct);
    if (UNLIKELY(excuse != EXCUSE_NONE))
        causes->excused[wait_at(reckoning->diagnosis->log, wait)->pattern] += cost.direct;
    cause->direct += cost.direct;
    cause->indirect += cost.indirect;
    if (cost.direct + cost.indirect > cause->example_cost) {
        cause->example = wait;
        cause->example_cost = cost.direct + cost.indirect;
    }
}

static struct cost part_of(struct cost cost, double share) {
    return (struct cost){cost.direct * share, cost.indirect * share};
}

static bool is_record_or_later(void *context, const struct replay *replay, size_t step) {
    return replay->steps[step].time > *(const ticks *)context ||
           (step < replay->batch.count && replay->batch.events[step].kind > EVENT_LEAVE);
}

/* The call that the partner enters as the wait ends; of several, the first with a record. */
NEVER_INLINE static uint32_t partner_call(struct reckoning *reckoning, const struct wait *wait) {
    struct query *query = reckoning->query;
    struct call call;
    ticks end = wait->span.end;
    position before = query_step_before(query, wait->partner, end);
    position record = query_search(query, wait->partner, before == NO_POSITION ? 0 : before + 1,
                                   FORWARD, &(struct search){NULL, is_record_or_later, &end});
    position step = SMALLER(record, query_step_before(query, wait->partner, end + 1));
    if (!call_after_step(query, wait->partner, step, INNERMOST, &call))
        return PATH_ROOT;
    struct grafts grafts = {.paths = query->index->paths};
    uint32_t path = continued_path_by_scan(query, &grafts, call.lane, call.enter, call.path);
    grafts_free(&grafts);
    return path;
}

static void pass_back(struct reckoning *reckoning, struct wait_ref ref, struct wait_run run,
                      struct cost per_tick) {
    const struct diagnosis *diagnosis = reckoning->diagnosis;
    uint32_t partner = wait_at(diagnosis->log, ref)->partner;
    const struct lane_waits *other = &diagnosis->log->lanes[partner];
    struct lane_ledger *ledger = &reckoning->lanes[partner];
    /* Where two wait for each other until one tick, one was settled first. It keeps its part. */
    for (; run.end > LARGER(run.first, ledger->unsettled); run.end--)
        charge(reckoning, partner, wait_path(diagnosis, partner, run.end - 1), EXCUSE_NONE,
               part_of(per_tick, (double)range_length(other->waits.items[run.end - 1].span)), ref);
    if (run.first == run.end)
        return;
    if (!ledger->changes)
        ledger->changes = memory_new(other->waits.count, sizeof *ledger->changes);
    double rate = per_tick.direct + per_tick.indirect;
    ledger->changes[run.end - 1].rate += rate;
    ledger->changes[run.end - 1].runs++;
    if (run.first > 0) {
        ledger->changes[run.first - 1].rate -= rate;
        ledger->changes[run.first - 1].runs--;
    }
    for (size_t i = run.first; i < run.end; i++)
        reckoning->in_transit += rate * (double)range_length(other->waits.items[i].span);
}

static void share_out(struct reckoning *reckoning, const struct era *era, struct wait_ref ref,
                      const struct account *account, struct cost cost) {
    const struct wait *wait = wait_at(reckoning->diagnosis->log, ref);
    if (wait->partner == NONE || wait->partner == ref.lane) {
        charge(reckoning, ref.lane, wait_path(reckoning->diagnosis, ref.lane, ref.number),
               EXCUSE_NONE, cost, ref);
        return;
    }
    if (account->lead == 0) {
        charge(reckoning, wait->partner, partner_call(reckoning, wait), EXCUSE_NONE, cost, ref);
        return;
    }
    struct cost per_tick = part_of(cost, 1 / (double)account->lead);
    for (size_t i = 0; i < account->excess_count; i++) {
        const struct excess *excess = &era->excesses.items[account->first_excess + i];
        charge(reckoning, wait->partner, excess->path, excess->excuse,
               part_of(per_tick, (double)excess->time), ref);
    }
    pass_back(reckoning, ref, account->partner_waits, per_tick);
}

static struct account *account_of(const struct era *era, uint32_t lane, size_t number) {
    const struct era_lane *own = &era->lanes[lane];
    return &era->accounts.items[own->first_account + number - own->waits.first];
}

/* The account of the last wait that this one passes cost to, if that is in the era. */
static struct account *debtor_of(const struct era *era, const struct wait *wait,
                                 const struct account *account) {
    struct wait_run run = account->partner_waits;
    if (run.first == run.end || run.end <= era->lanes[wait->partner].waits.first)
        return NULL;
    return account_of(era, wait->partner, run.end - 1);
}

INLINE_CALLS static void settle_last_wait(struct reckoning *reckoning, const struct era *era,
                                          uint32_t lane) {
    struct lane_ledger *ledger = &reckoning->lanes[lane];
    struct wait_ref ref = {lane, --ledger->unsettled};
    const struct wait *wait = wait_at(reckoning->diagnosis->log, ref);
    const struct account *account = account_of(era, lane, ref.number);
    if (ledger->changes) {
        ledger->current.runs += ledger->changes[ref.number].runs;
        /* Or rounding would leave a rate where there is none. */
        ledger->current.rate =
            ledger->current.runs > 0 ? ledger->current.rate + ledger->changes[ref.number].rate : 0;
    }
    const struct selection *selection = &reckoning->causes->selection;
    struct cost cost = {0, LARGER(ledger->current.rate, 0) * (double)range_length(wait->span)};
    if (rank_set_holds(&selection->ranks, rank_of(reckoning->diagnosis->index->definitions, lane)))
        cost.direct = (double)range_overlap(wait->span, selection->window);
    reckoning->kind = map_pair(wait->pattern, wait_path(reckoning->diagnosis, lane, ref.number));
    reckoning->waited += cost.direct;
    reckoning->in_transit -= cost.indirect;
    if (cost.direct + cost.indirect > 0)
        share_out(reckoning, era, ref, account, cost);
    struct account *debtor = debtor_of(era, wait, account);
    if (debtor && --debtor->creditors == 0)
        array_push(&reckoning->ready, wait->partner);
}

static bool has_unsettled(const struct reckoning *reckoning, const struct era *era, uint32_t lane) {
    return reckoning->lanes[lane].unsettled > era->lanes[lane].waits.first;
}

static void settle_ready_lanes(struct reckoning *reckoning, const struct era *era) {
    while (reckoning->ready.count > 0) {
        uint32_t lane = reckoning->ready.items[--reckoning->ready.count];
        while (has_unsettled(reckoning, era, lane) &&
               account_of(era, lane, reckoning->lanes[lane].unsettled - 1)->creditors == 0)
            settle_last_wait(reckoning, era, lane);
    }
}

/* Of the lanes that are stuck, the one whose wait ends last; or NONE. */
static uint32_t latest_unsettled(const struct reckoning *reckoning, const struct era *era) {
    const struct wait_log *log = reckoning->diagnosis->log;
    uint32_t latest = NONE;
    ticks end = 0;
    for (uint32_t lane = 0; lane < log->lane_count; lane++) {
        if (!has_unsettled(reckoning, era, lane))
            continue;
        ticks own = log->lanes[lane].waits.items[reckoning->lanes[lane].unsettled - 1].span.end;
        latest = own > end ? lane : latest;
        end = LARGER(end, own);
    }
    return latest;
}

static void settle_era(struct reckoning *reckoning, const struct era *era) {
    const struct wait_log *log = reckoning->diagnosis->log;
    for (uint32_t lane = 0; lane < log->lane_count; lane++) {
        struct wait_run waits = era->lanes[lane].waits;
        reckoning->lanes[lane].unsettled = waits.end;
        array_push(&reckoning->ready, lane);
        for (size_t i = waits.first; i < waits.end; i++) {
            struct account *debtor =
                debtor_of(era, &log->lanes[lane].waits.items[i], account_of(era, lane, i));
            if (debtor)
                debtor->creditors++;
        }
    }
    settle_ready_lanes(reckoning, era);
    for (uint32_t lane; (lane = latest_unsettled(reckoning, era)) != NONE;) {
        settle_last_wait(reckoning, era, lane);
        array_push(&reckoning->ready, lane);
        settle_ready_lanes(reckoning, era);
    }
}

static ticks end_of_selected_waits(const struct diagnosis *diagnosis,
                                   const struct selection *selection) {
    ticks end = 0;
    for (uint32_t lane = 0; lane < diagnosis->log->lane_count; lane++) {
        const struct lane_waits *own = &diagnosis->log->lanes[lane];
        struct wait_run run = waits_overlapping(own, selection->window);
        if (run.first < run.end &&
            rank_set_holds(&selection->ranks, rank_of(diagnosis->index->definitions, lane)))
            end = LARGER(end, own->waits.items[run.end - 1].span.end);
    }
    return end;
}

/* Before the window, only what is passed back is left, and that dwindles. */
static bool is_done(const struct reckoning *reckoning) {
    const double negligible = LARGER(1e-3, reckoning->waited * 1e-12);
    return reckoning->reached == 0 ||
           (reckoning->reached <= reckoning->causes->selection.window.begin &&
            reckoning->in_transit < negligible);
}

/* One job settles the last batch while the others prepare the next. */
static void work_on_eras(void *context, size_t job, unsigned worker) {
    struct reckoning *reckoning = context;
    if (job > 0) {
        if (!reckoning->scratches[worker])
            reckoning->scratches[worker] =
                era_scratch_new(reckoning->diagnosis, reckoning->query->cancel);
        era_prepare(&reckoning->preparing.eras[job - 1], reckoning->scratches[worker]);
        return;
    }
    for (size_t i = 0; i < reckoning->settling.count && !is_done(reckoning); i++) {
        settle_era(reckoning, &reckoning->settling.eras[i]);
        reckoning->reached = reckoning->settling.eras[i].ends.begin;
    }
}

static void go_back(struct reckoning *reckoning, size_t batch_size, const cancel_token *cancel) {
    struct diagnosis *diagnosis = reckoning->diagnosis;
    time_list edges = era_edges(diagnosis->index);
    ticks next_end = reckoning->reached =
        end_of_selected_waits(diagnosis, &reckoning->causes->selection);
    while (edges.count > 0 && *array_last(&edges) >= next_end)
        edges.count--;
    struct progress progress;
    progress_begin(&progress, diagnosis->whole->display, "finding causes", edges.count);
    /* A narrow window needs only an era or two. */
    for (size_t size = 1; !is_done(reckoning) && !cancelled(cancel);
         size = SMALLER(2 * size, batch_size)) {
        struct era_batch *next = &reckoning->preparing;
        next->count = SMALLER(size, edges.count);
        for (struct era *era = next->eras; era < next->eras + next->count; era++) {
            era->ends = (struct range){edges.items[--edges.count], next_end};
            next_end = era->ends.begin;
        }
        workers_run(diagnosis->threads, 1 + next->count, work_on_eras, reckoning, cancel);
        progress_add(&progress, next->count);
        struct era_batch prepared = *next;
        *next = reckoning->settling;
        reckoning->settling = prepared;
    }
    progress_end(&progress);
    array_free(&edges);
}

static bool is_same_selection(const struct selection *a, const struct selection *b) {
    return a->window.begin == b->window.begin && a->window.end == b->window.end &&
           a->ranks.count == b->ranks.count &&
           memcmp(a->ranks.runs, b->ranks.runs, a->ranks.count * sizeof *a->ranks.runs) == 0;
}

const struct causes *causes_of(struct diagnosis *diagnosis, const struct selection *selection,
                               const cancel_token *cancel) {
    if (diagnosis->causes && is_same_selection(&diagnosis->causes->selection, selection))
        return diagnosis->causes;
    size_t lanes = diagnosis->log->lane_count;
    size_t batch_size = ERAS_PER_THREAD * (size_t)diagnosis->threads;
    struct era *eras = memory_new(2 * batch_size, sizeof *eras);
    struct reckoning reckoning = {.diagnosis = diagnosis,
                                  .causes = memory_new(1, sizeof *reckoning.causes),

                                  .query = query_open(diagnosis->index, cancel),
                                  .lanes = memory_new(lanes, sizeof *reckoning.lanes),
                                  .settling.eras = eras,
                                  .preparing.eras = eras + batch_size};
    reckoning.causes->selection = *selection;
    go_back(&reckoning, batch_size, cancel);
    for (size_t lane = 0; lane < lanes; lane++) {
        free(reckoning.lanes[lane].changes);
        map_free(&reckoning.lanes[lane].cause_by_path);
    }
    for (size_t i = 0; i < 2 * batch_size; i++)
        era_free(&eras[i]);
    free(reckoning.lanes);
    free(eras);
    for (size_t worker = 0; worker < WORKERS_MAX; worker++)
        era_scratch_free(reckoning.scratches[worker]);
    query_close(reckoning.query);
    array_free(&reckoning.ready);

    if (cancelled(cancel)) {
        causes_free(reckoning.causes);
        return NULL;
    }
    causes_free(diagnosis->causes);
    return diagnosis->causes = reckoning.causes;
}

void causes_free(struct causes *causes) {
    if (causes)
        array_free(&causes->list);
    free(causes);
}
