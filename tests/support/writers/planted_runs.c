#include "tests/support/writers/planted_runs.h"

#include "tests/support/writers/trace_writer.h"

enum { INIT_NS_PER_RANK = 100000 };

struct planted_run {
    struct trace_writer *writer;
    enum fault fault;
    uint32_t ranks;
    ticks work;
    ticks serial;
    ticks growing;
    ticks *now; /* By rank. */
};

static void spend(struct planted_run *run, uint32_t rank, const char *region, ticks length) {
    trace_writer_call(run->writer, rank, run->now[rank], run->now[rank] + length, region);
    run->now[rank] += length;
}

static void pass_along(struct planted_run *run) {
    spend(run, CHAIN_RANK, "boundary", run->growing);
    for (uint32_t rank = CHAIN_RANK; rank + 1 < run->ranks; rank++) {
        ticks sent = run->now[rank];
        trace_writer_enter(run->writer, rank, sent, "MPI_Send");
        trace_writer_send(run->writer, rank, sent, rank + 1, 0, 8);
        trace_writer_leave(run->writer, rank, sent, "MPI_Send");
        trace_writer_enter(run->writer, rank + 1, run->now[rank + 1], "MPI_Recv");
        trace_writer_receive(run->writer, rank + 1, sent + 1, rank, 0, 8);
        trace_writer_leave(run->writer, rank + 1, sent + 1, "MPI_Recv");
        run->now[rank + 1] = sent + 1;
    }
}

static void reduce(struct planted_run *run) {
    ticks end = 0;
    for (uint32_t rank = 0; rank < run->ranks; rank++)
        end = LARGER(end, run->now[rank]);
    end += run->fault >= FAULT_COLLECTIVE ? run->growing : run->work / 64;
    for (uint32_t rank = 0; rank < run->ranks; rank++) {
        OTF2_EvtWriter *events = trace_writer_events(run->writer, rank);
        trace_writer_enter(run->writer, rank, run->now[rank], "MPI_Allreduce");
        OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, run->now[rank]);
        OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, end, OTF2_COLLECTIVE_OP_ALLREDUCE, COMM_WORLD,
                                        NONE, 8, 8);
        trace_writer_leave(run->writer, rank, end, "MPI_Allreduce");
        run->now[rank] = end;
    }
}

static void play_round(struct planted_run *run) {
    for (uint32_t rank = 0; rank < run->ranks; rank++)
        spend(run, rank, "compute", run->work);
    if (run->fault == FAULT_SERIAL)
        spend(run, 0, "write_log", run->serial);
    else if (run->fault == FAULT_CHAIN)
        pass_along(run);
    else if (run->fault == FAULT_MASKED)
        spend(run, 2, "extra", MASKING_NS);
    reduce(run);
}

const char *write_planted_run(enum fault fault, bool is_weak, uint32_t ranks) {
    ticks growing = (ticks)GROWING_NS * ranks;
    struct planted_run run = {.writer = trace_writer_new(ranks),
                              .fault = fault,
                              .ranks = ranks,
                              .work = is_weak ? WORK_NS : (ticks)WORK_NS * WORK_RANKS / ranks,
                              .serial = is_weak ? growing : SERIAL_NS,
                              .growing = growing,
                              .now = memory_new(ranks, sizeof *run.now)};
    for (uint32_t rank = 0; rank < ranks; rank++) {
        trace_writer_enter(run.writer, rank, 0, "main");
        spend(&run, rank, "MPI_Init", (ticks)INIT_NS_PER_RANK * ranks);
    }
    for (unsigned round = 0; round < ROUNDS; round++)
        play_round(&run);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        spend(&run, rank, "MPI_Finalize", 1000);
        trace_writer_leave(run.writer, rank, run.now[rank], "main");
    }
    free(run.now);
    return trace_writer_finish(run.writer);
}
