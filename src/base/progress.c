#include "base/progress.h"

#include "base/common.h"

#include "base/clock.h"

enum { INTERVAL_MS = 250 };

void progress_begin(struct progress *progress, struct progress_display display, const char *doing,
                    size_t steps) {
    *progress = (struct progress){.display = display,
                                  .doing = doing,
                                  .steps = LARGER(steps, 1),
                                  .owner = pthread_self(),
                                  .last_shown_ms = now_ms()};
}

void progress_add(struct progress *progress, size_t steps) {
    size_t done = atomic_fetch_add(&progress->done, steps) + steps;
    if (!progress->display.show || !pthread_equal(progress->owner, pthread_self()) ||
        now_ms() - progress->last_shown_ms < INTERVAL_MS)
        return;
    progress->last_shown_ms = now_ms();
    progress->was_shown = true;
    progress->display.show(progress->display.context, progress->doing,
                           (double)SMALLER(done, progress->steps) / (double)progress->steps);
}

void progress_end(struct progress *progress) {
    if (progress->was_shown)
        progress->display.show(progress->display.context, NULL, 1);
}
