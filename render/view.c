#include "render/view.h"

static uint32_t find(const struct id_set *set, uint32_t id) {
    uint32_t place = 0;
    while (place < set->count && set->ids[place] != id)
        place++;
    return place;
}

bool id_set_holds(const struct id_set *set, uint32_t id) {
    return (find(set, id) < set->count) != set->inverted;
}

bool id_set_toggle(struct id_set *set, uint32_t id) {
    uint32_t place = find(set, id);
    if (place == ID_SET_MAX)
        return false;
    if (place < set->count)
        set->ids[place] = set->ids[--set->count];
    else
        set->ids[set->count++] = id;
    qsort(set->ids, set->count, sizeof *set->ids, compare_uint32);
    return true;
}
