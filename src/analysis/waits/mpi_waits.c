/* Reads every rank's MPI operations, pairs them, and turns each call's latest partners into waits.
 */
#include "analysis/waits/mpi_operations.h"

struct mpi_search {
    struct wait_search *search;
    struct mpi_operations *ranks;
    index_array collective_keys;
};

/* The latest entry that a call depends on. */
struct claim {
    ticks until;
    uint32_t partner;
    uint32_t pattern;
};

enum { BY_SENDER, BY_RECEIVER, BY_COLLECTIVE, CLAIMS };

struct call_claims {
    struct claim claims[CLAIMS];
    ticks earliest_send; /* Of the messages that it receives; later, that later calls do. */
};

static void read_rank(void *context, size_t rank, unsigned worker) {
    (void)worker;
    struct mpi_search *mpi = context;
    mpi->ranks[rank] = mpi_operations_read(mpi->search, (uint32_t)rank);
}

static void list_collective_keys(struct mpi_search *mpi) {
    struct map seen = {0};
    for (size_t rank = 0; rank < mpi->search->index->definitions->ranks.count; rank++)
        array_each(run, &mpi->ranks[rank].collectives.runs)
            if (map_add(&seen, run->key, 0))
                array_push(&mpi->collective_keys, run->key);
    map_free(&seen);
}

/* Collectives first, since one communicator's are one job. */
static void pair_operations(void *context, size_t job, unsigned worker) {
    (void)worker;
    const struct mpi_search *mpi = context;
    if (job < mpi->collective_keys.count)
        pair_collectives(mpi->search->index->definitions, mpi->ranks,
                         mpi->collective_keys.items[job]);
    else
        pair_receives(mpi->ranks, (uint32_t)(job - mpi->collective_keys.count));
}

static void raise_claim(struct claim *claim, const struct mpi_end *end, unsigned pattern) {
    if (end->entered > claim->until || (end->entered == claim->until && end->lane < claim->partner))
        *claim = (struct claim){end->entered, end->lane, pattern};
}

static void claim_messages(struct wait_gaps *gaps, const struct mpi_operations *operations,
                           struct call_claims *calls) {
    uint64_t paired = 0;
    for (size_t i = 0; i < operations->receives.count; i++) {
        const struct mpi_end *receive = &operations->receives.ends[i];
        paired += is_paired(receive);
        if (!is_paired(receive) || receive->call == NO_CALL)
            continue;
        struct call_claims *call = &calls[receive->call];
        raise_claim(&call->claims[BY_SENDER], receive, WAIT_LATE_SENDER);
        call->earliest_send = SMALLER(call->earliest_send, receive->entered);
    }
    gaps->messages += paired;
    gaps->unmatched_receives += operations->receives.count - paired;
    paired = 0;
    for (size_t i = 0; i < operations->sends.count; i++) {
        const struct mpi_end *send = &operations->sends.ends[i];
        paired += is_paired(send);
        if (is_paired(send) && send->call != NO_CALL &&
            send->entered < operations->calls.items[send->call].span.end)
            raise_claim(&calls[send->call].claims[BY_RECEIVER], send, WAIT_LATE_RECEIVER);
    }
    gaps->unmatched_sends += operations->sends.count - paired;
}

static void claim_collectives(const struct wait_search *search,
                              const struct mpi_operations *operations, const struct end_run *run,
                              struct call_claims *calls) {
    const struct communicator *communicator =
        &search->index->definitions->communicators.items[communicator_of_key(run->key)];
    uint64_t left_out = 0;
    for (size_t i = run->first; i < run->first + run->count && !communicator->self; i++) {
        const struct mpi_end *part = &operations->collectives.ends[i];
        unsigned pattern = collective_pattern(part);
        left_out += !is_paired(part) && pattern != WAIT_PATTERNS;
        if (!is_paired(part) || part->call == NO_CALL)
            continue;
        const struct mpi_call *call = &operations->calls.items[part->call];
        raise_claim(&calls[part->call].claims[BY_COLLECTIVE], part, pattern);
        if (pattern == WAIT_BARRIER || pattern == WAIT_NXN)
            add_sync_point(search, call->lane, SMALLER(part->entered, call->span.end),
                           communicator->comm_group);
    }
    search->log->gaps.collective_calls += left_out;
}

