/* The table of the `findings` report, as its chart reads it. */
#ifndef TVIEW_ANALYSIS_FINDINGS_FINDINGS_H
#define TVIEW_ANALYSIS_FINDINGS_FINDINGS_H

#include "report/stored_table.h"

enum { FINDING_COST, FINDING_TITLE, FINDING_EXPLANATION, FINDING_COMMAND, FINDING_SHARE };

/* Returns a finding's title with its cost. The caller frees it. */
char *finding_heading(const struct table *table, size_t row);
/* Returns a finding's explanation, with regions' short names. The caller frees it. */
char *finding_explanation(const struct table *table, size_t row);

#endif
