#include "index/mpi/io.h"

#include "index/mpi/io_pairing.h"
#include "model/intervals.h"

/* Running figures over the operations before a given one. */
struct running {
    ticks busy_until;
    uint64_t top_layer_bytes; /* May wrap: only differences are used. */
};

struct lane_io {
    io_list operations;
    struct intervals intervals;
    struct running *running; /* One more than there are operations. */
};

static void free_lane_io(void *entry) {
    struct lane_io *io = entry;
    intervals_free(&io->intervals);
    array_free(&io->operations);
    free(io->running);
}

static bool is_top_layer(const struct definitions *definitions,
                         const struct io_operation *operation) {
    return definitions->io_handles.items[operation->handle].parent == NONE;
}

static struct lane_io lane_io_of(const struct definitions *definitions, io_list operations) {
    array_trim(&operations);
    struct running *running = memory_new(operations.count + 1, sizeof *running);
    for (size_t i = 0; i < operations.count; i++) {
        const struct io_operation *operation = &operations.items[i];
        running[i + 1] = running[i];
        if (io_kind_takes_time(operation->kind))
            running[i + 1].busy_until =
                LARGER(running[i].busy_until, interval_reach(operation->span));
        if (is_top_layer(definitions, operation))
            running[i + 1].top_layer_bytes += operation->bytes;
    }
    struct intervals intervals =
        intervals_over(operations.items, operations.count, sizeof *operations.items);
    return (struct lane_io){operations, intervals, running};
}

static void build_rank(struct query *query, uint32_t rank, void *entries) {
    struct lane_io *lanes = entries;
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    io_list *lists = memory_new(process->lane_count, sizeof *lists);
    io_pair_rank(query, rank, lists);
    for (uint32_t i = 0; i < process->lane_count; i++)
        if (lists[i].count > 0)
            lanes[i] = lane_io_of(definitions, lists[i]);
    free(lists);
}

const struct side_table io_table = {.id = SIDE_IO,
                                    .kinds = kind_bit(EVENT_IO),
                                    .entry_size = sizeof(struct lane_io),
                                    .build = build_rank,
                                    .free = free_lane_io};

/* NULL if the lane has no operations. */
static const struct lane_io *io_of_lane(const struct index *index, uint32_t lane) {
    const struct lane_io *io = side_table_entry(index, &io_table, lane, NULL);
    return io && io->operations.count > 0 ? io : NULL;
}

bool io_present(const struct index *index) {
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++)
        if (io_of_lane(index, lane))
            return true;
    return false;
}

struct forwarding {
    io_handler *handle;
    void *context;
};

static bool forward(void *context, const void *operation) {
    const struct forwarding *forwarding = context;
    return forwarding->handle(forwarding->context, operation);
}

bool io_overlapping(const struct index *index, uint32_t lane, struct range window,
                    io_handler *handle, void *context) {
    const struct lane_io *io = io_of_lane(index, lane);
    return !io || intervals_overlapping(&io->intervals, window, forward,
                                        &(struct forwarding){handle, context});
}

static const struct running *running_before(const struct lane_io *io, ticks time) {
    return &io->running[intervals_before(&io->intervals, time)];
}

void io_mark_bins(const struct index *index, uint32_t lane, const struct bins *bins, bool *marks) {
    const struct lane_io *io = io_of_lane(index, lane);
    ticks begin = bins->window.begin;
    for (uint32_t bin = 0; io && bin < bins->count; bin++) {
        ticks end = bins_edge(bins, bin + 1);
        marks[bin] |= running_before(io, end)->busy_until > begin;
        begin = end;
    }
}

struct progress_at {
    const struct definitions *definitions;
    ticks time;
    uint64_t bytes;
};

static bool take_back_unmoved(void *context, const void *item) {
    struct progress_at *progress = context;
    const struct io_operation *operation = item;
    if (operation->span.begin < progress->time && is_top_layer(progress->definitions, operation))
        progress->bytes -= operation->bytes - io_bytes_before(operation, progress->time);
    return true;
}

/* All bytes of what began before `time`, less those that are still to be moved then. */
static uint64_t bytes_moved_before(const struct index *index, const struct lane_io *io,
                                   ticks time) {
    const struct running *running = running_before(io, time);
    struct progress_at progress = {index->definitions, time, running->top_layer_bytes};
    if (running->busy_until > time)
        intervals_overlapping(&io->intervals, (struct range){time, time + 1}, take_back_unmoved,
                              &progress);
    return progress.bytes;
}

void io_bytes_over_bins(const struct index *index, uint32_t lane, const struct bins *bins,
                        double *bytes) {
    const struct lane_io *io = io_of_lane(index, lane);
    if (!io)
        return;
    uint64_t before = bytes_moved_before(index, io, bins->window.begin);
    for (uint32_t bin = 0; bin < bins->count; bin++) {
        uint64_t after = bytes_moved_before(index, io, bins_edge(bins, bin + 1));
        bytes[bin] += (double)(after - before);
        before = after;
    }
}
