#include "analysis/report.h"

#include "index/query/totals.h"

struct counts {
    uint64_t ranks;
    uint64_t lanes;
    uint64_t gpu_streams;
    uint64_t events;
    uint64_t messages;
};

static uint64_t count_messages(const struct report_request *request, uint32_t lane) {
    const struct message_list *list = index_messages(request->trace->index, lane);
    struct range window = request->selection->window;
    struct range extent = trace_range(request->trace);
    if (request->selection->ranks.count == 0 && window.begin <= extent.begin &&
        window.end >= extent.end)
        return list->matched;
    uint64_t count = 0;
    struct message_reader reader = message_reader_at(list, window.begin);
    for (struct message message; message_read(&reader, &message) && message.sent < window.end;)
        count += message.matched && request_holds_lane(request, message.receiver);
    return count;
}

static struct counts count_selection(const struct report_request *request) {
    const struct definitions *definitions = request->trace->definitions;
    struct counts counts = {0};
    for (uint32_t rank = 0; rank < definitions->ranks.count; rank++)
        counts.ranks += request_holds_rank(request, rank);
    struct query *query = query_open(request->trace->index, request->cancel);
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++) {
        if (!request_holds_lane(request, lane))
            continue;
        counts.lanes++;
        counts.gpu_streams += definitions->lanes.items[lane].kind == LANE_GPU;
        counts.events += events_in_window(query, lane, request->selection->window);
        counts.messages += count_messages(request, lane);
    }
    query_close(query);
    return counts;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    (void)request;
    schema_add(schema, "ranks", CELL_COUNT);
    schema_add(schema, "lanes", CELL_COUNT);
    schema_add(schema, "gpu_streams", CELL_COUNT);
    schema_add(schema, "events", CELL_COUNT);
    schema_add(schema, "messages", CELL_COUNT);
    schema_add(schema, "duration_s", CELL_LENGTH);
    schema_add(schema, "creator", CELL_TEXT);
    schema_add(schema, "clock_shift_s", CELL_LENGTH)->optional = true;
    schema_add(schema, "clock_error_s", CELL_LENGTH)->optional = true;
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct counts counts = count_selection(request);
    struct range extent = trace_range(request->trace);
    row_start(out, (struct target){0});
    row_number(out, counts.ranks);
    row_number(out, counts.lanes);
    row_number(out, counts.gpu_streams);
    row_number(out, counts.events);
    row_number(out, counts.messages);
    row_number(out, range_overlap((struct range){extent.begin, extent.end - 1},
                                  request->selection->window));
    row_text(out, request->trace->definitions->creator);
    const struct clocks *clocks = &request->trace->clocks;
    row_number(out, clocks->spread);
    row_number(out, clocks->error)->absent =
        clocks->verdict == CLOCKS_UNEXAMINED || clocks->error == NO_TIME;
    row_end(out);
}

const struct report info_report = {
    .name = "info",
    .summary = "How much the selection holds",
    .describe = describe,
    .run = run,
};
