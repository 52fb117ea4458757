#include "analysis/report.h"

#include "base/text/units.h"
#include "load/definition_checks.h"

#include <math.h>
#include <stdlib.h>

static void describe(const struct report_request *request, struct table_schema *schema) {
    (void)request;
    schema_add(schema, "kind", CELL_TEXT);
    schema_add(schema, "rank", CELL_ID);
    schema_add(schema, "lane", CELL_ID);
    schema_add(schema, "count", CELL_COUNT);
    schema_add(schema, "first_s", CELL_INSTANT);
    schema_add(schema, "explanation", CELL_TEXT);
    schema_add(schema, "shift_s", CELL_SECONDS)->for_scripts = true;
    schema->if_empty = "Nothing is wrong with this trace.";
}

/* The caller frees it. */
static char *explain(const struct anomaly *anomaly) {
    const struct anomaly_type *type = &anomaly_types[anomaly->kind];
    if (!anomaly->detail)
        return string_format("%s. Likely reason: %s", type->explanation, type->likely_reason);
    return string_format("%s (%s). Likely reason: %s", type->explanation, anomaly->detail,
                         type->likely_reason);
}

static void hand_over(const struct trace *trace, const struct anomaly *anomaly,
                      struct table_sink *sink) {
    const struct anomaly_type *type = &anomaly_types[anomaly->kind];
    bool has_lane = anomaly->lane != NONE;
    const struct lane *lane = &trace->definitions->lanes.items[has_lane ? anomaly->lane : 0];
    bool has_time = anomaly->first != NO_TIME;
    char *explanation = explain(anomaly);
    struct target target = {.kind = has_time ? TARGET_SPAN : TARGET_LANES,
                            .first_lane = anomaly->lane,
                            .lane_count = 1,
                            .span = {anomaly->first, anomaly->first}};
    struct table_row row;
    row_start(&row, has_lane ? target : (struct target){0});
    row_text(&row, type->name);
    row_number(&row, lane->rank)->absent = !has_lane;
    row_number(&row, lane->location)->absent = !has_lane;
    row_number(&row, anomaly->count);
    row_number(&row, anomaly->first - trace_range(trace).begin)->absent = !has_time;
    row_text(&row, explanation);
    row_real(&row, NAN);
    sink->row(sink, &row);
    free(explanation);
}

static void hand_over_verdict(const struct trace *trace, struct table_sink *sink) {
    buffer explanation = {0};
    clocks_describe(&trace->clocks, trace->definitions, &explanation);
    struct table_row row;
    row_start(&row, (struct target){0});
    row_text(&row, trace->clocks.verdict == CLOCKS_SHIFTED ? "clocks_shifted" : "clocks_disagree");
    row_number(&row, 0)->absent = true;
    row_number(&row, 0)->absent = true;
    row_number(&row, trace->clocks.contradictions);
    row_number(&row, 0)->absent = true;
    row_text(&row, buffer_text(&explanation));
    row_real(&row, NAN);
    sink->row(sink, &row);
    array_free(&explanation);
}

static void hand_over_shift(const struct trace *trace, uint32_t rank, struct table_sink *sink) {
    const struct rank *process = &trace->definitions->ranks.items[rank];
    double shift =
        (double)trace->clocks.shifts[rank] / (double)trace->definitions->ticks_per_second;
    char *explanation = shift == 0 ? string_copy("the rank's times are as recorded")
                                   : string_format("the rank's times are %s %s than recorded",
                                                   format_duration(fabs(shift)).text,
                                                   shift > 0 ? "later" : "earlier");
    struct table_row row;
    row_start(&row, (struct target){.kind = TARGET_LANES,
                                    .first_lane = process->first_lane,
                                    .lane_count = process->lane_count});
    row_text(&row, "clock_shift");
    row_number(&row, rank);
    row_number(&row, trace->definitions->lanes.items[process->first_lane].location);
    row_number(&row, 1);
    row_number(&row, 0)->absent = true;
    row_text(&row, explanation);
    row_real(&row, shift);
    sink->row(sink, &row);
    free(explanation);
}

static bool is_selected(const struct report_request *request, const struct anomaly *anomaly) {
    return anomaly->lane == NONE || request_holds_lane(request, anomaly->lane);
}

static uint64_t hand_over_all(const struct report_request *request, const anomaly_list *anomalies,
                              struct table_sink *sink) {
    uint64_t rows = 0;
    array_each(anomaly, anomalies) {
        if (is_selected(request, anomaly)) {
            hand_over(request->trace, anomaly, sink);
            rows++;
        }
    }
    return rows;
}

static uint64_t run(const struct report_request *request, struct table_sink *sink) {
    const struct trace *trace = request->trace;
    uint64_t rows = hand_over_all(request, archive_anomalies(trace->archive), sink);
    if (trace->clocks.verdict != CLOCKS_UNEXAMINED) {
        hand_over_verdict(trace, sink);
        rows++;
    }
    rows += hand_over_all(request, &trace->index->anomalies, sink);
    anomaly_list mismatches = check_definitions(trace);
    rows += hand_over_all(request, &mismatches, sink);
    anomalies_free(&mismatches);
    /* Last, since there may be thousands. */
    for (uint32_t rank = 0; trace->clocks.shifts && rank < trace->definitions->ranks.count;
         rank++) {
        if (request_holds_rank(request, rank) &&
            trace->definitions->ranks.items[rank].lane_count > 0) {
            hand_over_shift(trace, rank, sink);
            rows++;
        }
    }
    return rows;
}

static void explain_each_kind(const struct report_request *request, const anomaly_list *anomalies,
                              buffer *text) {
    enum anomaly_kind told = ANOMALY_KINDS;
    array_each(anomaly, anomalies) {
        if (anomaly->kind == told || !is_selected(request, anomaly))
            continue;
        told = anomaly->kind;
        char *explanation = explain(anomaly);
        buffer_format(text, "%s: %s.\n", anomaly_types[told].name, explanation);
        free(explanation);
    }
}

/* A row has no room for its whole explanation. */
static void add_notes(const struct report_request *request, buffer *text) {
    anomaly_list mismatches = check_definitions(request->trace);
    explain_each_kind(request, archive_anomalies(request->trace->archive), text);
    explain_each_kind(request, &request->trace->index->anomalies, text);
    explain_each_kind(request, &mismatches, text);
    anomalies_free(&mismatches);
}

const struct report health_report = {
    .name = "health",
    .summary = "What is odd or damaged, by kind and lane",
    .describe = describe,
    .run = run,
    .add_notes = add_notes,
};
