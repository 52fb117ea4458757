#include "load/clocks/shifting.h"

#include "index/mpi/links.h"
#include "index/tasks/tasks.h"

#include <sys/mman.h>

static void shift_time(ticks *time, int64_t shift) {
    *time += *time == NO_TIME ? 0 : (ticks)shift;
}

static void shift_lane(struct lane_index *lane, int64_t shift) {
    array_each(leaf, &lane->tree.leaves)
        shift_time(&leaf->start, shift);
    for (size_t i = 0; lane->switches && i < lane->switches->blocks.count; i++) {
        shift_time(&lane->switches->blocks.items[i].time, shift);
        shift_time(&lane->switches->blocks.items[i].earliest_suspension, shift);
    }
    for (size_t which = 0; lane->stored_links && which < LINK_CLASSES; which++)
        message_list_shift(&lane->stored_links[which], shift);
}

void shift_lanes(struct index *index, const int64_t *shifts) {
    const struct definitions *definitions = index->definitions;
    atomic_store(&index->complete, false);
    /* The mapping is private, so the file itself does not change. */
    if (index->file.items && mprotect(index->file.items, index->file.count, PROT_READ | PROT_WRITE))
        memory_exhausted();
    translations_shift(index->archive, shifts);
    side_tables_shift(index->side_tables, shifts);
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++)
        shift_lane(&index->lanes[lane], shifts[rank_of(definitions, lane)]);
    for (size_t rank = 0; index->tasks && rank < definitions->ranks.count; rank++)
        array_each(task, &index->tasks[rank].tasks)
            task->created += task->created == NO_TIME ? 0 : (ticks)shifts[rank];
    size_t kept = 0;
    array_each(anomaly, &index->anomalies) {
        if (anomaly->lane != NONE)
            shift_time(&anomaly->first, shifts[rank_of(definitions, anomaly->lane)]);
        if (anomaly->kind == ANOMALY_RECEIVE_BEFORE_SEND)
            free(anomaly->detail); /* shift_messages counts these anew. */
        else
            index->anomalies.items[kept++] = *anomaly;
    }
    index->anomalies.count = kept;
}

struct repacking {
    struct index *index;
    const int64_t *shifts;
    anomaly_list anomalies;
};

static bool shift_message(void *context, struct message *message) {
    struct repacking *work = context;
    const struct definitions *definitions = work->index->definitions;
    uint32_t other = message->matched ? message->receiver : message->sender;
    message->sent += (ticks)work->shifts[rank_of(definitions, message->sender)];
    message->received += (ticks)work->shifts[rank_of(definitions, other)];
    if (message->received < message->sent)
        anomaly_note(&work->anomalies, ANOMALY_RECEIVE_BEFORE_SEND, message->sender, message->sent);
    return true;
}

/* A message's two ends move by different amounts, which changes its size and the nodes' sums. */
static void repack_lane(void *context, size_t lane, unsigned worker) {
    struct repacking *work = (struct repacking *)context + worker;
    struct message_list before = work->index->lanes[lane].messages;
    work->index->lanes[lane].messages =
        messages_rewritten(&before, work->index->definitions, shift_message, work);
    message_list_free(&before);
}

void shift_messages(struct index *index, const int64_t *shifts, unsigned threads,
                    const cancel_token *cancel) {
    struct repacking work[WORKERS_MAX];
    for (size_t worker = 0; worker < WORKERS_MAX; worker++)
        work[worker] = (struct repacking){.index = index, .shifts = shifts};
    workers_run(threads, index->definitions->lanes.count, repack_lane, work, cancel);
    for (size_t worker = 0; worker < WORKERS_MAX; worker++)
        anomalies_move(&index->anomalies, &work[worker].anomalies);
    anomalies_settle(&index->anomalies);
    atomic_store(&index->complete, !cancelled(cancel));
}
