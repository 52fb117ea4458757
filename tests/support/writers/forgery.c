#include "tests/support/writers/forgery.h"

#include "load/cache/index_format.h"
#include "load/cache/index_writer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool lies_in(const struct section *section, byte_array file) {
    return (section->offset | section->size) % CHECKSUM_BLOCK == 0 &&
           section->offset <= file.count && section->size <= file.count - section->offset;
}

static void seal_section(struct section *section, byte_array file) {
    if (lies_in(section, file))
        section->checksum = checksum_of(file.items + section->offset, section->size);
}

static void seal(byte_array file) {
    struct index_header *header = (void *)file.items;
    if (lies_in(&header->directory, file)) {
        struct section *lanes = (void *)(file.items + header->directory.offset);
        size_t count = header->directory.size / sizeof *lanes;
        for (size_t lane = 0; lane < count; lane++)
            seal_section(&lanes[lane], file);
    }
    seal_section(&header->common, file);
    seal_section(&header->directory, file);
    header->checksum = header_checksum(*header);
}

bool forge_index_file(const struct trace *trace, const char *path, forger *forge, void *context) {
    struct index_contents contents = {
        trace->index, paths_count(trace->index->paths), trace->clocks, &single_process, 1, false};
    if (!index_file_write(&contents, path, NULL, &(struct error){0}))
        return false;
    int file = open(path, O_RDWR | O_CLOEXEC);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    forge((byte_array){bytes, size, 0}, context);
    seal((byte_array){bytes, size, 0});
    return munmap(bytes, size) == 0;
}
