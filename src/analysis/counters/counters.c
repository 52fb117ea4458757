#include "analysis/counters/counter_totals.h"
#include "analysis/owner.h"

#include <math.h>

struct listing {
    const struct report_request *request;
    struct row_writer *out;
    buffer name;
};

static bool is_ratio(const struct counter_totals *totals) {
    return totals->choice.divisor != NONE;
}

static bool check(const struct report_request *request, struct error *error) {
    if (request->bins > MOST_BINS)
        return fail(error, "there can be at most %d bins", MOST_BINS);
    return is_given(request->subject)
               ? counter_choose(request, request->subject, &(struct counter_choice){0}, error)
               : counter_check_measure(request, error);
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    const struct definitions *definitions = request->trace->definitions;
    size_t counters = definitions_count_counters(definitions);
    schema->if_empty = counters > 0 || is_given(request->subject)
                           ? "No counter samples in this selection."
                       : definitions->counters.count > 0
                           ? "The program has no counters. Try --counter thread_cpu_time."
                           : "The trace has no counters.";
    schema->measure = is_given(request->subject) || counters == 1 ? "mean" : NULL;
    owner_describe(request, schema);
    schema_add(schema, "counter", CELL_TEXT);
    schema_add(schema, "unit", CELL_TEXT)->optional = true;
    if (request->group_by == GROUP_BY_TIME) {
        schema_add(schema, "measure", CELL_TEXT);
        schema_add(schema, "from_s", CELL_INSTANT);
        schema_add(schema, "to_s", CELL_INSTANT);
        schema_add(schema, "mean", CELL_REAL);
    } else {
        struct table_column *mode = schema_add(schema, "mode", CELL_TEXT);
        mode->optional = mode->spare = true;
        schema_add(schema, "measure", CELL_TEXT);
        schema_add(schema, "lanes", CELL_COUNT);
        schema_add(schema, "samples", CELL_COUNT);
        schema_add(schema, "min", CELL_REAL);
        schema_add(schema, "mean", CELL_REAL);
        schema_add(schema, "max", CELL_REAL);
    }
    schema_add(schema, "total", CELL_REAL)->optional = true;
}

static const struct counter *counter_of(const struct listing *listing, uint32_t counter) {
    return &listing->request->trace->definitions->counters.items[counter];
}

static void start_row(struct listing *listing, const struct counter_totals *totals,
                      struct target target, struct row_writer *out) {
    const struct counter *counter = counter_of(listing, totals->choice.counter);
    buffer_clear(&listing->name);
    buffer_add(&listing->name, counter->name);
    if (is_ratio(totals))
        buffer_format(&listing->name, "/%s", counter_of(listing, totals->choice.divisor)->name);
    target.kind = TARGET_COUNTER;
    target.subject = is_ratio(totals) ? NONE : totals->choice.counter;
    owner_start_row(out, totals->owner, target);
    row_text(out, buffer_text(&listing->name));
    row_text(out, counter->unit)->absent = is_ratio(totals) || !*counter->unit;
    if (listing->request->group_by != GROUP_BY_TIME)
        row_text(out, counter_mode_name(counter->mode))->absent = is_ratio(totals);
    row_text(out, is_ratio(totals) ? "ratio" : totals->choice.as_rate ? "rate" : "value");
}

/* The increase of a temperature or of a ratio is not an amount of anything. */
static void finish_row(struct listing *listing, const struct counter_totals *totals,
                       const struct counter_sums *sums, struct row_writer *out) {
    bool is_amount = totals->choice.as_rate ||
                     counter_of(listing, totals->choice.counter)->mode.kind != COUNTER_ABSOLUTE;
    bool is_known = sums->time > 0 || sums->increase != 0;
    row_real(out, is_amount && is_known && !is_ratio(totals) ? sums->increase : NAN);
    row_end(out);
}

static double mean_in_bin(const struct listing *listing, const struct counter_totals *totals,
                          uint32_t bin) {
    return counter_mean(listing->request->trace->definitions, &totals->choice,
                        &totals->counter.sums[bin],
                        is_ratio(totals) ? &totals->divisor.sums[bin] : NULL);
}

static void list_bins(void *context, const struct counter_totals *totals) {
    struct listing *listing = context;
    struct row_writer *out = listing->out;
    for (uint32_t bin = 0; bin < totals->counter.bins.count; bin++) {
        struct range span = bins_range(&totals->counter.bins, bin);
        start_row(listing, totals, (struct target){.span = span}, out);
        row_instant(out, span.begin);
        row_instant(out, span.end);
        row_real(out, mean_in_bin(listing, totals, bin));
        finish_row(listing, totals, &totals->counter.sums[bin], out);
    }
}

/* The two sides of a ratio need not be sampled together, so its extremes are those of its bins. */
static struct extremes extremes_of(const struct listing *listing,
                                   const struct counter_totals *totals) {
    struct extremes extremes = NO_EXTREMES;
    if (is_ratio(totals)) {
        for (uint32_t bin = 0; bin < totals->counter.bins.count; bin++) {
            double ratio = mean_in_bin(listing, totals, bin);
            struct range span = bins_range(&totals->counter.bins, bin);
            if (!isnan(ratio))
                extremes_add(&extremes, &(struct extremes){ratio, ratio, span});
        }
        return extremes;
    }
    extremes = *counter_totals_extremes(totals);
    if (totals->choice.as_rate) {
        extremes.least *= (double)listing->request->trace->definitions->ticks_per_second;
        extremes.most *= (double)listing->request->trace->definitions->ticks_per_second;
    }
    return extremes;
}

static void list_window(void *context, const struct counter_totals *totals) {
    struct listing *listing = context;
    struct row_writer *out = listing->out;
    struct counter_sums sums = counter_bins_total(&totals->counter);
    struct counter_sums divisor_sums = counter_bins_total(&totals->divisor);
    struct extremes extremes = extremes_of(listing, totals);
    struct target target = {.span = extremes.peak};
    if (range_length(target.span) == 0)
        target.span = totals->counter.bins.window;
    if (!is_ratio(totals) && totals->peak_lane != NONE) {
        target.first_lane = totals->peak_lane;
        target.lane_count = 1;
    }
    start_row(listing, totals, target, out);
    row_number(out, totals->lanes);
    row_number(out, sums.samples);
    row_real(out, extremes.least);
    row_real(out, counter_mean(listing->request->trace->definitions, &totals->choice, &sums,
                               &divisor_sums));
    row_real(out, extremes.most);
    finish_row(listing, totals, &sums, out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct range extent = trace_range(request->trace);
    struct range window = {LARGER(request->selection->window.begin, extent.begin),
                           SMALLER(request->selection->window.end, extent.end)};
    struct counter_choice choice = {.divisor = NONE};
    struct error error;
    if (window.begin >= window.end ||
        (is_given(request->subject) && !counter_choose(request, request->subject, &choice, &error)))
        return;
    bool by_time = request->group_by == GROUP_BY_TIME;
    uint32_t bins = request->bins ? request->bins : DEFAULT_BINS;
    struct listing listing = {.request = request, .out = out};
    for_each_counter_totals(request, is_given(request->subject) ? &choice : NULL,
                            bins_of(window, by_time || choice.divisor != NONE ? bins : 1),
                            by_time ? list_bins : list_window, &listing);
    array_free(&listing.name);
}

const struct report counters_report = {
    .name = "counters",
    .summary = "Value or rate of each counter, or a ratio of two",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_BY_OWNER | GROUP_BY_BIT(GROUP_BY_TIME),
    .takes_subject = true,
    .takes_measure = true,
    .check = check,
};
