#include "base/array.h"

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    size_t grown = *capacity + *capacity / 2 + 8;
    *capacity = LARGER(wanted, grown);
    return memory_resize(items, *capacity, size);
}

int compare_uint32(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

int compare_uint64(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
