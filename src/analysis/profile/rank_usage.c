#include "analysis/profile/rank_usage.h"

#include "index/metrics/counters.h"

#include <math.h>

/* The increase, or for the peak the highest value. */
static double usage_in_window(struct query *query, uint32_t lane, enum usage_metric metric,
                              struct range window) {
    const struct definitions *definitions = query->index->definitions;
    uint32_t counter = 0;
    while (counter < definitions->counters.count &&
           definitions->counters.items[counter].usage != metric)
        counter++;
    if (counter == definitions->counters.count || window.begin >= window.end)
        return NAN;
    struct counter_bins bins = counter_bins_new(bins_of(window, 1), true);
    counters_add_lane(query, lane, counter, window.end, &bins);
    double usage = metric == PROCESS_PEAK_MEMORY ? bins.value.most : bins.sums[0].increase;
    usage = bins.sums[0].time > 0 ? usage : NAN;
    counter_bins_free(&bins);
    return usage;
}

struct rank_usage rank_usage_of(const struct report_request *request, struct query *query,
                                uint32_t rank) {
    const struct rank *process = &request->trace->definitions->ranks.items[rank];
    struct range whole = trace_range(request->trace);
    struct range window = {
        LARGER(request->selection->window.begin, whole.begin),
        process->lane_count > 0 ? SMALLER(request->selection->window.end, whole.end) : 0};
    return (struct rank_usage){
        usage_in_window(query, process->first_lane, PROCESS_CPU_TIME, window),
        usage_in_window(query, process->first_lane, PROCESS_INVOLUNTARY_SWITCHES, window),
        usage_in_window(query, process->first_lane, PROCESS_PEAK_MEMORY, window),
        process->cores > 0 ? (double)process->cores : NAN};
}

struct rank_usage cluster_usage(const struct rank_usage *by_rank, const index_array *members) {
    struct rank_usage usage = {0, 0, NAN, NAN};
    double recorded = 0;
    array_each(rank, members) {
        const struct rank_usage *own = &by_rank[*rank];
        usage.peak_bytes = fmax(usage.peak_bytes, own->peak_bytes);
        usage.cores = fmin(usage.cores, own->cores);
        if (isnan(own->cpu_seconds))
            continue;
        usage.cpu_seconds += own->cpu_seconds;
        usage.switches += own->switches;
        recorded++;
    }
    usage.cpu_seconds = recorded > 0 ? usage.cpu_seconds / recorded : NAN;
    usage.switches = recorded > 0 ? usage.switches / recorded : NAN;
    return usage;
}

void describe_usage(struct table_schema *schema) {
    static const struct {
        const char *name;
        enum cell_type type;
    } columns[] = {{"cpu_s", CELL_SECONDS},
                   {"switches", CELL_COUNT},
                   {"peak_bytes", CELL_BYTES},
                   {"cores", CELL_COUNT}};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        struct table_column *column = schema_add(schema, columns[i].name, columns[i].type);
        column->optional = column->spare = true;
    }
}

/* A trace may hold any number. */
static void row_rounded(struct row_writer *out, double real) {
    bool fits = real >= 0 && real < 0x1p63;
    row_number(out, fits ? (uint64_t)llround(real) : 0)->absent = !fits;
}

void row_usage(struct row_writer *out, struct rank_usage usage) {
    row_real(out, usage.cpu_seconds);
    row_rounded(out, usage.switches);
    row_rounded(out, usage.peak_bytes);
    row_rounded(out, usage.cores);
}
