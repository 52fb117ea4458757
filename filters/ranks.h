/* Lists of ranks as users type them: `0-3,8,16-63:4`. */
#ifndef TVIEW_FILTERS_RANKS_H
#define TVIEW_FILTERS_RANKS_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/definitions.h"
#include "model/selection.h"

/* Takes the digits at the start of `*text`, if they make a number below NONE. */
bool take_unsigned(const char **text, uint32_t *number);

/* `all` gives the set of all ranks. A range may be open at its end: `16-`. */
bool parse_ranks(const char *text, struct rank_set *set, struct error *error);

/* Fails if a run of the set begins past the trace's last rank. */
bool check_ranks_exist(const struct rank_set *set, const struct definitions *definitions,
                       struct error *error);

/* Writes a set of ranks in the form that parse_ranks reads. */
void format_ranks(const struct rank_set *set, buffer *text);

/* Like format_ranks, for a list of ranks in ascending order. */
void format_rank_list(const uint32_t *ranks, size_t count, buffer *text);

#endif
