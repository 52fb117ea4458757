/* How many blocking collectives a rank has completed on each communicator. */
#ifndef TVIEW_ANALYSIS_HANG_STANDSTILL_COUNTS_H
#define TVIEW_ANALYSIS_HANG_STANDSTILL_COUNTS_H

#include "index/query/query.h"

#define COUNT_UNKNOWN (MAP_ABSENT - 1)

/* By communicator; one that is absent was never used. Each lane's most recently used ones are
 * counted from their last marks, and the others are COUNT_UNKNOWN. The caller frees the map. */
struct map count_completed_collectives(struct query *query, uint32_t rank);

#endif
