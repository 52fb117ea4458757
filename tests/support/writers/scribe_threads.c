#include "tests/support/writers/scribe_threads.h"

enum { UNIVERSE = PTHREADS - 1 };

void scribe_team(struct scribe *scribe, uint32_t team, const uint64_t *locations, uint32_t size) {
    OTF2_GlobalDefWriter *writer = scribe_global_definitions(scribe);
    OTF2_GlobalDefWriter_WriteGroup(writer, team, 0, OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_OPENMP, OTF2_GROUP_FLAG_NONE, size, locations);
    OTF2_GlobalDefWriter_WriteComm(writer, team, 0, team, NONE, 0);
}

struct scribe *scribe_new_threaded(uint32_t threads) {
    struct scribe *scribe = scribe_new(1);
    uint64_t *all = memory_new(threads, sizeof *all);
    for (uint32_t i = 1; i < threads; i++)
        all[i] = scribe_thread(scribe, 0);
    OTF2_GlobalDefWriter_WriteGroup(scribe_global_definitions(scribe), UNIVERSE, 0,
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP,
                                    OTF2_GROUP_FLAG_NONE, threads, all);
    scribe_team(scribe, PTHREADS, all, threads);
    free(all);
    return scribe;
}

void scribe_fork(struct scribe *scribe, uint32_t location, ticks time) {
    OTF2_EvtWriter_ThreadFork(scribe_events(scribe, location), NULL, time, OTF2_PARADIGM_OPENMP, 4);
}

void scribe_join(struct scribe *scribe, uint32_t location, ticks time) {
    OTF2_EvtWriter_ThreadJoin(scribe_events(scribe, location), NULL, time, OTF2_PARADIGM_OPENMP);
}

void scribe_team_enter(struct scribe *scribe, uint32_t location, ticks time, uint32_t team,
                       const char *region) {
    OTF2_EvtWriter_ThreadTeamBegin(scribe_events(scribe, location), NULL, time, team);
    scribe_enter(scribe, location, time, region);
}

void scribe_team_leave(struct scribe *scribe, uint32_t location, ticks time, uint32_t team,
                       const char *region) {
    scribe_leave(scribe, location, time, region);
    OTF2_EvtWriter_ThreadTeamEnd(scribe_events(scribe, location), NULL, time, team);
}
