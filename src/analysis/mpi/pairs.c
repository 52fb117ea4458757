#include "analysis/mpi/pairs.h"

#include "index/mpi/links.h"

#include <stdlib.h>

/* Senders are worked out this many at a time: all-to-all among many ranks must not fill memory. */
enum { SENDERS_AT_ONCE = 128 };

struct matrix {
    const struct pair_source *source;
    const struct report_request *request;
    bool by_node;
    index_array lanes;    /* The selected ones, by sender. */
    ARRAY(size_t) starts; /* Where each sender's lanes begin, and where the last one's end. */
    size_t first_sender;
    struct traffic_sums sums[SENDERS_AT_ONCE];
};

const struct message_list *pairs_list(const struct index *index, uint32_t lane, bool one_sided) {
    return one_sided ? index_links(index, lane, LINKS_ONE_SIDED) : index_messages(index, lane);
}

static const struct message_list *list_of(const struct matrix *matrix, uint32_t lane) {
    return pairs_list(matrix->request->trace->index, lane, matrix->source->one_sided);
}

static uint32_t party_of(const struct matrix *matrix, uint32_t rank) {
    return matrix->by_node ? matrix->request->trace->definitions->ranks.items[rank].node : rank;
}

static uint32_t sender_of(const struct matrix *matrix, uint32_t lane) {
    return party_of(matrix, rank_of(matrix->request->trace->definitions, lane));
}

static int compare_senders(const void *a, const void *b, void *matrix) {
    return COMPARE(sender_of(matrix, *(const uint32_t *)a),
                   sender_of(matrix, *(const uint32_t *)b));
}

static int compare_peers(const void *a, const void *b) {
    return COMPARE(((const struct traffic *)a)->rank, ((const struct traffic *)b)->rank);
}

static void list_senders(struct matrix *matrix) {
    const struct trace *trace = matrix->request->trace;
    index_array *lanes = &matrix->lanes;
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
        if (request_holds_lane(matrix->request, lane) && list_of(matrix, lane)->count)
            array_push(lanes, lane);
    if (lanes->count > 0)
        qsort_r(lanes->items, lanes->count, sizeof *lanes->items, compare_senders, matrix);
    for (size_t i = 0; i < lanes->count; i++)
        if (i == 0 || compare_senders(&lanes->items[i - 1], &lanes->items[i], matrix))
            array_push(&matrix->starts, i);
    array_push(&matrix->starts, lanes->count);
}

static void sum_sender(void *context, size_t job, unsigned worker) {
    (void)worker;
    struct matrix *matrix = context;
    const struct report_request *request = matrix->request;
    const size_t *start = &matrix->starts.items[matrix->first_sender + job];
    struct traffic_sums by_rank = {0};
    for (size_t i = start[0]; i < start[1]; i++)
        matrix->source->sum(request, list_of(matrix, matrix->lanes.items[i]), &by_rank);
    uint32_t kinds = matrix->source->kinds;
    array_each(peer, &by_rank.peers) {
        if (request_holds_rank(request, peer->rank / kinds)) {
            peer->rank = party_of(matrix, peer->rank / kinds) * kinds + peer->rank % kinds;
            traffic_add(&matrix->sums[job], peer);
        }
    }
    traffic_free(&by_rank);
    array_sort(&matrix->sums[job].peers, compare_peers);
}

static void visit_sender(const struct matrix *matrix, const struct traffic_sums *sums,
                         pair_handler *handle, void *context) {
    uint32_t lane = matrix->lanes.items[matrix->starts.items[matrix->first_sender]];
    uint32_t kinds = matrix->source->kinds;
    const struct traffic *peers = sums->peers.items;
    for (size_t next = 0; next < sums->peers.count;) {
        struct pair pair = {.sender = sender_of(matrix, lane),
                            .receiver = peers[next].rank / kinds};
        for (; next < sums->peers.count && peers[next].rank / kinds == pair.receiver; next++)
            pair.by_kind[peers[next].rank % kinds] = peers[next];
        handle(context, &pair);
    }
}

void pairs_visit(const struct pair_source *source, const struct report_request *request,
                 pair_handler *handle, void *context) {
    struct matrix matrix = {
        .source = source, .request = request, .by_node = request->group_by == GROUP_BY_NODE};
    if (source->one_sided)
        links_prepare(request->trace->index, LINKS_ONE_SIDED, &request->selection->ranks,
                      request->trace->threads, request->cancel);
    if (cancelled(request->cancel))
        return;
    list_senders(&matrix);
    for (size_t left = matrix.starts.count - 1, count; left > 0; left -= count) {
        count = SMALLER(left, SENDERS_AT_ONCE);
        workers_run(request->trace->threads, count, sum_sender, &matrix, request->cancel);
        for (size_t i = 0; i < count; i++, matrix.first_sender++) {
            visit_sender(&matrix, &matrix.sums[i], handle, context);
            traffic_free(&matrix.sums[i]);
        }
    }
    array_free(&matrix.lanes);
    array_free(&matrix.starts);
}

struct pair_rows {
    const struct pair_source *source;
    struct row_writer *out;
};

static void add_row(void *context, const struct pair *pair) {
    const struct pair_rows *rows = context;
    struct row_writer *out = rows->out;
    if (!row_offer(out))
        return;
    bool by_node = out->request->group_by == GROUP_BY_NODE;
    row_start(out, (struct target){.kind = by_node ? TARGET_NODE_PAIR : TARGET_RANK_PAIR,
                                   .subject = pair->sender,
                                   .receiver = pair->receiver,
                                   .one_sided = rows->source->one_sided});
    if (by_node) {
        row_text(out, out->request->trace->definitions->nodes.items[pair->sender]);
        row_text(out, out->request->trace->definitions->nodes.items[pair->receiver]);
    } else {
        row_number(out, pair->sender);
        row_number(out, pair->receiver);
    }
    rows->source->fill_row(pair->by_kind, out);
    row_end(out);
}

void pairs_describe(const struct report_request *request, const char *from, const char *to,
                    struct table_schema *schema) {
    enum cell_type party = request->group_by == GROUP_BY_NODE ? CELL_TEXT : CELL_ID;
    schema_add(schema, from, party);
    schema_add(schema, to, party);
    schema->measure = "bytes";
}

void pairs_run(const struct pair_source *source, const struct report_request *request,
               struct row_writer *out) {
    pairs_visit(source, request, add_row, &(struct pair_rows){source, out});
}
