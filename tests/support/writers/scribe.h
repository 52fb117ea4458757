/* Writes an archive through libotf2 into a scratch folder.
 *
 *     struct scribe *scribe = scribe_new(2);
 *     scribe_call(scribe, 0, 10, 20, "compute");
 *     scribe_send(scribe, 0, 20, 1, 7, 4096);
 *     struct trace *trace = scribe_load(scribe);
 *
 * Each location's events must come in time order. Locations 0 to ranks - 1 are the ranks' main
 * threads. A tick is a nanosecond. For other records, use libotf2 on scribe_events. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_SCRIBE_H
#define TVIEW_TESTS_SUPPORT_WRITERS_SCRIBE_H

#include "load/trace.h"

#include <otf2/otf2.h>

enum { SCRIBE_CHUNK_SIZE = 256 << 10 };
enum { COMM_WORLD, COMM_SELF };

struct scribe;

struct scribe *scribe_new(uint32_t ranks);
/* The nodes are "host", "host 1" and so on. */
struct scribe *scribe_new_on_nodes(uint32_t ranks, uint32_t per_node);
/* Frees the scribe. Returns the folder of run.otf2, run.def and run/LOCATION.{evt,def}. */
const char *scribe_finish(struct scribe *scribe);
/* Finishes, and loads the archive. */
struct trace *scribe_load(struct scribe *scribe);
void scribe_set_clock(struct scribe *scribe, uint64_t ticks_per_second);
/* What the clock properties say of the run; by default, nothing. */
void scribe_declare(struct scribe *scribe, ticks start, ticks length);
/* Borrows the text. */
void scribe_set_creator(struct scribe *scribe, const char *creator);

/* Each returns the id of what it defines. Ids count up. */
uint32_t scribe_thread(struct scribe *scribe, uint32_t rank);
uint32_t scribe_stream(struct scribe *scribe, uint32_t rank);
/* Finds or defines. Names decide the group, but one that ends in "_kernel" is a CUDA kernel,
 * and one that ends in "_state" a state that the user marks. */
uint32_t scribe_region(struct scribe *scribe, const char *name);
uint32_t scribe_context(struct scribe *scribe, const char *region, uint32_t parent);
/* With `first_side` below `size`, it is an inter-communicator, and that many ranks are side A. */
uint32_t scribe_communicator(struct scribe *scribe, const char *name, const uint64_t *ranks,
                             uint32_t size, uint32_t first_side);

uint32_t scribe_string(struct scribe *scribe, const char *text);

OTF2_GlobalDefWriter *scribe_global_definitions(struct scribe *scribe);
OTF2_EvtWriter *scribe_events(struct scribe *scribe, uint32_t location);
OTF2_DefWriter *scribe_local_definitions(struct scribe *scribe, uint32_t location);

void scribe_enter(struct scribe *scribe, uint32_t location, ticks time, const char *region);
void scribe_leave(struct scribe *scribe, uint32_t location, ticks time, const char *region);
void scribe_call(struct scribe *scribe, uint32_t location, ticks begin, ticks end,
                 const char *region);
/* Blocking, on MPI_COMM_WORLD. */
void scribe_send(struct scribe *scribe, uint32_t location, ticks time, uint32_t receiver,
                 uint32_t tag, uint64_t bytes);
void scribe_receive(struct scribe *scribe, uint32_t location, ticks time, uint32_t sender,
                    uint32_t tag, uint64_t bytes);
/* `kind` is one of the REGION_COPY_ regions. */
void scribe_copy_begin(struct scribe *scribe, uint32_t stream, ticks time, uint32_t kind,
                       uint64_t bytes);
void scribe_copy_end(struct scribe *scribe, uint32_t stream, ticks time);

#endif
