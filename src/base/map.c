#include "base/map.h"

#include "base/memory.h"

void map_grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = memory_new(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value_plus_one)
            *map_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

bool map_add(struct map *map, uint64_t key, uint64_t value) {
    if (map_get(map, key) != MAP_ABSENT)
        return false;
    map_put(map, key, value);
    return true;
}

void map_close_hole(struct map *map, size_t hole) {
    size_t mask = map->capacity - 1;
    for (size_t next = (hole + 1) & mask; map->slots[next].value_plus_one;
         next = (next + 1) & mask) {
        size_t displacement = (next - map_home(map, map->slots[next].key)) & mask;
        if (displacement >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value_plus_one = 0;
}

void map_free(struct map *map) {
    free(map->slots);
    *map = (struct map){0};
}

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    uint64_t hash = seed ^ 0xcbf29ce484222325U; /* FNV-1a, then a fold for the low bits' sake. */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    return hash ^ hash >> 32;
}
