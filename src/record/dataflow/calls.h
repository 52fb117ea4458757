/* Follows functions and marked states, to know who acts on each thread. */
#ifndef TVIEW_RECORD_DATAFLOW_CALLS_H
#define TVIEW_RECORD_DATAFLOW_CALLS_H

#include "record/dataflow/graph.h"

void prepare_calls(void);

/* For struct flow_hooks. */
void follow_mark(uint32_t region, const char *name, bool begins);
void follow_jump(uint64_t stack_pointer);

#endif
