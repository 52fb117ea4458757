#include "index/mpi/message_queries.h"

static bool contains(struct range outer, struct range inner) {
    return inner.begin >= outer.begin && inner.end <= outer.end;
}

struct traffic_query {
    const struct message_list *list;
    const struct definitions *definitions;
    struct range window;
    struct traffic_sums *sums;
};

static enum visit sum_subtree(void *context, const struct message_subtree *subtree) {
    const struct traffic_query *query = context;
    if (range_overlap(subtree->node->sent, query->window) == 0)
        return VISIT_NEXT;
    if (subtree->traffic && contains(query->window, subtree->node->sent)) {
        for (size_t i = 0; i < subtree->node->traffic_count; i++)
            traffic_add(query->sums, &subtree->traffic[i]);
        return VISIT_NEXT;
    }
    struct message messages[MESSAGE_BLOCK];
    size_t count = subtree->is_block ? messages_unpack(query->list, subtree, messages) : 0;
    for (const struct message *message = messages; message < messages + count; message++) {
        struct traffic traffic =
            traffic_of(message, rank_of(query->definitions, message->receiver));
        if (range_holds(query->window, message->sent))
            traffic_add(query->sums, &traffic);
    }
    return VISIT_DESCEND;
}

void messages_sum_traffic(const struct message_list *list, const struct definitions *definitions,
                          struct range window, struct traffic_sums *sums) {
    messages_visit(list, sum_subtree, &(struct traffic_query){list, definitions, window, sums});
}

struct count_query {
    const struct message_list *list;
    const struct bins *bins;
    ticks width;
    double *counts;
    uint32_t bin;
    ticks bin_end;
};

static void move_to(struct count_query *query, ticks time) {
    if (time >= query->bin_end) {
        query->bin = bins_find(query->bins, time);
        query->bin_end = bins_edge(query->bins, query->bin + 1);
    }
}

static enum visit count_subtree(void *context, const struct message_subtree *subtree) {
    struct count_query *query = context;
    struct range sent = subtree->node->sent;
    if (range_overlap(sent, query->bins->window) == 0)
        return VISIT_NEXT;
    if (range_length(sent) <= query->width && contains(query->bins->window, sent)) {
        move_to(query, sent.begin);
        double here =
            (double)(SMALLER(sent.end, query->bin_end) - sent.begin) / (double)range_length(sent);
        query->counts[query->bin] += here * (double)subtree->count;
        if (sent.end > query->bin_end)
            query->counts[query->bin + 1] += (1 - here) * (double)subtree->count;
        return VISIT_NEXT;
    }
    ticks times[MESSAGE_BLOCK];
    size_t count = subtree->is_block ? messages_unpack_times(query->list, subtree, times) : 0;
    for (size_t i = 0; i < count; i++) {
        if (range_holds(query->bins->window, times[i])) {
            move_to(query, times[i]);
            query->counts[query->bin]++;
        }
    }
    return VISIT_DESCEND;
}

void messages_count_sends(const struct message_list *list, const struct bins *bins,
                          double *counts) {
    messages_visit(list, count_subtree,
                   &(struct count_query){
                       .list = list, .bins = bins, .width = bins_width(bins), .counts = counts});
}

struct flight_query {
    const struct message_list *list;
    struct range window;
    uint32_t lowest;
    uint32_t highest;
    message_handler *handle;
    void *context;
};

static enum visit find_in_subtree(void *context, const struct message_subtree *subtree) {
    const struct flight_query *query = context;
    const struct message_node *node = subtree->node;
    if (range_overlap(node->touched, query->window) == 0 ||
        node->lowest_receiver > query->highest || node->highest_receiver < query->lowest)
        return VISIT_NEXT;
    struct message messages[MESSAGE_BLOCK];
    size_t count = subtree->is_block ? messages_unpack(query->list, subtree, messages) : 0;
    for (const struct message *message = messages; message < messages + count; message++) {
        struct range flight = message_flight(message);
        bool wanted = range_overlap(flight, query->window) > 0 &&
                      message->receiver >= query->lowest && message->receiver <= query->highest;
        if (wanted && !query->handle(query->context, message))
            return VISIT_STOP;
    }
    return VISIT_DESCEND;
}

bool messages_in_flight(const struct message_list *list, struct range window, uint32_t lowest,
                        uint32_t highest, message_handler *handle, void *context) {
    return messages_visit(list, find_in_subtree,
                          &(struct flight_query){list, window, lowest, highest, handle, context});
}