static void note_unpaired_calls(struct wait_log *log, const struct mpi_operations *operations,
                                const struct end_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (is_paired(&list->ends[i]) || list->ends[i].call == NO_CALL)
            continue;
        const struct mpi_call *call = &operations->calls.items[list->ends[i].call];
        array_push(&log->lanes[call->lane].unpaired_calls, call->span.begin);
    }
}

static void look_ahead_for_sends(const struct rank *process, const mpi_calls *list,
                                 struct call_claims *calls) {
    ticks *earliest = memory_new(process->lane_count, sizeof *earliest);
    for (uint32_t i = 0; i < process->lane_count; i++)
        earliest[i] = UINT64_MAX;
    for (size_t i = list->count; i-- > 0;) {
        ticks *later = &earliest[list->items[i].lane - process->first_lane];
        ticks own = calls[i].earliest_send;
        calls[i].earliest_send = *later;
        *later = SMALLER(*later, own);
    }
    free(earliest);
}

static void add_waits_of_call(const struct wait_search *search, const struct mpi_call *call,
                              const struct call_claims *claims) {
    ticks begin = call->span.begin;
    for (const struct claim *claim = claims->claims; claim < claims->claims + CLAIMS; claim++) {
        struct range span = {begin, SMALLER(claim->until, call->span.end)};
        if (span.end <= begin)
            continue;
        bool wrong_order =
            claim->pattern == WAIT_LATE_SENDER && claims->earliest_send < claim->until;
        array_push(&search->log->lanes[call->lane].waits,
                   (struct wait){span, claim->partner, call->path, claim->pattern % 16, false,
                                 call->has_callees, wrong_order});
        begin = span.end;
    }
}

static void find_waits_of_rank(void *context, size_t rank, unsigned worker) {
    (void)worker;
    const struct mpi_search *mpi = context;
    struct mpi_operations *operations = &mpi->ranks[rank];
    struct call_claims *calls = memory_resize(NULL, operations->calls.count, sizeof *calls);
    for (size_t i = 0; i < operations->calls.count; i++)
        calls[i] = (struct call_claims){.earliest_send = UINT64_MAX};
    claim_messages(&mpi->search->log->gaps, operations, calls);
    array_each(run, &operations->collectives.runs)
        claim_collectives(mpi->search, operations, run, calls);
    note_unpaired_calls(mpi->search->log, operations, &operations->sends);
    note_unpaired_calls(mpi->search->log, operations, &operations->receives);
    note_unpaired_calls(mpi->search->log, operations, &operations->collectives);
    look_ahead_for_sends(&mpi->search->index->definitions->ranks.items[rank], &operations->calls,
                         calls);
    for (size_t i = 0; i < operations->calls.count; i++)
        if (!operations->calls.items[i].only_tests)
            add_waits_of_call(mpi->search, &operations->calls.items[i], &calls[i]);
    free(calls);
    mpi_operations_free(operations);
}

void find_mpi_waits(struct wait_search *search) {
    size_t ranks = search->index->definitions->ranks.count;
    struct mpi_search mpi = {.search = search, .ranks = memory_new(ranks, sizeof *mpi.ranks)};
    workers_run(search->threads, ranks, read_rank, &mpi, search->cancel);
    list_collective_keys(&mpi);
    workers_run(search->threads, mpi.collective_keys.count + ranks, pair_operations, &mpi,
                search->cancel);
    workers_run(search->threads, ranks, find_waits_of_rank, &mpi, search->cancel);
    for (size_t rank = 0; rank < ranks; rank++)
        mpi_operations_free(&mpi.ranks[rank]);
    free(mpi.ranks);
    array_free(&mpi.collective_keys);
}
