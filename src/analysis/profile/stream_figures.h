/* A GPU stream's figures per call path. Each kernel has a path of its own and its whole length as
 * inclusive time. Where several run, the one that began last has the exclusive time. */
#ifndef TVIEW_ANALYSIS_PROFILE_STREAM_FIGURES_H
#define TVIEW_ANALYSIS_PROFILE_STREAM_FIGURES_H

#include "analysis/profile/path_figures.h"
#include "index/query/query.h"

/* Uses up the query's path totals. Returns how many figures there are; the caller frees
 * them.
 */
size_t stream_figures(const struct query *query, struct path_figures **result);

#endif
