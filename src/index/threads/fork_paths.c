#include "index/threads/fork_paths.h"

uint32_t fork_path_join(struct fork_paths *fork_paths, uint32_t prefix, uint32_t path) {
    if (prefix == PATH_ROOT)
        return path;
    uint32_t joined = prefix;
    fork_paths->missing.count = 0;
    for (uint32_t id = path; id != PATH_ROOT; id = paths_get(fork_paths->paths, id)->parent) {
        uint32_t known = map_index(&fork_paths->known, map_pair(prefix, id));
        if (known != NONE) {
            joined = known;
            break;
        }
        array_push(&fork_paths->missing, id);
    }
    while (fork_paths->missing.count > 0) {
        uint32_t id = fork_paths->missing.items[--fork_paths->missing.count];
        joined = paths_child(fork_paths->paths, joined, paths_get(fork_paths->paths, id)->region);
        if (joined == NONE)
            return path;
        map_put(&fork_paths->known, map_pair(prefix, id), joined);
    }
    return joined;
}

void fork_paths_free(struct fork_paths *fork_paths) {
    map_free(&fork_paths->known);
    array_free(&fork_paths->missing);
}
