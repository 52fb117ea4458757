#include "index/query/process_records.h"

#include "index/query/records.h"

struct process_loop {
    process_job *run;
    void *context;
    anomaly_list *anomalies; /* By rank. */
};

bool index_has_kinds(const struct index *index, kind_mask kinds) {
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++)
        if (tree_kinds(index_tree(index, lane)) & kinds)
            return true;
    return false;
}

static void run_process(void *context, size_t rank, struct query *query) {
    const struct process_loop *loop = context;
    loop->run(loop->context, (uint32_t)rank, query, &loop->anomalies[rank]);
}

void processes_run(struct index *index, unsigned threads, process_job *run, void *context,
                   const cancel_token *cancel) {
    size_t ranks = index->definitions->ranks.count;
    struct process_loop loop = {run, context, memory_new(ranks, sizeof *loop.anomalies)};
    queries_run(index, threads, ranks, run_process, &loop, cancel);
    for (size_t rank = 0; rank < ranks; rank++)
        anomalies_move(&index->anomalies, &loop.anomalies[rank]);
    free(loop.anomalies);
}

void process_records_merged(struct query *query, uint32_t rank, kind_mask kinds,
                            process_record_handler *handle, void *context) {
    struct event_iterator *events = events_of_rank(query->index, rank, kinds, query->cancel);
    for (const struct lane_event *next; (next = events_next(events));)
        handle(context, next);
    events_close(events);
}

void note_corrupt_record(anomaly_list *anomalies, const struct batch *batch,
                         const struct event *event, const char *what) {
    uint32_t lane = batch->translation->lane;
    char *path = archive_lane_path(batch->translation->archive, lane, "evt");
    char *detail = string_format("%s: corrupt %s record", path, what);
    anomaly_add(anomalies, (struct anomaly){ANOMALY_CORRUPT_FIELDS, lane, 1, event->time, detail});
    free(path);
}
