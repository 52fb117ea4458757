/* Counters: known answers for each mode, and random and real traces against brute force. */
#include "analysis/counters/counter_plot.h"
#include "base/text/text.h"
#include "index/filter/filtered.h"
#include "index/metrics/counters.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/brute_force_counters.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/rng.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/trace_writer.h"

#include <math.h>
#include <string.h>

static const struct selection everything = {.window = {0, UINT64_MAX}};

struct member {
    const char *name;
    OTF2_MetricMode mode;
    const char *unit;
    int exponent;
    bool binary;
};

/* A member, and a class of the same id that holds it alone. */
static void define(struct trace_writer *trace_writer, uint32_t id, struct member member) {
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    uint32_t name = trace_writer_string(trace_writer, member.name);
    uint32_t unit = member.unit ? trace_writer_string(trace_writer, member.unit) : 0;
    OTF2_GlobalDefWriter_WriteMetricMember(
        writer, id, name, 0, OTF2_METRIC_TYPE_OTHER, member.mode, OTF2_TYPE_DOUBLE,
        member.binary ? OTF2_BASE_BINARY : OTF2_BASE_DECIMAL, member.exponent, unit);
    OTF2_GlobalDefWriter_WriteMetricClass(writer, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

static void record(struct trace_writer *writer, uint32_t location, ticks time, uint32_t metric,
                   OTF2_Type type, OTF2_MetricValue value) {
    OTF2_EvtWriter_Metric(trace_writer_events(writer, location), NULL, time, metric, 1, &type,
                          &value);
}

static void sample(struct trace_writer *writer, uint32_t location, ticks time, uint32_t metric,
                   double value) {
    record(writer, location, time, metric, OTF2_TYPE_DOUBLE,
           (OTF2_MetricValue){.floating_point = value});
}

/* A tick is a second. */
static struct trace_writer *slow_trace_writer(uint32_t ranks) {
    struct trace_writer *writer = trace_writer_new(ranks);
    trace_writer_set_clock(writer, 1);
    return writer;
}

static struct report_request request_of(const struct trace *trace) {
    return (struct report_request){.trace = trace, .selection = &everything};
}

static void check_rows(struct report_request request, const char *wanted) {
    check_csv_rows("counters", &request, wanted);
}

static void check_near(const char *what, double actual, long double wanted, long double scale) {
    bool agrees = isfinite(wanted) ? fabsl(actual - wanted) <= 1e-9L * (fabsl(wanted) + scale)
                                   : isnan(actual);
    if (!agrees)
        check_failed(__FILE__, __LINE__, "%s is %.17g, not %.17Lg", what, actual, wanted);
}

static void check_cell(const struct kept_table *table, size_t row, const char *column,
                       long double wanted, long double scale) {
    const struct cell *cell = table_cell(table, row, column);
    check_near(column, cell->absent ? NAN : cell->real, wanted, scale);
}

/* Samples of 10, 30 and 70 at 0, 10 and 20 s; the window is from 5 to 30 s. */
static const struct {
    OTF2_MetricMode mode;
    const char *by_default;
    const char *other_measure;
    const char *other_row;
} modes[] = {
    {OTF2_METRIC_ACCUMULATED_START, "c,,accumulated_start,rate,1,2,2,3.33333333333333,4,50\n",
     "value", "c,,accumulated_start,value,1,2,20,41.6666666666667,70,50\n"},
    {OTF2_METRIC_ACCUMULATED_POINT, "c,,accumulated_point,rate,1,2,2,3.33333333333333,4,50\n",
     "Value", "c,,accumulated_point,value,1,2,20,41.6666666666667,70,50\n"},
    {OTF2_METRIC_ACCUMULATED_LAST, "c,,accumulated_last,rate,1,2,3,5.66666666666667,7,85\n",
     "value", "c,,accumulated_last,value,1,2,30,56.6666666666667,70,85\n"},
    {OTF2_METRIC_ACCUMULATED_NEXT, "c,,accumulated_next,rate,1,2,1,2.33333333333333,3,35\n",
     "value", "c,,accumulated_next,value,1,2,10,23.3333333333333,70,35\n"},
    {OTF2_METRIC_RELATIVE_POINT, "c,,relative_point,rate,1,2,3,5.66666666666667,7,85\n", "value",
     "c,,relative_point,value,1,2,30,56.6666666666667,70,85\n"},
    {OTF2_METRIC_RELATIVE_LAST, "c,,relative_last,rate,1,2,3,5.66666666666667,7,85\n", "value",
     "c,,relative_last,value,1,2,30,56.6666666666667,70,85\n"},
    {OTF2_METRIC_RELATIVE_NEXT, "c,,relative_next,rate,1,2,1,2.33333333333333,3,35\n", "value",
     "c,,relative_next,value,1,2,10,23.3333333333333,70,35\n"},
    {OTF2_METRIC_ABSOLUTE_POINT, "c,,absolute_point,value,1,2,10,23.3333333333333,70,\n", "RATE",
     "c,,absolute_point,rate,1,2,2,3.33333333333333,4,50\n"},
    {OTF2_METRIC_ABSOLUTE_LAST, "c,,absolute_last,value,1,2,30,56.6666666666667,70,\n", "rate",
     "c,,absolute_last,rate,1,2,2,3.33333333333333,4,50\n"},
    {OTF2_METRIC_ABSOLUTE_NEXT, "c,,absolute_next,value,1,2,10,42,70,\n", "rate",
     "c,,absolute_next,rate,1,2,0,2,4,50\n"},
};

TEST(each_mode_has_its_known_answer) {
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        struct trace_writer *writer = slow_trace_writer(1);
        define(writer, 0, (struct member){.name = "c", .mode = modes[i].mode});
        sample(writer, 0, 0, 0, 10);
        sample(writer, 0, 10, 0, 30);
        sample(writer, 0, 20, 0, 70);
        trace_writer_call(writer, 0, 20, 40, "work");
        struct trace *trace = trace_writer_load(writer);
        struct report_request request = {.trace = trace,
                                         .selection = &(struct selection){.window = {5, 30}}};
        check_rows(request, modes[i].by_default);
        request.measure = modes[i].other_measure;
        check_rows(request, modes[i].other_row);
        trace_close(trace);
    }
}

TEST(odd_samples_do_not_spoil_figures) {
    struct trace_writer *writer = slow_trace_writer(1);
    define(writer, 0, (struct member){.name = "tied"});
    define(writer, 1, (struct member){.name = "single", .mode = OTF2_METRIC_ABSOLUTE_POINT});
    define(writer, 2, (struct member){.name = "single rate"});
    define(writer, 3, (struct member){.name = "huge"});
    define(writer, 4,
           (struct member){.name = "signed", .unit = "B", .exponent = 10, .binary = true});
    define(writer, 5, (struct member){.name = "never sampled"});
    const double tied[][2] = {{0, 0}, {1, NAN}, {2, 4}, {2, 6}, {3, INFINITY}, {4, 12}};
    for (size_t i = 0; i < COUNT_OF(tied); i++)
        sample(writer, 0, (ticks)tied[i][0], 0, tied[i][1]);
    sample(writer, 0, 4, 1, 7);
    sample(writer, 0, 4, 2, 7);
    sample(writer, 0, 4, 99, 7);
    record(writer, 0, 5, 3, OTF2_TYPE_UINT64, (OTF2_MetricValue){.unsigned_int = UINT64_MAX - 3});
    record(writer, 0, 6, 3, OTF2_TYPE_UINT64, (OTF2_MetricValue){.unsigned_int = UINT64_MAX});
    record(writer, 0, 6, 4, OTF2_TYPE_INT64, (OTF2_MetricValue){.signed_int = 1});
    record(writer, 0, 7, 4, OTF2_TYPE_INT64, (OTF2_MetricValue){.signed_int = -1});
    struct trace *trace = trace_writer_load(writer);
    check_rows(request_of(trace), "tied,,accumulated_start,rate,1,4,2,3,3,12\n"
                                  "single,,absolute_point,value,1,1,7,7,7,\n"
                                  "single rate,,accumulated_start,rate,1,1,,,,\n"
                                  "huge,,accumulated_start,rate,1,2,3,3,3,3\n"
                                  "signed,B,accumulated_start,rate,1,2,-2048,-2048,-2048,-2048\n");
    trace_close(trace);
}

TEST(members_merge_by_name_unless_they_differ) {
    struct trace_writer *writer = slow_trace_writer(1);
    OTF2_MetricMode mode = OTF2_METRIC_ABSOLUTE_POINT;
    define(writer, 0, (struct member){.name = "power", .mode = mode, .unit = "W"});
    define(writer, 1, (struct member){.name = "power", .mode = mode, .unit = "W", .exponent = 3});
    define(writer, 2, (struct member){.name = "power", .mode = mode, .unit = "hp"});
    for (uint32_t metric = 0; metric < 3; metric++)
        sample(writer, 0, 0, metric, 2);
    struct trace *trace = trace_writer_load(writer);
    check_rows(request_of(trace), "power,W,absolute_point,value,1,2,2,1001,2000,\n"
                                  "power #2,hp,absolute_point,value,1,1,2,2,2,\n");
    trace_close(trace);
}

TEST(corrupt_and_undefined_records_are_left_out) {
    struct trace_writer *trace_writer = slow_trace_writer(1);
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    define(trace_writer, 0, (struct member){.name = "c"});
    OTF2_GlobalDefWriter_WriteMetricClass(writer, 1, 2, (uint32_t[]){77, 0}, 0, 0);
    OTF2_GlobalDefWriter_WriteMetricInstance(writer, 2, 2, 0, OTF2_SCOPE_LOCATION, 0);
    const char *folder = trace_writer_finish(trace_writer);
    struct raw_events raw = {0};
    raw_time(&raw, 0);
    RAW_BYTES(&raw, "\x1f\x09\x01\x01\x02\x04\x01\x63\x04\x01\x05", 1); /* Class 1: 99, 5. */
    raw_time(&raw, 1);
    RAW_BYTES(&raw, "\x1f\x08\x01\x01\x02\x04\x01\x63\x04\x07", 1);     /* Cut short. */
    RAW_BYTES(&raw, "\x1f\x09\x01\x01\x02\x04\x01\x63\x0b\x01\x50", 1); /* A string. */
    RAW_BYTES(&raw, "\x1f\x06\x01\x02\x01\x04\x01\x63", 1);             /* An instance of itself. */
    raw_time(&raw, 2);
    RAW_BYTES(&raw, "\x1f\x0c\x01\x01\x03\x04\x01\x63\x04\x01\x09\x04\x01\x63",
              1); /* One too many. */
    raw_save(&raw, path_in(folder, "run/0.evt"));
    struct trace *trace = load_trace(folder, 1);
    check_rows(request_of(trace), "c,,accumulated_start,rate,1,2,2,2,2,4\n");
    trace_close(trace);
}

enum { INSTRUCTIONS, CYCLES, WATTS, REFERENCE_CYCLES };

/* Rank 2 has only instructions, and rank 3 only power. */
static struct trace *load_machine(void) {
    struct trace_writer *writer = slow_trace_writer(4);
    define(writer, INSTRUCTIONS, (struct member){.name = "instructions"});
    define(writer, CYCLES, (struct member){.name = "cycles"});
    define(writer, WATTS,
           (struct member){.name = "host/watts", .mode = OTF2_METRIC_ABSOLUTE_LAST, .unit = "W"});
    define(writer, REFERENCE_CYCLES, (struct member){.name = "ref-cycles"});
    const double instructions[3][3] = {{0, 100, 300}, {0, 300, 900}, {0, 400, 800}};
    for (uint32_t step = 0; step < 3; step++) {
        for (uint32_t rank = 0; rank < 3; rank++)
            sample(writer, rank, 100 + 10 * step, INSTRUCTIONS, instructions[rank][step]);
        sample(writer, 0, 100 + 10 * step, CYCLES, 100 * step);
        sample(writer, 1, 100 + 10 * step, CYCLES, 300 * step);
        sample(writer, 3, 100 + 10 * step, WATTS, 50);
    }
    return trace_writer_load(writer);
}

TEST(a_ratio_is_that_of_the_sums) {
    struct trace *trace = load_machine();
    struct report_request request = request_of(trace);
    request.selection = &(struct selection){.window = {100, 120}};
    request.subject = "instructions/cycles";
    check_rows(request, "instructions/cycles,,,ratio,2,4,1,1.5,2,\n");
    request.group_by = GROUP_BY_TIME;
    request.bins = 2;
    check_rows(request, "instructions/cycles,,ratio,0.000000000,10.000000000,1,\n"
                        "instructions/cycles,,ratio,10.000000000,20.000000000,2,\n");
    request.group_by = GROUP_BY_NONE;
    request.bins = 0;
    request.subject = "INSTR / host/watts";
    check_rows(request, "instructions/host/watts,,,ratio,4,6,1.6,2,2.4,\n");
    trace_close(trace);
}

TEST(a_row_points_at_its_peak) {
    struct trace *trace = load_machine();
    struct report_request request = request_of(trace);
    struct kept_table table = table_keep("counters", &request);
    struct target peak = table.targets.items[0];
    check(peak.kind == TARGET_COUNTER && peak.subject == INSTRUCTIONS);
    check(peak.first_lane == 1 && peak.lane_count == 1);
    check(peak.span.begin == 110 && peak.span.end == 120);
    check(table.schema.measure == NULL);
    kept_table_free(&table);
    trace_close(trace);
}

static void check_choice(const struct report_request *request, const char *text,
                         const char *wanted) {
    struct counter_choice choice;
    struct error error;
    buffer caption = {0};
    if (counter_choose(request, text, &choice, &error))
        counter_caption(request->trace->definitions, &choice, &caption);
    else
        buffer_add(&caption, error.message);
    assert_string_equal(buffer_text(&caption), wanted);
    array_free(&caption);
}

TEST(names_are_found_or_explained) {
    static const char *const cases[][2] = {
        {"", "instructions per second"},
        {"cycles", "cycles per second"},
        {"CYCLES", "cycles per second"},
        {"ref", "ref-cycles per second"},
        {"host/watts", "host/watts in W"},
        {"instr/cycles", "instructions / cycles"},
        {"cycles/host/watts", "cycles per second / host/watts"},
        {"cyc", "'cyc' could be any of 2 counters: 'cycles', 'ref-cycles'"},
        {"cylces", "unknown counter 'cylces'; did you mean 'cycles'?"},
        {"instructions/cylces", "unknown counter 'cylces'; did you mean 'cycles'?"},
        {"cycles/", "'cycles/' lacks a name: a ratio is NAME/NAME"},
    };
    struct trace *trace = load_machine();
    struct report_request request = request_of(trace);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_choice(&request, cases[i][0], cases[i][1]);
    request.selection = &(struct selection){ALL_TIME, {1, {{3, 3, 1}}}};
    check_choice(&request, "", "host/watts in W");
    request.measure = "rat";
    check_choice(&request, "", "unknown measure 'rat'; did you mean 'rate'? (one of: value, rate)");
    check(!report_check(&counters_report, &request, &(struct error){0}));
    trace_close(trace);

    trace = load_trace("sample-traces/gpu-jacobi", 1);
    request = request_of(trace);
    check_choice(&request, "cycles", "the trace has no counters");
    trace_close(trace);
}

static void validate_row(const struct counter_brute_force *brute_force,
                         const struct report_request *request, const struct kept_table *table,
                         size_t row) {
    struct range window = request->selection->window;
    uint32_t rank =
        request->group_by == GROUP_BY_RANK ? (uint32_t)table_number(table, row, "rank") : NONE;
    if (request->group_by == GROUP_BY_TIME) {
        ticks zero = trace_range(request->trace).begin;
        window = (struct range){zero + table_number(table, row, "from_s"),
                                zero + table_number(table, row, "to_s")};
    }
    struct brute_force_figures wanted = counter_brute_force_figures(
        brute_force, table_cell(table, row, "counter")->text, rank, window);
    bool as_rate = request->measure ? strcmp(request->measure, "rate") == 0 : !wanted.is_absolute;
    struct brute_force_measure measure = as_rate ? wanted.rate : wanted.value;
    long double scale = isfinite(measure.most) ? fabsl(measure.least) + fabsl(measure.most) : 0;
    scale += as_rate ? 0 : 1e-5L * wanted.largest_sample;
    check_cell(table, row, "mean", measure.mean, scale);
    if (as_rate && isfinite(measure.mean))
        check_cell(table, row, "total", wanted.increase, 1e-3L * wanted.largest_sample);
    if (request->group_by == GROUP_BY_TIME)
        return;
    check_cell(table, row, "min", measure.least, scale);
    check_cell(table, row, "max", measure.most, scale);
    check_equal(table_number(table, row, "samples"), wanted.samples);
    check_equal(table_number(table, row, "lanes"), wanted.lanes);
}

/* Returns how many rows it has checked. */
static size_t validate(const struct counter_brute_force *brute_force,
                       const struct report_request *request) {
    struct kept_table table = table_keep("counters", request);
    for (size_t row = 0; row < table.rows; row++)
        validate_row(brute_force, request, &table, row);
    size_t rows = table.rows;
    kept_table_free(&table);
    if (request->group_by == GROUP_BY_NONE) {
        size_t wanted = 0;
        array_each(counter, &request->trace->definitions->counters)
            wanted += counter_brute_force_figures(brute_force, counter->name, NONE,
                                                  request->selection->window)
                          .lanes > 0;
        check_equal(rows, wanted);
    }
    return rows;
}

static struct range random_window(struct rng *rng, struct range whole) {
    ticks length = rng_scale(rng, range_length(whole));
    ticks begin = whole.begin + rng_bits(rng) % (range_length(whole) - length + 1);
    return (struct range){begin, begin + length};
}

enum { RANDOM_RANKS = 3, RANDOM_THREADS = 10, PAIR = COUNT_OF(modes), PAIR_INSTANCE };

static void write_random_lane(struct trace_writer *writer, uint32_t location, struct rng *rng) {
    ticks time = rng_below(rng, 5000);
    uint64_t running = (uint64_t)1 << 60;
    for (uint64_t left = location < RANDOM_RANKS ? 2000 : rng_scale(rng, 300); left > 0; left--) {
        time += rng_percent(rng, 20) ? 0 : rng_scale(rng, 40);
        running += rng_below(rng, 1000);
        OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_INT64};
        OTF2_MetricValue values[] = {{.unsigned_int = running},
                                     {.signed_int = (int64_t)rng_below(rng, 200) - 100}};
        uint32_t metric = (uint32_t)(PAIR_INSTANCE + 1 - rng_scale(rng, PAIR_INSTANCE + 1));
        if (rng_percent(rng, 1))
            for (int call = 0; call < 200; call++, time++)
                trace_writer_call(writer, location, time, time + 1, "work");
        else if (metric >= PAIR)
            OTF2_EvtWriter_Metric(trace_writer_events(writer, location), NULL, time, metric, 2,
                                  types, values);
        else
            sample(writer, location, time, metric,
                   rng_percent(rng, 2) ? NAN : (double)rng_below(rng, 1000) / 8);
    }
}

