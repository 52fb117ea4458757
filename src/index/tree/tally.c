#include "index/tree/tally.h"

struct total *tally_insert(struct tally *tally, uint32_t path) {
    while (tally->position.count <= path)
        array_push(&tally->position, NONE);
    tally->position.items[path] = (uint32_t)tally->totals.count;
    array_push(&tally->totals, (struct total){.path = path});
    return array_last(&tally->totals);
}

void tally_free(struct tally *tally) {
    array_free(&tally->totals);
    array_free(&tally->position);
}
