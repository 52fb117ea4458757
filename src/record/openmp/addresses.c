/* Where in the program a construct stands. Declared in tool.h. */
#include "record/openmp/tool.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>

struct range {
    uint64_t first;
    uint64_t end;
};

static struct range runtime;
static struct range c_library;

static bool holds(struct range range, uint64_t address) {
    return address >= range.first && address < range.end;
}

static int widen_to_segment(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct range *range = context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        uint64_t first = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        struct range segment = {first, first + module->dlpi_phdr[i].p_memsz};
        if (module->dlpi_phdr[i].p_type == PT_LOAD && holds(segment, range->first)) {
            /* A runtime that is linked into the program cannot be told from it. */
            if (*module->dlpi_name)
                *range = segment;
            return 1;
        }
    }
    return 0;
}

static struct range code_around(uint64_t address) {
    struct range range = {address, address};
    dl_iterate_phdr(widen_to_segment, &range);
    return range;
}

void locate_runtime(uint64_t address_in_it) {
    runtime = code_around(address_in_it);
    c_library = code_around((uint64_t)(uintptr_t)pthread_self);
}

uint64_t program_address(const void *reported) {
    uint64_t address = (uint64_t)(uintptr_t)reported;
    return holds(runtime, address) ? 0 : address;
}

uint64_t calling_address(const void *reported) {
    enum { MOST_FRAMES = 12 };
    if (program_address(reported) || tview_has_stopped)
        return program_address(reported);
    int saved = errno;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    errno = saved;
    bool has_passed_runtime = false;
    for (int i = 0; i < count; i++) {
        uint64_t address = (uint64_t)(uintptr_t)frames[i];
        if (holds(runtime, address))
            has_passed_runtime = true;
        else if (has_passed_runtime)
            return holds(c_library, address) ? 0 : address;
    }
    return 0;
}
