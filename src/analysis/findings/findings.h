/* For the chart that is drawn from the findings' rows. */
#ifndef TVIEW_ANALYSIS_FINDINGS_FINDINGS_H
#define TVIEW_ANALYSIS_FINDINGS_FINDINGS_H

#include "report/stored_table.h"

enum { FINDING_COST, FINDING_TITLE, FINDING_EXPLANATION, FINDING_COMMAND, FINDING_SHARE };

/* The title with its cost. The caller frees it. */
char *finding_heading(const struct table *table, size_t row);
/* With short names. The caller frees it. */
char *finding_explanation(const struct table *table, size_t row);

#endif
