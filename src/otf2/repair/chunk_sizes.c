#include "otf2/repair/chunk_sizes.h"

#include "otf2/archive/file_search.h"
#include "otf2/archive/mappings.h"
#include "otf2/events/bytes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* The second chunk follows padding, has the first one's byte order, and counts on from it. */
static size_t find_second_chunk(const uint8_t *file, size_t size) {
    struct chunk first = chunk_open(file, size, 0, size);
    if (bytes_failed(&first.records))
        return 0;
    for (size_t start = SMALLEST_CHUNK; start + CHUNK_HEADER_SIZE <= size; start++) {
        if (file[start] != MARK_CHUNK_HEADER || file[start + 1] != file[1] ||
            file[start - 1] != MARK_END_OF_CHUNK)
            continue;
        if (chunk_open(file, size, start, size).first_event == first.last_event + 1)
            return start;
    }
    return 0;
}

/* 0 if the file has only one chunk. */
static size_t chunk_size_of_file(const char *path) {
    struct stat status;
    int file = open_regular_file(AT_FDCWD, path, &status);
    if (file < 0)
        return 0;
    size_t found = 0;
    if (status.st_size > SMALLEST_CHUNK) {
        size_t size = SMALLER((size_t)status.st_size, LARGEST_CHUNK + CHUNK_HEADER_SIZE);
        uint8_t *start = memory_resize(NULL, size, 1);
        ssize_t count = read(file, start, size);
        found = count > 0 ? find_second_chunk(start, (size_t)count) : 0;
        free(start);
    }
    close(file);
    return found;
}

/* If no file has a second chunk, the largest size reads them all. */
static size_t chunk_size_of_lanes(const char *folder, const char *ending) {
    location_list locations = locations_in_folder(folder, ending);
    size_t found = 0;
    for (size_t i = 0; i < locations.count && !found; i++) {
        char *path = string_format("%s/%" PRIu64 "%s", folder, locations.items[i], ending);
        found = chunk_size_of_file(path);
        free(path);
    }
    array_free(&locations);
    return found ? found : LARGEST_CHUNK;
}

void find_chunk_sizes(struct anchor *anchor) {
    anchor->event_chunk_size = chunk_size_of_lanes(anchor->stem, ".evt");
    anchor->definition_chunk_size = chunk_size_of_file(anchor->definitions);
    if (anchor->definition_chunk_size == 0)
        anchor->definition_chunk_size = chunk_size_of_lanes(anchor->stem, ".def");
}
