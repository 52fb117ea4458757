/* Links kernels to launches where the trace gives both the same number, as `tview record` does. */
#ifndef TVIEW_INDEX_GPU_LAUNCH_CORRELATION_H
#define TVIEW_INDEX_GPU_LAUNCH_CORRELATION_H

#include "index/gpu/launch_pairing.h"

/* Like launches_pair, but returns false, with nothing done, if there are no such numbers. The
 * launches keep their order; each then occurs once for every kernel that it started. */
bool launches_correlate(launch_ends *launches, const launch_ends *kernels);

#endif
