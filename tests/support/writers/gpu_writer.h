/* Writes launches and kernels with the clues that Score-P gives. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_GPU_WRITER_H
#define TVIEW_TESTS_SUPPORT_WRITERS_GPU_WRITER_H

#include "tests/support/writers/trace_writer.h"

/* Defines attribute 0 and parameter 0. */
void trace_writer_define_launch_clues(struct trace_writer *writer);
/* The stream's location and the call site may each be NONE. */
void trace_writer_clued_call(struct trace_writer *writer, uint32_t location, struct range span,
                             const char *region, uint32_t stream, uint32_t call_site);

#endif
