#include "tests/support/reference/reference_sample.h"

#include "tests/support/writers/trace_writer.h"

#include <stdlib.h>

enum { MPI_RANKS = 3, FIRST_TICK = 1000, USUAL_DEPTH = 4, MOST_DEPTH = 9, CONTEXTS = 40 };

static const char *const functions[] = {"solve",    "_Z4stepi",     "pack",
                                        "MPI_Wait", "omp_set_lock", "pthread_join"};
static const char *const kernels[] = {"a_kernel", "b_kernel", "c_kernel"};

struct author {
    struct trace_writer *writer;
    struct rng *rng;
    uint32_t location;
    ticks time;
    ticks pace; /* Lanes with fewer events take longer over each. */
};

static ticks next_time(struct author *author) {
    bool pauses = rng_below(author->rng, 300) == 0;
    author->time +=
        author->pace * (pauses ? 50 * rng_below(author->rng, 5) : rng_below(author->rng, 4));
    return author->time;
}

/* Ends are left to chance, so some find no match, and some arrive before they are sent. */
static void write_message_end(struct author *author) {
    struct rng *rng = author->rng;
    uint32_t peer = rng_below(rng, MPI_RANKS);
    uint32_t tag = rng_below(rng, 2);
    uint64_t bytes = rng_scale(rng, 1 << 20) - 1;
    (rng_percent(rng, 52) ? trace_writer_send : trace_writer_receive)(
        author->writer, author->location, next_time(author), peer, tag, bytes);
}

static void write_collective(struct author *author) {
    OTF2_EvtWriter *events = trace_writer_events(author->writer, author->location);
    struct rng *rng = author->rng;
    OTF2_CollectiveOp operation = (OTF2_CollectiveOp)rng_below(rng, 3);
    uint32_t communicator = rng_percent(rng, 70) ? COMM_WORLD : COMM_SELF;
    uint64_t bytes = rng_below(rng, 100);
    if (rng_percent(rng, 25)) {
        uint64_t request = author->location; /* No two threads may use one at once. */
        OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, next_time(author), request);
        OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, next_time(author), operation,
                                                     communicator, 0, bytes, 2 * bytes, request);
        return;
    }
    bool has_call = rng_percent(rng, 90);
    if (has_call)
        trace_writer_enter(author->writer, author->location, next_time(author), "MPI_Gather");
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, next_time(author));
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, next_time(author), operation, communicator, 0,
                                    bytes, 3 * bytes);
    if (has_call && rng_percent(rng, 30)) {
        ticks begin = next_time(author);
        trace_writer_call(author->writer, author->location, begin, next_time(author), functions[0]);
    }
    if (has_call)
        trace_writer_leave(author->writer, author->location, next_time(author), "MPI_Gather");
}

/* With many `regions`, there are too many paths for a node to keep their totals. */
static void write_thread(struct author author, unsigned steps, uint32_t regions) {
    struct rng *rng = author.rng;
    const char *open[MOST_DEPTH];
    uint32_t depth = 0;
    uint32_t floor = 0; /* Calls below it last long. */
    uint32_t deepest = regions < COUNT_OF(functions) ? USUAL_DEPTH : MOST_DEPTH;
    for (unsigned step = 0; step < steps; step++) {
        if (rng_below(rng, steps) < 8)
            floor = rng_below(rng, 3);
        if (author.location < MPI_RANKS && rng_percent(rng, 12)) {
            (rng_percent(rng, 75) ? write_message_end : write_collective)(&author);
        } else if (depth <= floor || (depth < deepest && rng_percent(rng, 48))) {
            open[depth] = functions[rng_below(rng, regions)];
            trace_writer_enter(author.writer, author.location, next_time(&author), open[depth++]);
        } else {
            bool forgets_a_leave = depth > floor + 1 && rng_percent(rng, 2);
            depth -= forgets_a_leave ? 2 : 1;
            trace_writer_leave(author.writer, author.location, next_time(&author), open[depth]);
        }
    }
}

static void write_samples(struct author author, unsigned steps) {
    for (uint32_t context = 0; context < CONTEXTS; context++) {
        uint32_t parent = context < 2 ? NONE : rng_below(author.rng, context);
        trace_writer_context(author.writer, functions[rng_below(author.rng, COUNT_OF(functions))],
                             parent);
    }
    for (unsigned step = 0; step < steps; step++) {
        uint32_t context = rng_below(author.rng, CONTEXTS);
        uint32_t unwind_distance = rng_below(author.rng, 4);
        OTF2_EvtWriter_CallingContextSample(trace_writer_events(author.writer, author.location),
                                            NULL, next_time(&author), context, unwind_distance, 0);
    }
}

/* Kernels and copies overlap without nesting. */
static void write_stream(struct author author, unsigned steps) {
    bool running[COUNT_OF(kernels) + 1] = {0};
    for (unsigned step = 0; step < steps; step++) {
        uint32_t which = rng_below(author.rng, COUNT_OF(running));
        ticks time = next_time(&author);
        if (which < COUNT_OF(kernels))
            (running[which] ? trace_writer_leave : trace_writer_enter)(
                author.writer, author.location, time, kernels[which]);
        else if (running[which])
            trace_writer_copy_end(author.writer, author.location, time);
        else
            trace_writer_copy_begin(author.writer, author.location, time, REGION_COPY_TO_DEVICE, 8);
        running[which] = !running[which];
    }
}

/* A process outside MPI. Returns its thread. */
static uint32_t add_process_on_second_node(struct trace_writer *trace_writer) {
    uint32_t name = trace_writer_string(trace_writer, "annex");
    uint32_t class_name = trace_writer_string(trace_writer, "node");
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 1, name, class_name, NONE);
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, MPI_RANKS, name,
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, 1, NONE);
    return trace_writer_thread(trace_writer, MPI_RANKS);
}

const char *write_sample_run(struct rng *rng, unsigned steps) {
    struct trace_writer *writer = trace_writer_new(MPI_RANKS);
    trace_writer_set_clock(writer, steps % 100 ? 1000000000 : 2400000000);
    struct author author = {writer, rng, 0, FIRST_TICK, 1};
    write_thread(author, steps, 2);
    author.location = trace_writer_stream(writer, 1);
    write_stream(author, steps);
    author.pace = 4;
    author.location = 1;
    write_thread(author, steps / 4, COUNT_OF(functions));
    author.location = 2;
    write_thread(author, steps / 4, 4);
    author.pace = 10;
    author.location = trace_writer_thread(writer, 0);
    write_samples(author, steps / 10);
    author.location = add_process_on_second_node(writer);
    write_thread(author, steps / 12, 3);
    trace_writer_thread(writer, 2); /* Without events. */
    return trace_writer_finish(writer);
}

uint64_t chosen_seed(void) {
    const char *chosen = getenv("TVIEW_TEST_SEED");
    return chosen ? strtoull(chosen, NULL, 10) : 0;
}
