/* Checks a lane from an index file, which anyone who can write beside the trace may have made. What
 * passes can still give wrong figures, as a forged trace can. The aim is that no query is led out
 * of bounds; docs/fuzzing.md says how far that is tested. */
#ifndef TVIEW_INDEX_TREE_VALIDATION_H
#define TVIEW_INDEX_TREE_VALIDATION_H

#include "index/tree/packing.h"

/* Packed numbers may be read this far past their array before that is noticed. */
enum { VALIDATE_OVERRUN = 64 };

struct validation {
    const struct definitions *definitions;
    uint32_t lane;
    uint32_t path_count;
    size_t task_count; /* The tasks of the lane's rank. */
};

bool validate_lane(const struct validation *validation, const struct packed_lane *packed);

#endif
