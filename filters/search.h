/* Finds regions by name. */
#ifndef TVIEW_FILTERS_SEARCH_H
#define TVIEW_FILTERS_SEARCH_H

#include "base/error.h"
#include "index/query/calls.h"

struct region_matches {
    struct region_set set;
    size_t count;
    bool *holds;
};

/* A pattern is tried as a part of a name, then as a glob for a whole name, then as an extended
 * regular expression; the first reading that finds anything is taken. So `operator*` and `MPI_*`
 * both do what they seem to. Case matters only if the pattern has a capital. If no whole name
 * matches, short names and their labels are tried. Fails if nothing matches. Call matches_free
 * whatever the result. */
bool match_regions(const struct definitions *definitions, const char *pattern,
                   struct region_matches *matches, struct error *error);
/* Like match_regions, but a region whose full or short name is the pattern is the only match. */
bool match_named_regions(const struct definitions *definitions, const char *pattern,
                         struct region_matches *matches, struct error *error);
void match_group(const struct definitions *definitions, enum group group,
                 struct region_matches *matches);
void match_one_region(const struct definitions *definitions, uint32_t region,
                      struct region_matches *matches);
void matches_free(struct region_matches *matches);

#endif
