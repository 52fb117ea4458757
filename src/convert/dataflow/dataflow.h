/* The totals of one process, between record/dataflow_records.h and
 * otf2/definitions/dataflow_rows.h. */
#ifndef TVIEW_CONVERT_DATAFLOW_DATAFLOW_H
#define TVIEW_CONVERT_DATAFLOW_DATAFLOW_H

#include "convert/functions/code.h"
#include "model/dataflow.h"

extern const struct converter_part dataflow_part;

/* dataflow_logs.c: fills a zeroed `flow` with all that was accessed, merged by name. It stays
 * absent for a process that was not built for data flow. */
void read_flow_logs(struct conversion *conversion, const struct process *process,
                    struct dataflow *flow);

#endif
