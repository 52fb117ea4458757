#include "tests/support/writers/thread_writer.h"

enum { UNIVERSE = PTHREADS - 1 };

void trace_writer_team(struct trace_writer *trace_writer, uint32_t team, const uint64_t *locations,
                       uint32_t size) {
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    OTF2_GlobalDefWriter_WriteGroup(writer, team, 0, OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_OPENMP, OTF2_GROUP_FLAG_NONE, size, locations);
    OTF2_GlobalDefWriter_WriteComm(writer, team, 0, team, NONE, 0);
}

struct trace_writer *trace_writer_new_threaded(uint32_t threads) {
    struct trace_writer *writer = trace_writer_new(1);
    uint64_t *all = memory_new(threads, sizeof *all);
    for (uint32_t i = 1; i < threads; i++)
        all[i] = trace_writer_thread(writer, 0);
    OTF2_GlobalDefWriter_WriteGroup(trace_writer_global_definitions(writer), UNIVERSE, 0,
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP,
                                    OTF2_GROUP_FLAG_NONE, threads, all);
    trace_writer_team(writer, PTHREADS, all, threads);
    free(all);
    return writer;
}

void trace_writer_fork(struct trace_writer *writer, uint32_t location, ticks time) {
    OTF2_EvtWriter_ThreadFork(trace_writer_events(writer, location), NULL, time,
                              OTF2_PARADIGM_OPENMP, 4);
}

void trace_writer_join(struct trace_writer *writer, uint32_t location, ticks time) {
    OTF2_EvtWriter_ThreadJoin(trace_writer_events(writer, location), NULL, time,
                              OTF2_PARADIGM_OPENMP);
}

void trace_writer_team_enter(struct trace_writer *writer, uint32_t location, ticks time,
                             uint32_t team, const char *region) {
    OTF2_EvtWriter_ThreadTeamBegin(trace_writer_events(writer, location), NULL, time, team);
    trace_writer_enter(writer, location, time, region);
}

void trace_writer_team_leave(struct trace_writer *writer, uint32_t location, ticks time,
                             uint32_t team, const char *region) {
    trace_writer_leave(writer, location, time, region);
    OTF2_EvtWriter_ThreadTeamEnd(trace_writer_events(writer, location), NULL, time, team);
}
