/* For reports whose rows can be grouped by rank, lane or node. A row's owner is the rank, lane or
 * node that it is about. */
#ifndef TVIEW_ANALYSIS_OWNER_H
#define TVIEW_ANALYSIS_OWNER_H

#include "analysis/report.h"

/* The owner of a lane's figures; 0 under any other grouping. */
uint32_t owner_of_lane(const struct report_request *request, uint32_t lane);

/* Adds the columns that name the owner, if there are any. */
void owner_describe(const struct report_request *request, struct table_schema *schema);

/* Starts a row with the cells that name the owner. A target without lanes gets the owner's. */
void owner_start_row(struct row_writer *out, uint32_t owner, struct target target);

#endif
