#include "analysis/counters/counter_measure.h"

#include "base/text/suggest.h"

#include <math.h>
#include <strings.h>

bool counter_check_measure(const struct report_request *request, struct error *error) {
    static const char *const names[] = {"value", "rate"};
    size_t chosen = 0;
    return !is_given(request->measure) ||
           choose_word(request->measure, names, COUNT_OF(names), "measure", &chosen, error);
}

static bool is_rate(const struct report_request *request, uint32_t counter) {
    if (is_given(request->measure))
        return strcasecmp(request->measure, "rate") == 0;
    return request->trace->definitions->counters.items[counter].mode.kind != COUNTER_ABSOLUTE;
}

struct counter_choice counter_choice_of(const struct report_request *request, uint32_t counter,
                                        uint32_t divisor) {
    return (struct counter_choice){counter, divisor, is_rate(request, counter),
                                   divisor != NONE && is_rate(request, divisor)};
}

static void read_lane(void *context, size_t job, struct query *query) {
    const index_array *lanes = context;
    counters_of_lane(query, lanes->items[job]);
}

index_array counter_read_lanes(const struct report_request *request) {
    const struct trace *trace = request->trace;
    index_array lanes = {0};
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
        if (tree_kinds(index_tree(trace->index, lane)) & kind_bit(EVENT_COUNTER) &&
            request_holds_lane(request, lane))
            array_push(&lanes, lane);
    if (lanes.count > 0)
        queries_run(trace->index, trace->threads, lanes.count, read_lane, &lanes, request->cancel);
    return lanes;
}

/* Where samples cover no time, as a single one does, they are all that is known of the value. */
static double mean_of(const struct definitions *definitions, const struct counter_sums *sums,
                      bool as_rate) {
    if (sums->time == 0)
        return as_rate || sums->samples == 0 ? NAN : sums->sample_sum / (double)sums->samples;
    return as_rate ? sums->increase / sums->time * (double)definitions->ticks_per_second
                   : sums->integral / sums->time;
}

/* A rate or a value, integrated over seconds. */
static double amount_of(const struct definitions *definitions, const struct counter_sums *sums,
                        bool as_rate) {
    return as_rate ? sums->increase : sums->integral / (double)definitions->ticks_per_second;
}

static double ratio_of(const struct definitions *definitions, const struct counter_choice *choice,
                       const struct counter_sums *sums, const struct counter_sums *divisor_sums) {
    if (sums->time > 0 && divisor_sums->time > 0)
        return amount_of(definitions, sums, choice->as_rate) /
               amount_of(definitions, divisor_sums, choice->divisor_as_rate);
    return mean_of(definitions, sums, choice->as_rate) /
           mean_of(definitions, divisor_sums, choice->divisor_as_rate);
}

double counter_mean(const struct definitions *definitions, const struct counter_choice *choice,
                    const struct counter_sums *sums, const struct counter_sums *divisor_sums) {
    double mean = choice->divisor == NONE ? mean_of(definitions, sums, choice->as_rate)
                                          : ratio_of(definitions, choice, sums, divisor_sums);
    return isfinite(mean) ? mean : NAN;
}
