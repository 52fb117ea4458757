/* Finds what a glob names in a trace, and warns if that is nothing. */
#ifndef TVIEW_FILTERS_NAMES_H
#define TVIEW_FILTERS_NAMES_H

#include "base/buffer.h"
#include "model/definitions.h"

enum name_kind {
    NAMES_NONE,
    /* Names of a region. */
    NAMES_OF_REGIONS,
    NAMES_OF_GROUPS,
    NAMES_OF_FILES,
    /* Names of a lane. */
    NAMES_OF_NODES,
    NAMES_OF_LANE_KINDS,
    /* Names of a communicator. */
    NAMES_OF_COMMUNICATORS,
};

/* Names that are the same in every trace. They match in any letter case. */
struct fixed_names {
    const char *const *items;
    size_t count; /* 0 if the names come from the trace. */
};

struct fixed_names names_fixed(enum name_kind kind);
const char *names_noun(enum name_kind kind);

/* Returns a flag for each region, lane or communicator: whether it matches. The caller frees them.
 * A glob that matches no full name of a region is tried on what the screen shows. If nothing
 * matches, a line that begins with `origin` is added to `warnings`. */
bool *names_match(const struct definitions *definitions, enum name_kind kind, const char *glob,
                  const char *origin, buffer *warnings);

#endif
