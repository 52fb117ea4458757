#include "base/array.h"

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    /* Growing a small block copies it, so it grows by much; its untouched end costs nothing. A
     * large block is only remapped. */
    enum { REMAPPED_SIZE = 2 << 20 };
    size_t grown =
        (*capacity * size < REMAPPED_SIZE ? 3 * *capacity : *capacity + *capacity / 2) + 8;
    *capacity = LARGER(wanted, grown);
    return memory_resize(items, *capacity, size);
}

void strings_free(string_list *strings) {
    array_each(string, strings)
        free(*string);
    array_free(strings);
}

int compare_uint32(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

int compare_uint64(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
