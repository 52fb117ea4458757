/* SIGKILL leaves no record, and may take tview and the launcher too. So a thread keeps the time in
 * the header, from which a hang is told from a run that was killed at work. */
#include "record/core/core.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

static atomic_bool is_beating;

static void *beat(void *unused) {
    struct process_header *own = started_process();
    while (is_beating && !tview_has_stopped) {
        uint64_t now = record_now();
        __atomic_store_n(&own->last_alive, now, __ATOMIC_RELAXED);
        if (own->ending == ENDING_UNKNOWN)
            note_last_usage(own, now);
        nanosleep(&(struct timespec){0, HEARTBEAT_NS}, NULL);
    }
    return unused;
}

int tview_start_thread(void *(*routine)(void *)) {
    int saved = errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, routine, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        pthread_detach(thread);
    errno = saved;
    return failure;
}

void tview_start_heartbeat(void) {
    if (started_process() && !atomic_exchange(&is_beating, true))
        tview_start_thread(beat);
}

void tview_stop_heartbeat(void) {
    is_beating = false;
}
