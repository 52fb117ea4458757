/* Merges sorted sequences: a heap of entries, the one with the least key on top. Ties go to the
 * lower entry. A zeroed heap is empty. */
#ifndef TVIEW_BASE_MERGE_HEAP_H
#define TVIEW_BASE_MERGE_HEAP_H

#include "base/array.h"

struct merge_entry {
    uint128 key;
};

typedef ARRAY(struct merge_entry) merge_heap;

static inline struct merge_entry merge_entry_of(uint64_t key, uint32_t tie_break, uint32_t number) {
    return (struct merge_entry){(uint128)key << 64 | (uint64_t)tie_break << 32 | number};
}

static inline uint32_t merge_heap_top(const merge_heap *merging) {
    return (uint32_t)merging->items[0].key;
}

static inline uint64_t merge_heap_least_key(const merge_heap *merging) {
    return (uint64_t)(merging->items[0].key >> 64);
}

static inline void merge_heap_add(merge_heap *merging, struct merge_entry merge_entry) {
    array_push(merging, merge_entry);
    size_t hole = merging->count - 1;
    for (; hole > 0 && merging->items[(hole - 1) / 2].key > merge_entry.key; hole = (hole - 1) / 2)
        merging->items[hole] = merging->items[(hole - 1) / 2];
    merging->items[hole] = merge_entry;
}

static inline void merge_heap_replace_top(merge_heap *merging, struct merge_entry merge_entry) {
    struct merge_entry *heap = merging->items;
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < merging->count; hole = child) {
        child += child + 1 < merging->count && heap[child + 1].key < heap[child].key;
        if (heap[child].key >= merge_entry.key)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = merge_entry;
}

static inline void merge_heap_drop_top(merge_heap *merging) {
    merge_heap_replace_top(merging, merging->items[--merging->count]);
}

#endif
