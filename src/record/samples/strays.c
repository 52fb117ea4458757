/* Linux gives a process's signal to the main thread, unless that blocks it, or waits for a core
 * with another signal pending. A sample can be that other signal. So handlers run behind one that
 * sends such a stray on to the main thread. Declared in sampler.h. */
#include "record/samples/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel sends none of these to one thread. */
enum {
    OF_THE_PROCESS = 1 << SIGHUP | 1 << SIGINT | 1 << SIGQUIT | 1 << SIGUSR1 | 1 << SIGUSR2 |
                     1 << SIGALRM | 1 << SIGTERM | 1 << SIGWINCH
};

static struct routed_signal {
    void (*_Atomic handler)(int, siginfo_t *, void *);
    bool wants_info;
    atomic_bool is_sent_on;
    siginfo_t info; /* Of the one that was sent on. */
} signals[SIGWINCH + 1];

static bool is_routed(int number) {
    return number > 0 && number <= SIGWINCH && OF_THE_PROCESS >> number & 1;
}

/* It uses bare system calls, at which no thread is cancelled, and which are not recorded. */
static NEVER_INLINE bool main_thread_takes(int number) {
    enum { FIELDS_FROM_NAME_TO_MASK = 30 };
    char text[768];
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/stat", O_RDONLY | O_CLOEXEC);
    long length = syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    text[LARGER(length, 0)] = '\0';
    const char *field = strrchr(text, ')');
    if (!field || field[2] == 'Z')
        return false;
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_MASK; i++)
        field = strchr(field + 1, ' ');
    return field && !(strtoul(field, NULL, 10) >> (number - 1) & 1);
}

static bool sends_on(int number, const siginfo_t *info) {
    int saved = errno;
    bool is_stray = is_sampling && (info->si_code == SI_USER || info->si_code == SI_KERNEL) &&
                    main_thread_takes(number);
    if (is_stray) {
        signals[number].info = *info;
        signals[number].is_sent_on = true;
        tgkill(getpid(), getpid(), number);
    }
    errno = saved;
    return is_stray;
}

static void route(int number, siginfo_t *info, void *context) {
    struct routed_signal *own = &signals[number];
    if (gettid() != getpid()) {
        if (sends_on(number, info))
            return;
    } else if (atomic_exchange(&own->is_sent_on, false) && info->si_code == SI_TKILL) {
        *info = own->info;
    }
    /* On x86-64, the kernel passes all three to any handler. */
    own->handler(number, info, context);
}

bool route_action(int number, struct sigaction *action) {
    if (!is_routed(number) || action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN ||
        action->sa_sigaction == route || (unsigned)action->sa_flags & SA_RESETHAND)
        return false;
    signals[number].handler = action->sa_sigaction;
    signals[number].wants_info = action->sa_flags & SA_SIGINFO;
    action->sa_sigaction = route;
    action->sa_flags |= SA_SIGINFO;
    return true;
}

void unroute_action(int number, struct sigaction *action) {
    if (action->sa_sigaction != route)
        return;
    action->sa_sigaction = signals[number].handler;
    if (!signals[number].wants_info)
        action->sa_flags &= ~SA_SIGINFO;
}
