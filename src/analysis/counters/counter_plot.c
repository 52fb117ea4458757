#include "analysis/counters/counter_plot.h"

#include "analysis/counters/counter_measure.h"
#include "analysis/counters/counter_names.h"

static bool is_sampled_around(const struct counter_series *series, struct range window) {
    return series->digests.items[0].span.begin < window.end &&
           array_last(&series->digests)->span.end >= window.begin;
}

/* Failing one in the window, it is one in the selected lanes: an empty plot beats an error. */
static uint32_t first_sampled_counter(const struct report_request *request) {
    index_array lanes = counter_read_lanes(request);
    struct query *query = query_open(request->trace->index, request->cancel);
    uint32_t in_window = NONE;
    uint32_t in_lanes = NONE;
    array_each(lane, &lanes) {
        const series_list *list = counters_of_lane(query, *lane);
        array_each(series, list) {
            in_lanes = SMALLER(in_lanes, series->counter);
            if (is_sampled_around(series, request->selection->window))
                in_window = SMALLER(in_window, series->counter);
        }
    }
    query_close(query);
    array_free(&lanes);
    return in_window == NONE ? in_lanes : in_window;
}

bool counter_choose(const struct report_request *request, const char *text,
                    struct counter_choice *choice, struct error *error) {
    const struct definitions *definitions = request->trace->definitions;
    uint32_t counter = NONE;
    uint32_t divisor = NONE;
    if (!counter_check_measure(request, error))
        return false;
    if (definitions->counters.count == 0)
        return fail(error, "the trace has no counters");
    if (!text || !*text)
        counter = first_sampled_counter(request);
    else if (!counter_names_find(definitions, text, &counter, &divisor, error))
        return false;
    if (counter == NONE)
        return fail(error, "no counter has samples in this selection");
    *choice = counter_choice_of(request, counter, divisor);
    return true;
}

void counter_caption(const struct definitions *definitions, const struct counter_choice *choice,
                     buffer *text) {
    const struct counter *counter = &definitions->counters.items[choice->counter];
    buffer_add(text, counter->name);
    if (choice->divisor != NONE) {
        bool mixed = choice->as_rate != choice->divisor_as_rate;
        buffer_format(text, "%s / %s%s", mixed && choice->as_rate ? " per second" : "",
                      definitions->counters.items[choice->divisor].name,
                      mixed && choice->divisor_as_rate ? " per second" : "");
    } else if (*counter->unit) {
        buffer_format(text, " in %s%s", counter->unit, choice->as_rate ? "/s" : "");
    } else if (choice->as_rate) {
        buffer_add(text, " per second");
    }
}

/* A lane with only one side of a ratio would skew it. But a node's power and its threads'
 * instructions never share a lane, so where no lane has both sides, those with either count. */
index_array counter_lanes(const struct report_request *request,
                          const struct counter_choice *choice) {
    index_array lanes = counter_read_lanes(request);
    index_array with_both = {0};
    index_array with_either = {0};
    struct query *query = query_open(request->trace->index, request->cancel);
    array_each(lane, &lanes) {
        const series_list *list = counters_of_lane(query, *lane);
        bool has_counter = series_list_has(list, choice->counter);
        bool has_divisor = series_list_has(list, choice->divisor);
        if (has_counter && has_divisor)
            array_push(&with_both, *lane);
        else if (has_counter || has_divisor)
            array_push(&with_either, *lane);
    }
    query_close(query);
    array_free(&lanes);
    if (with_both.count == 0)
        return with_either;
    array_free(&with_either);
    return with_both;
}

static struct counter_bins sum_lanes(const struct report_request *request, uint32_t counter,
                                     const uint32_t *lanes, size_t lane_count,
                                     const struct bins *bins) {
    struct counter_bins sums = counter_bins_new(*bins, false);
    ticks trace_end = trace_range(request->trace).end;
    struct query *query = query_open(request->trace->index, request->cancel);
    for (size_t i = 0; i < lane_count; i++)
        counters_add_lane(query, lanes[i], counter, trace_end, &sums);
    query_close(query);
    return sums;
}

void counter_over_bins(const struct report_request *request, const struct counter_choice *choice,
                       const uint32_t *lanes, size_t lane_count, const struct bins *bins,
                       double *values) {
    bool is_ratio = choice->divisor != NONE;
    struct counter_bins counter = sum_lanes(request, choice->counter, lanes, lane_count, bins);
    struct counter_bins divisor = {0};
    if (is_ratio)
        divisor = sum_lanes(request, choice->divisor, lanes, lane_count, bins);
    for (uint32_t bin = 0; bin < bins->count; bin++)
        values[bin] = counter_mean(request->trace->definitions, choice, &counter.sums[bin],
                                   is_ratio ? &divisor.sums[bin] : NULL);
    counter_bins_free(&counter);
    counter_bins_free(&divisor);
}
