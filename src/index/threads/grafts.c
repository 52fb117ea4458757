#include "index/threads/grafts.h"

uint32_t graft(struct grafts *grafts, uint32_t prefix, uint32_t path) {
    if (prefix == PATH_ROOT)
        return path;
    uint32_t grafted = prefix;
    grafts->missing.count = 0;
    for (uint32_t id = path; id != PATH_ROOT; id = paths_get(grafts->paths, id)->parent) {
        uint32_t known = map_index(&grafts->known, map_pair(prefix, id));
        if (known != NONE) {
            grafted = known;
            break;
        }
        array_push(&grafts->missing, id);
    }
    while (grafts->missing.count > 0) {
        uint32_t id = grafts->missing.items[--grafts->missing.count];
        grafted = paths_child(grafts->paths, grafted, paths_get(grafts->paths, id)->region);
        if (grafted == NONE)
            return path;
        map_put(&grafts->known, map_pair(prefix, id), grafted);
    }
    return grafted;
}

void grafts_free(struct grafts *grafts) {
    map_free(&grafts->known);
    array_free(&grafts->missing);
}
