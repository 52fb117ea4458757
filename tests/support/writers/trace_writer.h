/* Writes an archive through libotf2 into a scratch folder.
 *
 *     struct trace_writer *writer = trace_writer_new(2);
 *     trace_writer_call(writer, 0, 10, 20, "compute");
 *     trace_writer_send(writer, 0, 20, 1, 7, 4096);
 *     struct trace *trace = trace_writer_load(writer);
 *
 * Each location's events must come in time order. Locations 0 to ranks - 1 are the ranks' main
 * threads. A tick is a nanosecond. For other records, use libotf2 on trace_writer_events. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_TRACE_WRITER_H
#define TVIEW_TESTS_SUPPORT_WRITERS_TRACE_WRITER_H

#include "load/trace.h"

#include <otf2/otf2.h>

enum { TRACE_WRITER_CHUNK_SIZE = 256 << 10 };
enum { COMM_WORLD, COMM_SELF };

struct trace_writer;

struct trace_writer *trace_writer_new(uint32_t ranks);
/* The nodes are "host", "host 1" and so on. */
struct trace_writer *trace_writer_new_on_nodes(uint32_t ranks, uint32_t per_node);
/* Frees the trace writer. Returns the folder of run.otf2, run.def and run/LOCATION.{evt,def}. */
const char *trace_writer_finish(struct trace_writer *writer);
/* Finishes, and loads the archive. */
struct trace *trace_writer_load(struct trace_writer *writer);
void trace_writer_set_clock(struct trace_writer *writer, uint64_t ticks_per_second);
/* What the clock properties say of the run; by default, nothing. */
void trace_writer_declare(struct trace_writer *writer, ticks start, ticks length);
/* Borrows the text. */
void trace_writer_set_creator(struct trace_writer *writer, const char *creator);

/* Each returns the id of what it defines. Ids count up. */
uint32_t trace_writer_thread(struct trace_writer *writer, uint32_t rank);
uint32_t trace_writer_stream(struct trace_writer *writer, uint32_t rank);
/* Finds or defines. Names decide the group, but one that ends in "_kernel" is a CUDA kernel,
 * and one that ends in "_state" a state that the user marks. */
uint32_t trace_writer_region(struct trace_writer *writer, const char *name);
uint32_t trace_writer_context(struct trace_writer *writer, const char *region, uint32_t parent);
/* With `first_side` below `size`, it is an inter-communicator, and that many ranks are side A. */
uint32_t trace_writer_communicator(struct trace_writer *writer, const char *name,
                                   const uint64_t *ranks, uint32_t size, uint32_t first_side);

uint32_t trace_writer_string(struct trace_writer *writer, const char *text);

OTF2_GlobalDefWriter *trace_writer_global_definitions(struct trace_writer *writer);
OTF2_EvtWriter *trace_writer_events(struct trace_writer *writer, uint32_t location);
OTF2_DefWriter *trace_writer_local_definitions(struct trace_writer *writer, uint32_t location);

void trace_writer_enter(struct trace_writer *writer, uint32_t location, ticks time,
                        const char *region);
void trace_writer_leave(struct trace_writer *writer, uint32_t location, ticks time,
                        const char *region);
void trace_writer_call(struct trace_writer *writer, uint32_t location, ticks begin, ticks end,
                       const char *region);
/* Blocking, on MPI_COMM_WORLD. */
void trace_writer_send(struct trace_writer *writer, uint32_t location, ticks time,
                       uint32_t receiver, uint32_t tag, uint64_t bytes);
void trace_writer_receive(struct trace_writer *writer, uint32_t location, ticks time,
                          uint32_t sender, uint32_t tag, uint64_t bytes);
/* `kind` is one of the REGION_COPY_ regions. */
void trace_writer_copy_begin(struct trace_writer *writer, uint32_t stream, ticks time,
                             uint32_t kind, uint64_t bytes);
void trace_writer_copy_end(struct trace_writer *writer, uint32_t stream, ticks time);

#endif
