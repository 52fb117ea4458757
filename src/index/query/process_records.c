#include "index/query/process_records.h"

#include "index/query/records.h"

struct process_loop {
    process_job *run;
    void *context;
    anomaly_list *anomalies; /* By rank. */
};

struct lane_reader {
    struct index *index;
    uint32_t lane;
    kind_mask kinds;
    size_t next_leaf;
    size_t step; /* In the batch, which is the leaf before that. */
    struct cursor cursor;
    struct batch batch;
};

typedef ARRAY(struct lane_reader *) reader_list;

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

static bool read_next_leaf(struct lane_reader *reader) {
    const struct tree *tree = index_tree(reader->index, reader->lane);
    while (reader->next_leaf < tree_leaf_count(tree)) {
        const struct leaf *leaf = &tree->leaves.items[reader->next_leaf++];
        if (!(leaf->summary.kinds & reader->kinds))
            continue;
        cursor_seek(&reader->cursor, leaf->offset, leaf->start);
        cursor_read(&reader->cursor, &reader->batch);
        if (reader->batch.count < leaf->events)
            atomic_store(&reader->index->stale, true);
        reader->batch.count = SMALLER(reader->batch.count, leaf->events);
        reader->step = 0;
        return true;
    }
    return false;
}

/* Moves to the first wanted record from `step` on. Returns false at the lane's end. */
static bool find_record(struct lane_reader *reader) {
    do {
        for (; reader->step < reader->batch.count; reader->step++)
            if (kind_bit(reader->batch.events[reader->step].kind) & reader->kinds)
                return true;
    } while (read_next_leaf(reader));
    return false;
}

static void close_reader(struct lane_reader *reader) {
    cursor_close(&reader->cursor);
    free(reader);
}

static void open_reader(struct index *index, uint32_t lane, kind_mask kinds, reader_list *readers) {
    struct lane_reader *reader = memory_new(1, sizeof *reader);
    reader->index = index;
    reader->lane = lane;
    reader->kinds = kinds;
    if (cursor_open(&reader->cursor, index->archive, lane) != 0) {
        atomic_store(&index->stale, true);
        free(reader);
    } else if (find_record(reader)) {
        array_push(readers, reader);
    } else {
        close_reader(reader);
    }
}

static bool comes_before(const struct lane_reader *a, const struct lane_reader *b) {
    int order = COMPARE(a->batch.events[a->step].time, b->batch.events[b->step].time);
    return order ? order < 0 : a->lane < b->lane;
}

void process_records_merged(struct query *query, uint32_t rank, kind_mask kinds,
                            process_record_handler *handle, void *context) {
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    reader_list readers = {0};
    for (uint32_t i = 0; i < process->lane_count; i++)
        if (tree_kinds(index_tree(query->index, process->first_lane + i)) & kinds)
            open_reader(query->index, process->first_lane + i, kinds, &readers);
    while (readers.count > 0 && !cancelled(query->cancel)) {
        size_t earliest = 0;
        for (size_t i = 1; i < readers.count; i++)
            if (comes_before(readers.items[i], readers.items[earliest]))
                earliest = i;
        struct lane_reader *reader = readers.items[earliest];
        struct process_record record = {reader->lane,
                                        position_of(reader->next_leaf - 1, reader->step),
                                        &reader->batch, &reader->batch.events[reader->step]};
        handle(context, &record);
        reader->step++;
        if (!find_record(reader)) {
            readers.items[earliest] = readers.items[--readers.count];
            close_reader(reader);
        }
    }
    array_each(reader, &readers)
        close_reader(*reader);
    array_free(&readers);
}

void note_corrupt_record(anomaly_list *anomalies, const struct batch *batch,
                         const struct event *event, const char *what) {
    uint32_t lane = batch->translation->lane;
    char *path = archive_lane_path(batch->translation->archive, lane, "evt");
    char *detail = string_format("%s: corrupt %s record", path, what);
    anomaly_add(anomalies, (struct anomaly){ANOMALY_CORRUPT_FIELDS, lane, 1, event->time, detail});
    free(path);
}
