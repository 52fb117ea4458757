#include "tests/support/writers/known_run.h"

#include "tests/support/writers/scribe.h"

enum { RANKS = 3, POWER = 0, HEAT = 1 };

static void define_counter(struct scribe *scribe, uint32_t id, const char *name) {
    OTF2_GlobalDefWriter *writer = scribe_global_definitions(scribe);
    OTF2_GlobalDefWriter_WriteMetricMember(writer, id, scribe_string(scribe, name),
                                           scribe_string(scribe, ""), OTF2_METRIC_TYPE_OTHER,
                                           OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_DOUBLE,
                                           OTF2_BASE_DECIMAL, 0, scribe_string(scribe, ""));
    OTF2_GlobalDefWriter_WriteMetricClass(writer, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

static void sample(struct scribe *scribe, uint32_t rank, ticks time) {
    const OTF2_Type type = OTF2_TYPE_DOUBLE;
    OTF2_MetricValue power = {.floating_point = (rank + 1) * (time < 50 * MS ? 10 : 20)};
    OTF2_MetricValue heat = {.floating_point = 5};
    OTF2_EvtWriter_Metric(scribe_events(scribe, rank), NULL, time, POWER, 1, &type, &power);
    OTF2_EvtWriter_Metric(scribe_events(scribe, rank), NULL, time, HEAT, 1, &type, &heat);
}

static void send(struct scribe *scribe, ticks begin, ticks end, uint32_t receiver, uint64_t bytes) {
    scribe_enter(scribe, 0, begin, "MPI_Send");
    scribe_send(scribe, 0, begin, receiver, receiver, bytes);
    scribe_leave(scribe, 0, end, "MPI_Send");
}

static void receive(struct scribe *scribe, uint32_t rank, ticks begin, ticks end, uint64_t bytes) {
    scribe_enter(scribe, rank, begin, "MPI_Recv");
    scribe_receive(scribe, rank, end, 0, rank, bytes);
    scribe_leave(scribe, rank, end, "MPI_Recv");
}

const char *write_known_run(void) {
    static const ticks step_ends[RANKS] = {20 * MS, 16 * MS, 14 * MS};
    struct scribe *scribe = scribe_new(RANKS);
    define_counter(scribe, POWER, "power");
    define_counter(scribe, HEAT, "heat");
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sample(scribe, rank, 0);
        scribe_enter(scribe, rank, 0, "main");
        scribe_call(scribe, rank, 0, 10 * MS, "setup");
        scribe_enter(scribe, rank, 10 * MS, "solve");
        scribe_call(scribe, rank, 12 * MS, step_ends[rank], "step");
    }
    scribe_leave(scribe, 0, 40 * MS, "solve");
    send(scribe, 40 * MS, 42 * MS, 1, 1024);
    scribe_leave(scribe, 1, 30 * MS, "solve");
    receive(scribe, 1, 30 * MS, 45 * MS, 1024);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        sample(scribe, rank, 50 * MS);
    send(scribe, 60 * MS, 61 * MS, 2, 4096);
    scribe_leave(scribe, 2, 70 * MS, "solve");
    receive(scribe, 2, 70 * MS, 80 * MS, 4096);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sample(scribe, rank, 100 * MS);
        scribe_leave(scribe, rank, 100 * MS, "main");
    }
    return scribe_finish(scribe);
}
