#include "analysis/mpi/pairs.h"
#include "analysis/mpi/traffic.h"
#include "index/mpi/message_queries.h"

static void sum_messages(const struct report_request *request, const struct message_list *list,
                         struct traffic_sums *sums) {
    messages_sum_traffic(list, request->trace->definitions, request->selection->window, sums);
}

const struct pair_source message_pairs = {false, 1, sum_messages, traffic_fill_row};

static void describe(const struct report_request *request, struct table_schema *schema) {
    pairs_describe(request, "sender", "receiver", schema);
    traffic_describe(schema);
}

static void run(const struct report_request *request, struct row_writer *out) {
    pairs_run(&message_pairs, request, out);
}

const struct report matrix_report = {
    .name = "matrix",
    .summary = "Messages, bytes, time and rate per pair of ranks",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_RANK) | GROUP_BY_BIT(GROUP_BY_NODE),
};
