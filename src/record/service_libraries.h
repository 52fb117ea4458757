/* The libraries whose own threads wait for events all through a run, and are not the program's. */
#ifndef TVIEW_RECORD_SERVICE_LIBRARIES_H
#define TVIEW_RECORD_SERVICE_LIBRARIES_H

#include "base/common.h"

#include <string.h>

/* It is safe in a signal handler. */
static inline bool is_service_library(const char *path) {
    static const char *const names[] = {"/libmpi.so", "/libmpich", "/libopen-pal", "/libopen-rte",
                                        "/libpmix",   "/mca_",     "/libucs.",     "/libfabric",
                                        "/libpsm",    "/libcuda.", "/libcupti.",   "/libtview-"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(path, names[i]))
            return true;
    return false;
}

#endif
