/* Mends a list of definitions: each comes after those it refers to, none comes twice, and ids count
 * up from 0. Locations keep theirs. Private to src/otf2. */
#ifndef TVIEW_OTF2_WRITE_RENUMBER_H
#define TVIEW_OTF2_WRITE_RENUMBER_H

#include "otf2/write/definition_list.h"

struct numbering {
    struct map new_ids[ID_SPACES];
    uint32_t counts[ID_SPACES];
};

/* Fills a zeroed numbering. */
void renumber(definition_list *list, struct numbering *numbering);
void numbering_free(struct numbering *numbering);

/* Puts the list in order again after definitions with new ids were added. */
void definition_list_sort(definition_list *list);

/* NONE, which is also OTF2's "undefined", if the source does not define the id. */
static inline uint32_t renumbered(const struct numbering *numbering, unsigned space, uint64_t id) {
    return map_index(&numbering->new_ids[space], id);
}

void renumber_value(const struct numbering *numbering, OTF2_Type type, OTF2_AttributeValue *value);

#endif
