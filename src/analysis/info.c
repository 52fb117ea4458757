#include "analysis/report.h"

void report_info(const struct report_request *request, struct table_shape *shape,
                 struct table_sink *sink) {
    const struct trace *trace = request->trace;
    const struct definitions *definitions = trace->definitions;
    shape_add(shape, "ranks", CELL_COUNT);
    shape_add(shape, "lanes", CELL_COUNT);
    shape_add(shape, "gpu_streams", CELL_COUNT);
    shape_add(shape, "events", CELL_COUNT);
    shape_add(shape, "messages", CELL_COUNT);
    shape_add(shape, "duration_s", CELL_LENGTH);
    shape_add(shape, "creator", CELL_TEXT);
    const struct cell cells[] = {
        {.number = definitions->ranks.count},
        {.number = definitions->lanes.count},
        {.number = definitions_count_lanes(definitions, LANE_GPU)},
        {.number = trace_event_count(trace)},
        {.number = trace_message_count(trace)},
        {.number = range_length(trace_range(trace)) - 1},
        {.text = definitions->creator},
    };
    sink->begin(sink, shape);
    sink->row(sink, cells);
    sink->end(sink, 1);
}
