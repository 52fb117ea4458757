#include "index/tree/path_totals.h"

struct total *path_totals_insert(struct path_totals *totals, uint32_t path) {
    while (totals->position.count <= path)
        array_push(&totals->position, NONE);
    totals->position.items[path] = (uint32_t)totals->totals.count;
    array_push(&totals->totals, (struct total){.path = path});
    return array_last(&totals->totals);
}

void path_totals_free(struct path_totals *totals) {
    array_free(&totals->totals);
    array_free(&totals->position);
}
