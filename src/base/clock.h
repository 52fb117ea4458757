/* A monotonic clock for the viewer's timeouts. */
#ifndef TVIEW_BASE_CLOCK_H
#define TVIEW_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#endif
