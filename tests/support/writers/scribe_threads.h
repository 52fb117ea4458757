/* Teams and threads for tests/support/writers/scribe.h, written as Score-P does. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_SCRIBE_THREADS_H
#define TVIEW_TESTS_SUPPORT_WRITERS_SCRIBE_THREADS_H

#include "tests/support/writers/scribe.h"

/* Communicator ids from here on are free. This one is the contingent of all pthreads. */
enum { PTHREADS = 1000, FIRST_TEAM };

/* One rank, with locations 0 to `threads` - 1. */
struct scribe *scribe_new_threaded(uint32_t threads);
void scribe_team(struct scribe *scribe, uint32_t team, const uint64_t *locations, uint32_t size);

void scribe_fork(struct scribe *scribe, uint32_t location, ticks time);
void scribe_join(struct scribe *scribe, uint32_t location, ticks time);
/* Begins the team and enters its region; leaves the region and ends the team. */
void scribe_team_enter(struct scribe *scribe, uint32_t location, ticks time, uint32_t team,
                       const char *region);
void scribe_team_leave(struct scribe *scribe, uint32_t location, ticks time, uint32_t team,
                       const char *region);

#endif
