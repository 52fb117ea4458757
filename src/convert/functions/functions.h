/* The converter's part for record/function_records.h. */
#ifndef TVIEW_CONVERT_FUNCTIONS_FUNCTIONS_H
#define TVIEW_CONVERT_FUNCTIONS_FUNCTIONS_H

#include "convert/functions/samples.h"

extern const struct converter_part functions_part;

/* In place of a state's region: lane_enter and lane_leave ignore it. */
#define EXCLUDED_REGION (NONE - 1)

/* By the recording's filter file. `mark` may be NULL. */
bool is_state_excluded(struct conversion *conversion, const struct process *process,
                       const char *name, const struct source_line *mark);

#endif
