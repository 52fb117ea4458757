#include "analysis/mpi/pairs.h"
#include "analysis/mpi/traffic.h"
#include "index/mpi/message_queries.h"

static void sum_messages(const struct report_request *request, const struct message_list *list,
                         struct traffic_sums *sums) {
    messages_sum_traffic(list, request->trace->definitions, request->selection->window, sums);
}

static void describe(const struct report_request *request, struct table_shape *shape) {
    pairs_describe(request, "sender", "receiver", shape);
    traffic_describe(shape);
}

static uint64_t run(const struct report_request *request, struct table_sink *sink) {
    static const struct pair_source source = {false, 1, sum_messages, traffic_fill_row};
    return pairs_run(&source, request, sink);
}

const struct report matrix_report = {
    .name = "matrix",
    .summary = "Messages, bytes, time and rate per pair of ranks",
    .describe = describe,
    .run = run,
    .splits = SPLIT_BIT(SPLIT_BY_RANK) | SPLIT_BIT(SPLIT_BY_NODE),
};
