/* Teams and threads for tests/support/writers/trace_writer.h, written as Score-P does. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_THREAD_WRITER_H
#define TVIEW_TESTS_SUPPORT_WRITERS_THREAD_WRITER_H

#include "tests/support/writers/trace_writer.h"

/* Communicator ids from here on are free. This one is the contingent of all pthreads. */
enum { PTHREADS = 1000, FIRST_TEAM };

/* One rank, with locations 0 to `threads` - 1. */
struct trace_writer *trace_writer_new_threaded(uint32_t threads);
void trace_writer_team(struct trace_writer *trace_writer, uint32_t team, const uint64_t *locations,
                       uint32_t size);

void trace_writer_fork(struct trace_writer *writer, uint32_t location, ticks time);
void trace_writer_join(struct trace_writer *writer, uint32_t location, ticks time);
/* Begins the team and enters its region; leaves the region and ends the team. */
void trace_writer_team_enter(struct trace_writer *writer, uint32_t location, ticks time,
                             uint32_t team, const char *region);
void trace_writer_team_leave(struct trace_writer *writer, uint32_t location, ticks time,
                             uint32_t team, const char *region);

#endif