/* A counter of each mode, and two of them also in a class and its instance. */
static const char *write_random_trace(struct rng *rng) {
    struct trace_writer *trace_writer = trace_writer_new(RANDOM_RANKS);
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    for (uint32_t id = 0; id < COUNT_OF(modes); id++) {
        char name[] = {(char)('a' + id), '\0'};
        define(trace_writer, id,
               (struct member){.name = name, .mode = modes[id].mode, .exponent = -(int)(id % 3)});
    }
    OTF2_GlobalDefWriter_WriteMetricClass(writer, PAIR, 2,
                                          (uint32_t[]){0, rng_below(rng, COUNT_OF(modes))}, 0, 0);
    OTF2_GlobalDefWriter_WriteMetricInstance(writer, PAIR_INSTANCE, PAIR, 0, OTF2_SCOPE_LOCATION,
                                             0);
    for (uint32_t thread = 0; thread < RANDOM_THREADS; thread++)
        trace_writer_thread(trace_writer, rng_below(rng, RANDOM_RANKS));
    for (uint32_t location = 0; location < RANDOM_RANKS + RANDOM_THREADS; location++)
        write_random_lane(trace_writer, location, rng);
    return path_in(trace_writer_finish(trace_writer), "run.otf2");
}

TEST(random_windows_agree_with_brute_force) {
    static const enum group_by groupings[] = {GROUP_BY_NONE, GROUP_BY_RANK, GROUP_BY_TIME};
    static const char *const measures[] = {NULL, "value", "rate"};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        struct rng rng = {seed};
        const char *anchor = write_random_trace(&rng);
        struct trace *trace = load_trace(anchor, 3);
        struct counter_brute_force brute_force = counter_brute_force_read(trace, anchor);
        size_t rows = 0;
        for (int round = 0; round < 45; round++) {
            check_context("seed %u, round %d", (unsigned)seed, round);
            struct selection selection = {.window = random_window(&rng, trace_range(trace))};
            uint32_t bins = 1 + rng_below(&rng, 7);
            enum group_by group_by = groupings[round % 3];
            rows +=
                validate(&brute_force,
                         &(struct report_request){.trace = trace,
                                                  .selection = &selection,
                                                  .group_by = group_by,
                                                  .measure = measures[round / 3 % 3],
                                                  .bins = group_by == GROUP_BY_TIME ? bins : 0});
        }
        check(rows > 200);
        counter_brute_force_free(&brute_force);
        trace_close(trace);
    }
}

