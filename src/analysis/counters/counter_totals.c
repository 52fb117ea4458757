#include "analysis/counters/counter_totals.h"

#include "analysis/owner.h"

/* Sums of doubles depend on their grouping, so the threads must not decide it. A round bounds the
 * memory that waits to be merged. */
enum { LANES_PER_PIECE = 8, PIECES_PER_ROUND = 64 };

struct source {
    uint32_t owner;
    uint32_t counter;
    uint32_t lane;
};

typedef ARRAY(struct source) source_list;

/* Some lanes of one owner and counter. */
struct piece {
    const struct source *sources;
    size_t count;
    bool is_last; /* Of that owner and counter. */
    struct counter_totals totals;
};

struct summing {
    const struct report_request *request;
    uint32_t divisor;
    struct bins bins;
    ticks trace_end;
    struct piece pieces[PIECES_PER_ROUND];
    struct counter_totals merged; /* Zeroed between one owner and counter and the next. */
};

static int compare_sources(const void *left, const void *right) {
    const struct source *a = left;
    const struct source *b = right;
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return COMPARE(map_pair(a->counter, a->lane), map_pair(b->counter, b->lane));
}

static source_list list_sources(const struct report_request *request,
                                const struct counter_choice *choice) {
    source_list sources = {0};
    index_array lanes = choice ? counter_lanes(request, choice) : counter_read_lanes(request);
    struct query *query = query_open(request->trace->index, request->cancel);
    array_each(lane, &lanes) {
        uint32_t owner = owner_of_lane(request, *lane);
        if (choice) {
            array_push(&sources, (struct source){owner, choice->counter, *lane});
            continue;
        }
        const series_list *list = counters_of_lane(query, *lane);
        for (size_t i = 0; i < list->count; i++)
            if ((i == 0 || list->items[i].counter != list->items[i - 1].counter) &&
                request->trace->definitions->counters.items[list->items[i].counter].usage ==
                    NO_USAGE)
                array_push(&sources, (struct source){owner, list->items[i].counter, *lane});
    }
    query_close(query);
    array_free(&lanes);
    array_sort(&sources, compare_sources);
    return sources;
}

static struct piece piece_at(const source_list *sources, size_t first) {
    struct piece piece = {.sources = &sources->items[first]};
    while (!piece.is_last && piece.count < LANES_PER_PIECE) {
        const struct source *next = &piece.sources[++piece.count];
        piece.is_last = first + piece.count == sources->count ||
                        next->owner != piece.sources->owner ||
                        next->counter != piece.sources->counter;
    }
    return piece;
}

static void totals_free(struct counter_totals *totals) {
    counter_bins_free(&totals->counter);
    counter_bins_free(&totals->divisor);
    *totals = (struct counter_totals){0};
}

/* Consumes `more`. */
static void merge(struct counter_totals *totals, struct counter_totals *more) {
    if (!totals->counter.sums) {
        *totals = *more;
        *more = (struct counter_totals){0};
        return;
    }
    totals->lanes += more->lanes;
    for (uint32_t bin = 0; bin < more->counter.bins.count; bin++)
        counter_sums_add(&totals->counter.sums[bin], &more->counter.sums[bin]);
    for (uint32_t bin = 0; bin < more->divisor.bins.count; bin++)
        counter_sums_add(&totals->divisor.sums[bin], &more->divisor.sums[bin]);
    bool higher_value = extremes_add(&totals->counter.value, &more->counter.value);
    bool higher_rate = extremes_add(&totals->counter.rate, &more->counter.rate);
    if (totals->choice.as_rate ? higher_rate : higher_value)
        totals->peak_lane = more->peak_lane;
    totals_free(more);
}

static bool is_empty(const struct counter_bins *bins) {
    struct counter_sums total = counter_bins_total(bins);
    return counter_sums_are_empty(&total);
}

static struct counter_totals sum_lane(const struct summing *summing, const struct source *source,
                                      struct query *query) {
    struct counter_totals totals = {
        .owner = source->owner,
        .choice = counter_choice_of(summing->request, source->counter, summing->divisor),
        .counter = counter_bins_new(summing->bins, true),
    };
    counters_add_lane(query, source->lane, source->counter, summing->trace_end, &totals.counter);
    if (summing->divisor != NONE) {
        totals.divisor = counter_bins_new(summing->bins, true);
        counters_add_lane(query, source->lane, summing->divisor, summing->trace_end,
                          &totals.divisor);
    }
    const struct extremes *extremes = counter_totals_extremes(&totals);
    totals.lanes = !is_empty(&totals.counter) || !is_empty(&totals.divisor);
    totals.peak_lane = extremes->least <= extremes->most ? source->lane : NONE;
    return totals;
}

static void sum_piece(void *context, size_t job, struct query *query) {
    struct summing *summing = context;
    struct piece *piece = &summing->pieces[job];
    for (size_t i = 0; i < piece->count; i++) {
        struct counter_totals lane = sum_lane(summing, &piece->sources[i], query);
        merge(&piece->totals, &lane);
    }
}

static void merge_round(struct summing *summing, size_t pieces, counter_totals_handler *handle,
                        void *context) {
    struct counter_totals *merged = &summing->merged;
    for (struct piece *piece = summing->pieces; piece < summing->pieces + pieces; piece++) {
        merge(merged, &piece->totals);
        if (!piece->is_last)
            continue;
        if (!cancelled(summing->request->cancel) && !is_empty(&merged->counter) &&
            (summing->divisor == NONE || !is_empty(&merged->divisor)))
            handle(context, merged);
        totals_free(merged);
    }
}

void for_each_counter_totals(const struct report_request *request,
                             const struct counter_choice *choice, struct bins bins,
                             counter_totals_handler *handle, void *context) {
    const struct trace *trace = request->trace;
    source_list sources = list_sources(request, choice);
    struct summing summing = {.request = request,
                              .divisor = choice ? choice->divisor : NONE,
                              .bins = bins,
                              .trace_end = trace_range(trace).end};
    for (size_t next = 0; next < sources.count && !cancelled(request->cancel);) {
        size_t pieces = 0;
        for (; pieces < PIECES_PER_ROUND && next < sources.count; pieces++) {
            summing.pieces[pieces] = piece_at(&sources, next);
            next += summing.pieces[pieces].count;
        }
        queries_run(trace->index, trace->threads, pieces, sum_piece, &summing, request->cancel);
        merge_round(&summing, pieces, handle, context);
    }
    totals_free(&summing.merged);
    array_free(&sources);
}
