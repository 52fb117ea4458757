/* Compares what the definitions state with what the events show. */
#ifndef TVIEW_LOAD_DEFINITION_CHECKS_H
#define TVIEW_LOAD_DEFINITION_CHECKS_H

#include "load/trace.h"

/* Of a loaded trace, but for those that its damage explains. The caller frees them. */
anomaly_list check_definitions(const struct trace *trace);

#endif