static bool keeps_no_call(const void *context, const struct call_facts *call) {
    (void)context, (void)call;
    return false;
}

static void check_same_rows(struct report_request request, const struct trace *other) {
    char *text = printed_report("counters", &request, FORMAT_CSV);
    check(strlen(text) > 500);
    request.trace = other;
    check_rows(request, strchr(text, '\n') + 1);
    free(text);
}

TEST(threads_filters_and_cancelling_change_nothing) {
    const char *anchor = write_random_trace(&(struct rng){99});
    struct trace *alone = load_trace(anchor, 1);
    struct trace *trace = load_trace(anchor, 5);
    cancel_token cancel = true;
    struct report_request request = request_of(trace);
    request.cancel = &cancel;
    check_rows(request, "");
    struct query *query = query_open(trace->index, &cancel);
    check_equal(counters_of_lane(query, 0)->count, 0);
    query_close(query);

    struct trace filtered = *trace;
    filtered.index =
        index_filter(trace->index, &(struct filter_predicate){.keeps_call = keeps_no_call}, 2, NULL,
                     &(struct error){0});
    request = request_of(alone);
    check_same_rows(request, &filtered);
    request.group_by = GROUP_BY_TIME;
    check_same_rows(request, trace);
    filtered_index_free(filtered.index);
    trace_close(trace);
    trace_close(alone);
}

