/* MPI calls that may have waited, though the trace does not show for whom. */
#ifndef TVIEW_ANALYSIS_FINDINGS_UNATTRIBUTED_H
#define TVIEW_ANALYSIS_FINDINGS_UNATTRIBUTED_H

#include "analysis/findings/context.h"

/* The time in the window of a path's longest call on a lane, if that call can block and lacks its
 * records or their other ends; else 0. */
ticks unattributed_time(const struct findings_context *context, uint32_t lane, uint32_t path);
/* Sums unattributed_time over the selected lanes. */
double unattributed_time_of_lanes(const struct findings_context *context, uint32_t path);

#endif
