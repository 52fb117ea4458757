/* How long each lock is held and waited for. */
#include "index/threads/locks.h"
#include "analysis/report.h"

struct lock_figures {
    uint64_t lock;
    uint64_t acquisitions;
    uint64_t threads;
    uint128 held;
    uint128 waited;
    struct range longest;
    uint32_t longest_lane;
};

typedef ARRAY(struct lock_figures) lock_list;

static void describe(const struct report_request *request, struct table_schema *schema) {
    (void)request;
    schema_add(schema, "rank", CELL_ID);
    schema_add(schema, "paradigm", CELL_TEXT);
    schema_add(schema, "lock", CELL_ID);
    schema_add(schema, "acquisitions", CELL_COUNT);
    schema_add(schema, "threads", CELL_COUNT);
    schema_add(schema, "held_s", CELL_LENGTH);
    schema_add(schema, "longest_s", CELL_LENGTH);
    schema_add(schema, "wait_s", CELL_LENGTH);
    schema->measure = "wait_s";
    schema->if_empty = "No locks in this selection.";
}

/* Takes the turns of one lock. */
static struct lock_figures sum_turns(struct query *query, const struct lock_hold *first,
                                     const struct lock_hold *end, struct range window) {
    struct lock_figures figures = {.lock = first->lock,
                                   .longest = range_within(first->span, window),
                                   .longest_lane = first->lane};
    struct map lanes = {0};
    for (const struct lock_hold *hold = first; hold < end; hold++) {
        ticks waited = 0;
        if (hold > first && hold[-1].released && hold[-1].order + 1 == hold->order) {
            struct range asking = {hold->asked, hold->span.begin};
            waited = range_overlap(
                lock_wait(query, hold->lane, hold->step, asking, hold[-1].span.end), window);
        }
        struct range held = range_within(hold->span, window);
        bool is_held = range_length(held) > 0 || range_holds(window, hold->span.begin);
        if (is_held || waited > 0)
            map_add(&lanes, hold->lane, 0);
        figures.acquisitions += is_held;
        figures.held += range_length(held);
        figures.waited += waited;
        if (range_length(held) > range_length(figures.longest)) {
            figures.longest = held;
            figures.longest_lane = hold->lane;
        }
    }
    figures.threads = lanes.count;
    map_free(&lanes);
    return figures;
}

static int compare_most_waited_first(const void *left, const void *right) {
    const struct lock_figures *a = left;
    const struct lock_figures *b = right;
    return a->waited != b->waited ? COMPARE(b->waited, a->waited) : COMPARE(a->lock, b->lock);
}

static void sum_rank(const struct report_request *request, uint32_t rank, struct query *query,
                     void *by_rank) {
    lock_list *locks = (lock_list *)by_rank + rank;
    struct range window = request->selection->window;
    lock_holds holds = lock_holds_in_window(query, rank, window);
    for (size_t first = 0, end = 0; first < holds.count; first = end) {
        while (end < holds.count && holds.items[end].lock == holds.items[first].lock)
            end++;
        struct lock_figures figures =
            sum_turns(query, holds.items + first, holds.items + end, window);
        if (figures.threads > 0)
            array_push(locks, figures);
    }
    array_sort(locks, compare_most_waited_first);
    array_free(&holds);
}

static void hand_over(size_t rank, const struct lock_figures *lock, struct row_writer *out) {
    row_start(out, span_target(lock->longest_lane, lock->longest));
    row_number(out, rank);
    row_text(out, lock_paradigm(lock->lock));
    row_number(out, lock_number(lock->lock));
    row_number(out, lock->acquisitions);
    row_number(out, lock->threads);
    row_number(out, lock->held);
    row_number(out, range_length(lock->longest));
    row_number(out, lock->waited);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct trace *trace = request->trace;
    size_t ranks = trace->definitions->ranks.count;
    lock_list *by_rank = memory_new(ranks, sizeof *by_rank);
    /* Hiding the call that acquires a lock does not change how long it waited. */
    request_each_rank(request, index_unfiltered(trace->index), sum_rank, by_rank);
    for (size_t rank = 0; rank < ranks; rank++) {
        array_each(lock, &by_rank[rank])
            if (row_offer(out))
                hand_over(rank, lock, out);
        array_free(&by_rank[rank]);
    }
    free(by_rank);
}

const struct report locks_report = {
    .name = "locks",
    .summary = "Time holding and awaiting each lock",
    .describe = describe,
    .run = run,
};