/* Rank 0 counts 1 per second until `turn`, and then 3; rank 1 counts 5, and stops at `turn`. */
static struct trace *load_ramp(ticks turn) {
    struct trace_writer *writer = slow_trace_writer(3);
    define(writer, 0, (struct member){.name = "c"});
    for (ticks time = 0; time <= 2 * turn; time += 10) {
        sample(writer, 0, time, 0, (double)(time <= turn ? time : 3 * time - 2 * turn));
        if (time <= turn)
            sample(writer, 1, time, 0, (double)(5 * time));
    }
    trace_writer_call(writer, 2, 0, 3 * turn, "work");
    return trace_writer_load(writer);
}

TEST(plots_are_right_at_any_zoom) {
    enum { TURN = 100000, LEAF_LENGTH = 10 * BATCH_SIZE };
    struct trace *trace = load_ramp(TURN);
    struct report_request request = request_of(trace);
    struct counter_choice choice;
    check(counter_choose(&request, "", &choice, &(struct error){0}));
    index_array lanes = counter_lanes(&request, &choice);
    check_equal(lanes.count, 2);
    for (uint32_t count = 3; count <= 30000; count *= 10) {
        struct bins bins = bins_of((struct range){0, 3 * TURN}, count);
        double *values = memory_new(count, sizeof *values);
        counter_over_bins(&request, &choice, lanes.items, 1, &bins, values);
        /* Only the leaf that holds the turn is not the same all through. */
        double slack =
            bins_width(&bins) < LEAF_LENGTH / 2 ? 0 : 2.0 * LEAF_LENGTH / (double)bins_width(&bins);
        for (uint32_t bin = 0; bin < count; bin++) {
            check_context("bin %u of %u", bin, count);
            const double rates[] = {1, 3, NAN};
            bool at_turn = bin == count / 3 || bin + 1 == count / 3;
            check_near("rate", values[bin], rates[bin / (count / 3)], at_turn ? slack * 1e9 : 0);
        }
        counter_over_bins(&request, &choice, lanes.items, 2, &bins, values);
        check_near("mean of two", values[0], 3, count == 3 ? slack * 1e9 : 0);
        free(values);
    }
    array_free(&lanes);
    trace_close(trace);
}

