/* For reports whose rows can be split by rank, lane or node: the owner is which one a row is for.
 */
#ifndef TVIEW_ANALYSIS_OWNER_H
#define TVIEW_ANALYSIS_OWNER_H

#include "analysis/report.h"

/* 0 for every lane under any other split. */
uint32_t owner_of_lane(const struct report_request *request, uint32_t lane);

/* Adds the columns that name the owner, if there are any. */
void owner_describe(const struct report_request *request, struct table_schema *schema);

/* Starts a row with those cells. A target without lanes gets the owner's. */
void owner_start_row(struct row_writer *out, uint32_t owner, struct target target);

#endif
