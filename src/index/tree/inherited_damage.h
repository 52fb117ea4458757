/* A cut's files are sound, so it keeps the damage of its source as notes. */
#ifndef TVIEW_INDEX_TREE_INHERITED_DAMAGE_H
#define TVIEW_INDEX_TREE_INHERITED_DAMAGE_H

#include "index/tree/shares.h"

/* The note for a cut of this window; NULL unless the anomaly is damage that may lie in it. The
 * caller frees it. */
char *damage_note(const struct index *index, const struct anomaly *anomaly, struct range window);

/* Adds what the notes of a share's lanes say to the settled anomalies, unless those have it. */
void inherit_damage(struct index *index, struct share share);

#endif
