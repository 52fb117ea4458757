/* libgomp starts new threads for each nested region, and ends those that a smaller team does not
 * need. A worker hands its log on as it ends, so that a run has about as many lanes as it has
 * threads at one time. Declared in gomp.h. */
#include "record/gomp/gomp.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct lane {
    struct log log;
    struct openmp_lane openmp;
    unsigned number; /* In its first team. */
    struct lane *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane *free_lanes;
static pthread_key_t key;
static bool has_key;

static void hand_on(void *own) {
    struct lane *lane = own;
    tview_thread_log.usage_due = 0;
    if (!log_event(LOG_OMP_TEAM_END, record_now(), 0))
        return;
    tview_thread_log.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    lane->log = tview_thread_log;
    lane->log.is_busy = false;
    lane->log.usage_due = 0; /* The next thread's counts begin anew. */
    lane->openmp = tview_openmp_lane;
    tview_thread_log = (struct log){.is_closed = true, .is_busy = true};
    pthread_mutex_lock(&lock);
    lane->next = free_lanes;
    free_lanes = lane;
    pthread_mutex_unlock(&lock);
}

/* One that had the same number, if there is one. */
static struct lane *take_free_lane(unsigned number) {
    pthread_mutex_lock(&lock);
    struct lane **link = &free_lanes;
    while (*link && (*link)->number != number && (*link)->next)
        link = &(*link)->next;
    struct lane *lane = *link;
    if (lane)
        *link = lane->next;
    pthread_mutex_unlock(&lock);
    return lane;
}

void take_over_lane(unsigned number) {
    /* A thread that is sampled has a log from its start. */
    if (!has_key || *tview_thread_log.name || tview_thread_log.is_closed || tview_has_stopped)
        return;
    int saved = errno;
    struct lane *lane = take_free_lane(number);
    if (lane) {
        tview_thread_log = lane->log;
        tview_openmp_lane = lane->openmp;
    } else if ((lane = malloc(sizeof *lane))) {
        lane->number = number;
    }
    pthread_setspecific(key, lane);
    errno = saved;
}

/* A child does not have the logs' mappings. */
static void forget_lanes(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    free_lanes = NULL;
}

/* The core makes its key later, and so its destructor, which closes the log, runs after this one.
 */
__attribute__((constructor)) static void watch_thread_ends(void) {
    has_key = pthread_key_create(&key, hand_on) == 0;
    pthread_atfork(NULL, NULL, forget_lanes);
}
