/* A hash map from any 64-bit key to a 64-bit value other than MAP_ABSENT. A zeroed map is empty. */
#ifndef TVIEW_BASE_MAP_H
#define TVIEW_BASE_MAP_H

#include "base/common.h"

#include <string.h>

/* Truncated to 32 bits, MAP_ABSENT is NONE, so a map of indexes needs no special case. */
#define MAP_ABSENT UINT64_MAX

struct map_slot {
    uint64_t key;
    uint64_t value_plus_one; /* 0 in an empty slot. */
};

struct map {
    struct map_slot *slots;
    size_t capacity; /* 0 or a power of two. */
    size_t count;
};

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static inline size_t map_home(const struct map *map, uint64_t key) {
    uint64_t mixed = key * 0x9e3779b97f4a7c15U; /* Its top bits depend on all of the key. */
    return (size_t)((uint128)mixed * map->capacity >> 64);
}

/* The slot that holds `key`, or the empty one where it belongs. The capacity must not be 0. */
static inline struct map_slot *map_slot(const struct map *map, uint64_t key) {
    size_t index = map_home(map, key);
    while (map->slots[index].value_plus_one && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static inline uint64_t map_get(const struct map *map, uint64_t key) {
    return map->count ? map_slot(map, key)->value_plus_one - 1 : MAP_ABSENT;
}

static inline uint32_t map_index(const struct map *map, uint64_t key) {
    return (uint32_t)map_get(map, key);
}

void map_grow(struct map *map);
/* Moves later entries of the probe sequence back into the hole, so that no tombstone is needed. */
void map_close_hole(struct map *map, size_t hole);

/* map_put and map_remove return the value that the key had before, or MAP_ABSENT. */
static inline uint64_t map_put(struct map *map, uint64_t key, uint64_t value) {
    if (2 * map->count >= map->capacity)
        map_grow(map);
    struct map_slot *slot = map_slot(map, key);
    uint64_t previous = slot->value_plus_one - 1;
    map->count += previous == MAP_ABSENT;
    *slot = (struct map_slot){key, value + 1};
    return previous;
}

static inline uint64_t map_remove(struct map *map, uint64_t key) {
    if (map->count == 0)
        return MAP_ABSENT;
    struct map_slot *slot = map_slot(map, key);
    uint64_t previous = slot->value_plus_one - 1;
    if (previous != MAP_ABSENT) {
        size_t hole = (size_t)(slot - map->slots);
        slot->value_plus_one = 0;
        if (map->slots[(hole + 1) & (map->capacity - 1)].value_plus_one)
            map_close_hole(map, hole);
        map->count--;
    }
    return previous;
}

/* Like map_put, but keeps a value that is already there. Returns whether the key was new. */
bool map_add(struct map *map, uint64_t key, uint64_t value);
void map_free(struct map *map);

/* A hash that is the same in every run. Chain calls through `seed`. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

static inline uint64_t hash_text(const char *text, uint64_t seed) {
    return hash_bytes(text, strlen(text), seed);
}

#endif
