/* Writes launches and kernels with the clues that Score-P gives. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_GPU_SCRIBE_H
#define TVIEW_TESTS_SUPPORT_WRITERS_GPU_SCRIBE_H

#include "tests/support/writers/scribe.h"

/* Defines attribute 0 and parameter 0. */
void scribe_define_launch_clues(struct scribe *scribe);
/* The stream's location and the call site may each be NONE. */
void scribe_clued_call(struct scribe *scribe, uint32_t location, struct range span,
                       const char *region, uint32_t stream, uint32_t call_site);

#endif
