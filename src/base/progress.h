/* Reports the progress of long work. */
#ifndef TVIEW_BASE_PROGRESS_H
#define TVIEW_BASE_PROGRESS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Once work has taken a while, `show` is called a few times a second, and at the end with a NULL
 * `doing`. It runs on the thread that began the work, and may be NULL. */
struct progress_display {
    void (*show)(void *context, const char *doing, double fraction);
    void *context;
};

struct progress {
    struct progress_display display;
    const char *doing;
    size_t steps;
    atomic_size_t done;
    pthread_t owner;
    int64_t last_shown_ms;
    bool was_shown;
};

void progress_begin(struct progress *progress, struct progress_display display, const char *doing,
                    size_t steps);
/* Any thread may call this. */
void progress_add(struct progress *progress, size_t steps);
void progress_end(struct progress *progress);

#endif
