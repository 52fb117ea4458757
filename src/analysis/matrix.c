#include "analysis/report.h"

#include "index/message_queries.h"

static int compare_ranks(const void *a, const void *b) {
    return COMPARE(((const struct traffic *)a)->rank, ((const struct traffic *)b)->rank);
}

/* Returns the number of rows. */
static uint64_t add_sender(const struct report_request *request, uint32_t sender,
                           struct traffic_sums *sums, struct table_sink *sink) {
    const struct trace *trace = request->trace;
    const struct rank *rank = &trace->definitions->ranks.items[sender];
    traffic_clear(sums);
    for (uint32_t lane = rank->first_lane; lane < rank->first_lane + rank->lane_count; lane++)
        messages_sum_traffic(index_messages(trace->index, lane), trace->definitions,
                             request->selection->window, sums);
    array_sort(&sums->peers, compare_ranks);

    uint64_t rows = 0;
    array_each(peer, &sums->peers) {
        if (!rank_set_holds(&request->selection->ranks, peer->rank))
            continue;
        const struct cell cells[] = {{.number = sender},
                                     {.number = peer->rank},
                                     {.number = peer->count},
                                     {.number = peer->bytes}};
        sink->row(sink, cells);
        rows++;
    }
    return rows;
}

void report_matrix(const struct report_request *request, struct table_shape *shape,
                   struct table_sink *sink) {
    shape_add(shape, "sender", CELL_ID);
    shape_add(shape, "receiver", CELL_ID);
    shape_add(shape, "messages", CELL_COUNT);
    shape_add(shape, "bytes", CELL_BYTES);
    shape->if_empty = "No point-to-point messages in this selection.";
    sink->begin(sink, shape);
    uint64_t rows = 0;
    struct traffic_sums sums = {0};
    for (uint32_t sender = 0; sender < request->trace->definitions->ranks.count; sender++)
        if (rank_set_holds(&request->selection->ranks, sender))
            rows += add_sender(request, sender, &sums, sink);
    traffic_free(&sums);
    sink->end(sink, rows);
}
