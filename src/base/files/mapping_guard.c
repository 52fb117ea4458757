#include "base/files/mapping_guard.h"

#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

struct mapping_guard {
    uint8_t *data;
    size_t size;
    atomic_bool *was_cut;
    LIST_ENTRY(mapping_guard) link;
};

/* The handler may take the lock: a fault comes from a read of a mapping, and no thread does that
 * while it holds the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mapping_guard) guards;
static struct sigaction earlier;

static bool put_zeros_from(const struct mapping_guard *guard, size_t offset) {
    size_t start = offset - offset % (size_t)getpagesize();
    atomic_store(guard->was_cut, true);
    return mmap(guard->data + start, guard->size - start, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

bool mapping_guards_mend(const siginfo_t *fault) {
    if (fault->si_signo != SIGBUS || fault->si_code != BUS_ADRERR)
        return false;
    int saved = errno;
    bool is_mended = false;
    pthread_mutex_lock(&lock);
    for (const struct mapping_guard *guard = LIST_FIRST(&guards); guard && !is_mended;
         guard = LIST_NEXT(guard, link)) {
        size_t offset = (uintptr_t)fault->si_addr - (uintptr_t)guard->data;
        is_mended = offset < guard->size && put_zeros_from(guard, offset);
    }
    pthread_mutex_unlock(&lock);
    errno = saved;
    return is_mended;
}

static void on_bus_error(int number, siginfo_t *fault, void *context) {
    (void)context;
    if (mapping_guards_mend(fault))
        return;
    sigaction(number, &earlier, NULL);
    earlier = (struct sigaction){.sa_handler = SIG_DFL}; /* That handler may hand it back. */
    raise(number);
}

void mapping_guards_start(void) {
    struct sigaction ours = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction found;
    pthread_mutex_lock(&lock);
    if (sigaction(SIGBUS, &ours, &found) == 0 && found.sa_sigaction != on_bus_error)
        earlier = found;
    pthread_mutex_unlock(&lock);
}

struct mapping_guard *mapping_guard_new(void *data, size_t size, atomic_bool *was_cut) {
    struct mapping_guard *guard = memory_new(1, sizeof *guard);
    *guard = (struct mapping_guard){.data = data, .size = size, .was_cut = was_cut};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&guards, guard, link);
    pthread_mutex_unlock(&lock);
    return guard;
}

void mapping_guard_free(struct mapping_guard *guard) {
    pthread_mutex_lock(&lock);
    LIST_REMOVE(guard, link);
    pthread_mutex_unlock(&lock);
    munmap(guard->data, guard->size);
    free(guard);
}
