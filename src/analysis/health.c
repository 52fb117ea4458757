#include "analysis/report.h"

void report_health(const struct report_request *request, struct table_shape *shape,
                   struct table_sink *sink) {
    const struct trace *trace = request->trace;
    shape_add(shape, "kind", CELL_TEXT);
    shape_add(shape, "rank", CELL_ID);
    shape_add(shape, "lane", CELL_ID);
    shape_add(shape, "count", CELL_COUNT);
    shape_add(shape, "first_s", CELL_INSTANT);
    shape_add(shape, "explanation", CELL_TEXT);
    shape->if_empty = "Nothing is wrong with this trace.";
    sink->begin(sink, shape);

    uint64_t rows = 0;
    array_each(anomaly, &trace->index->anomalies) {
        if (!request_holds_lane(request, anomaly->lane))
            continue;
        const struct anomaly_type *type = &anomaly_types[anomaly->kind];
        const struct lane *lane = &trace->definitions->lanes.items[anomaly->lane];
        char *explanation = anomaly->detail
                                ? string_format("%s (%s)", type->explanation, anomaly->detail)
                                : string_copy(type->explanation);
        const struct cell cells[] = {
            {.text = type->name},
            {.number = lane->rank},
            {.number = lane->location},
            {.number = anomaly->count},
            {.number = anomaly->first - trace_range(trace).begin,
             .absent = anomaly->first == NO_TIME},
            {.text = explanation},
        };
        sink->row(sink, cells);
        free(explanation);
        rows++;
    }
    sink->end(sink, rows);
}
