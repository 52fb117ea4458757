/* Finds the callers to blame for costs that are spread over many call paths. */
#ifndef TVIEW_ANALYSIS_FINDINGS_ROLL_UP_H
#define TVIEW_ANALYSIS_FINDINGS_ROLL_UP_H

#include "analysis/findings/context.h"

/* Takes the exclusive costs of the first `count` paths. Returns, by path, the one that it counts
 * for. Paths that cost too little for a finding count for the deepest caller that holds the bulk
 * of them, if that makes enough. Every other path counts for itself. */
index_array roll_up(const struct findings_context *context, const double *costs, uint32_t count);

#endif
