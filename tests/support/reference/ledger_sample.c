#include "tests/support/reference/ledger_sample.h"

#include "tests/support/writers/scribe.h"

#include <stdlib.h>

enum { MPI_RANKS = 3, FIRST_TICK = 1000, USUAL_DEPTH = 4, MOST_DEPTH = 9, CONTEXTS = 40 };

static const char *const functions[] = {"solve",    "_Z4stepi",     "pack",
                                        "MPI_Wait", "omp_set_lock", "pthread_join"};
static const char *const kernels[] = {"a_kernel", "b_kernel", "c_kernel"};

struct author {
    struct scribe *scribe;
    struct dice *dice;
    uint32_t location;
    ticks time;
    ticks pace; /* Lanes with fewer events take longer over each. */
};

static ticks next_time(struct author *author) {
    bool pauses = dice_below(author->dice, 300) == 0;
    author->time +=
        author->pace * (pauses ? 50 * dice_below(author->dice, 5) : dice_below(author->dice, 4));
    return author->time;
}

/* Ends are left to chance, so some find no match, and some arrive before they are sent. */
static void write_message_end(struct author *author) {
    struct dice *dice = author->dice;
    uint32_t peer = dice_below(dice, MPI_RANKS);
    uint32_t tag = dice_below(dice, 2);
    uint64_t bytes = dice_scale(dice, 1 << 20) - 1;
    (dice_percent(dice, 52) ? scribe_send : scribe_receive)(author->scribe, author->location,
                                                            next_time(author), peer, tag, bytes);
}

static void write_collective(struct author *author) {
    OTF2_EvtWriter *events = scribe_events(author->scribe, author->location);
    struct dice *dice = author->dice;
    OTF2_CollectiveOp operation = (OTF2_CollectiveOp)dice_below(dice, 3);
    uint32_t communicator = dice_percent(dice, 70) ? COMM_WORLD : COMM_SELF;
    uint64_t bytes = dice_below(dice, 100);
    if (dice_percent(dice, 25)) {
        uint64_t request = author->location; /* No two threads may use one at once. */
        OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, next_time(author), request);
        OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, next_time(author), operation,
                                                     communicator, 0, bytes, 2 * bytes, request);
        return;
    }
    bool has_call = dice_percent(dice, 90);
    if (has_call)
        scribe_enter(author->scribe, author->location, next_time(author), "MPI_Gather");
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, next_time(author));
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, next_time(author), operation, communicator, 0,
                                    bytes, 3 * bytes);
    if (has_call && dice_percent(dice, 30)) {
        ticks begin = next_time(author);
        scribe_call(author->scribe, author->location, begin, next_time(author), functions[0]);
    }
    if (has_call)
        scribe_leave(author->scribe, author->location, next_time(author), "MPI_Gather");
}

/* With many `regions`, there are too many paths for a node to keep their totals. */
static void write_thread(struct author author, unsigned steps, uint32_t regions) {
    struct dice *dice = author.dice;
    const char *open[MOST_DEPTH];
    uint32_t depth = 0;
    uint32_t floor = 0; /* Calls below it last long. */
    uint32_t deepest = regions < COUNT_OF(functions) ? USUAL_DEPTH : MOST_DEPTH;
    for (unsigned step = 0; step < steps; step++) {
        if (dice_below(dice, steps) < 8)
            floor = dice_below(dice, 3);
        if (author.location < MPI_RANKS && dice_percent(dice, 12)) {
            (dice_percent(dice, 75) ? write_message_end : write_collective)(&author);
        } else if (depth <= floor || (depth < deepest && dice_percent(dice, 48))) {
            open[depth] = functions[dice_below(dice, regions)];
            scribe_enter(author.scribe, author.location, next_time(&author), open[depth++]);
        } else {
            bool forgets_a_leave = depth > floor + 1 && dice_percent(dice, 2);
            depth -= forgets_a_leave ? 2 : 1;
            scribe_leave(author.scribe, author.location, next_time(&author), open[depth]);
        }
    }
}

static void write_samples(struct author author, unsigned steps) {
    for (uint32_t context = 0; context < CONTEXTS; context++) {
        uint32_t parent = context < 2 ? NONE : dice_below(author.dice, context);
        scribe_context(author.scribe, functions[dice_below(author.dice, COUNT_OF(functions))],
                       parent);
    }
    for (unsigned step = 0; step < steps; step++) {
        uint32_t context = dice_below(author.dice, CONTEXTS);
        uint32_t unwind_distance = dice_below(author.dice, 4);
        OTF2_EvtWriter_CallingContextSample(scribe_events(author.scribe, author.location), NULL,
                                            next_time(&author), context, unwind_distance, 0);
    }
}

/* Kernels and copies overlap without nesting. */
static void write_stream(struct author author, unsigned steps) {
    bool running[COUNT_OF(kernels) + 1] = {0};
    for (unsigned step = 0; step < steps; step++) {
        uint32_t which = dice_below(author.dice, COUNT_OF(running));
        ticks time = next_time(&author);
        if (which < COUNT_OF(kernels))
            (running[which] ? scribe_leave : scribe_enter)(author.scribe, author.location, time,
                                                           kernels[which]);
        else if (running[which])
            scribe_copy_end(author.scribe, author.location, time);
        else
            scribe_copy_begin(author.scribe, author.location, time, REGION_COPY_TO_DEVICE, 8);
        running[which] = !running[which];
    }
}

/* A process outside MPI. Returns its thread. */
static uint32_t add_process_on_second_node(struct scribe *scribe) {
    uint32_t name = scribe_string(scribe, "annex");
    uint32_t class_name = scribe_string(scribe, "node");
    OTF2_GlobalDefWriter *writer = scribe_global_definitions(scribe);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 1, name, class_name, NONE);
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, MPI_RANKS, name,
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, 1, NONE);
    return scribe_thread(scribe, MPI_RANKS);
}

const char *write_sample_run(struct dice *dice, unsigned steps) {
    struct scribe *scribe = scribe_new(MPI_RANKS);
    scribe_set_clock(scribe, steps % 100 ? 1000000000 : 2400000000);
    struct author author = {scribe, dice, 0, FIRST_TICK, 1};
    write_thread(author, steps, 2);
    author.location = scribe_stream(scribe, 1);
    write_stream(author, steps);
    author.pace = 4;
    author.location = 1;
    write_thread(author, steps / 4, COUNT_OF(functions));
    author.location = 2;
    write_thread(author, steps / 4, 4);
    author.pace = 10;
    author.location = scribe_thread(scribe, 0);
    write_samples(author, steps / 10);
    author.location = add_process_on_second_node(scribe);
    write_thread(author, steps / 12, 3);
    scribe_thread(scribe, 2); /* Without events. */
    return scribe_finish(scribe);
}

uint64_t chosen_seed(void) {
    const char *chosen = getenv("TVIEW_TEST_SEED");
    return chosen ? strtoull(chosen, NULL, 10) : 0;
}
