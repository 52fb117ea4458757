#include "tests/support/writers/known_run.h"

#include "tests/support/writers/trace_writer.h"

enum { RANKS = 3, POWER = 0, HEAT = 1 };

static void define_counter(struct trace_writer *trace_writer, uint32_t id, const char *name) {
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    OTF2_GlobalDefWriter_WriteMetricMember(
        writer, id, trace_writer_string(trace_writer, name), trace_writer_string(trace_writer, ""),
        OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0,
        trace_writer_string(trace_writer, ""));
    OTF2_GlobalDefWriter_WriteMetricClass(writer, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

static void sample(struct trace_writer *writer, uint32_t rank, ticks time) {
    const OTF2_Type type = OTF2_TYPE_DOUBLE;
    OTF2_MetricValue power = {.floating_point = (rank + 1) * (time < 50 * MS ? 10 : 20)};
    OTF2_MetricValue heat = {.floating_point = 5};
    OTF2_EvtWriter_Metric(trace_writer_events(writer, rank), NULL, time, POWER, 1, &type, &power);
    OTF2_EvtWriter_Metric(trace_writer_events(writer, rank), NULL, time, HEAT, 1, &type, &heat);
}

static void send(struct trace_writer *writer, ticks begin, ticks end, uint32_t receiver,
                 uint64_t bytes) {
    trace_writer_enter(writer, 0, begin, "MPI_Send");
    trace_writer_send(writer, 0, begin, receiver, receiver, bytes);
    trace_writer_leave(writer, 0, end, "MPI_Send");
}

static void receive(struct trace_writer *writer, uint32_t rank, ticks begin, ticks end,
                    uint64_t bytes) {
    trace_writer_enter(writer, rank, begin, "MPI_Recv");
    trace_writer_receive(writer, rank, end, 0, rank, bytes);
    trace_writer_leave(writer, rank, end, "MPI_Recv");
}

const char *write_known_run(void) {
    static const ticks step_ends[RANKS] = {20 * MS, 16 * MS, 14 * MS};
    struct trace_writer *writer = trace_writer_new(RANKS);
    define_counter(writer, POWER, "power");
    define_counter(writer, HEAT, "heat");
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sample(writer, rank, 0);
        trace_writer_enter(writer, rank, 0, "main");
        trace_writer_call(writer, rank, 0, 10 * MS, "setup");
        trace_writer_enter(writer, rank, 10 * MS, "solve");
        trace_writer_call(writer, rank, 12 * MS, step_ends[rank], "step");
    }
    trace_writer_leave(writer, 0, 40 * MS, "solve");
    send(writer, 40 * MS, 42 * MS, 1, 1024);
    trace_writer_leave(writer, 1, 30 * MS, "solve");
    receive(writer, 1, 30 * MS, 45 * MS, 1024);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        sample(writer, rank, 50 * MS);
    send(writer, 60 * MS, 61 * MS, 2, 4096);
    trace_writer_leave(writer, 2, 70 * MS, "solve");
    receive(writer, 2, 70 * MS, 80 * MS, 4096);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sample(writer, rank, 100 * MS);
        trace_writer_leave(writer, rank, 100 * MS, "main");
    }
    return trace_writer_finish(writer);
}