static size_t real_rows;

static void validate_archive(const char *anchor) {
    if (strstr(anchor, "incomplete-anchor-only"))
        return;
    struct trace *trace = load_trace(anchor, 2);
    struct counter_brute_force brute_force = counter_brute_force_read(trace, anchor);
    struct range whole = trace_range(trace);
    struct selection selection = {.window = whole};
    struct report_request request = {.trace = trace, .selection = &selection};
    real_rows += validate(&brute_force, &request);
    selection.window =
        (struct range){whole.begin + range_length(whole) / 3, whole.end - range_length(whole) / 4};
    request.group_by = GROUP_BY_RANK;
    request.measure = "value";
    real_rows += validate(&brute_force, &request);
    counter_brute_force_free(&brute_force);
    trace_close(trace);
}

TEST(real_archives_agree_with_libotf2) {
    for_each_real_trace(validate_archive);
    check(real_rows > 1000);
}

TEST(the_energy_that_lo2s_records_gives_a_processors_power) {
    struct trace *trace = load_trace(real_trace("public/lo2s-system-128cpus"), 2);
    struct report_request request = request_of(trace);
    request.subject = "PCKG[0]";
    struct kept_table table = table_keep("counters", &request);
    check(fabs(table_cell(&table, 0, "mean")->real - 166) < 1);
    kept_table_free(&table);
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_has_its_known_answer),
        cmocka_unit_test(odd_samples_do_not_spoil_figures),
        cmocka_unit_test(members_merge_by_name_unless_they_differ),
        cmocka_unit_test(corrupt_and_undefined_records_are_left_out),
        cmocka_unit_test(a_ratio_is_that_of_the_sums),
        cmocka_unit_test(a_row_points_at_its_peak),
        cmocka_unit_test(names_are_found_or_explained),
        cmocka_unit_test(random_windows_agree_with_brute_force),
        cmocka_unit_test(threads_filters_and_cancelling_change_nothing),
        cmocka_unit_test(plots_are_right_at_any_zoom),
        cmocka_unit_test(real_archives_agree_with_libotf2),
        cmocka_unit_test(the_energy_that_lo2s_records_gives_a_processors_power),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
