/* Jumps out of the handlers of many alarms, while another thread could take them too. */
#include "record/tview.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static sigjmp_buf timeout;
static volatile sig_atomic_t readings_left;
static volatile sig_atomic_t extensions_left;
static volatile sig_atomic_t has_started;
static volatile sig_atomic_t has_hung_up;
static volatile sig_atomic_t astray;
static volatile double sum;

static void on_alarm(int number) {
    (void)number;
    if (gettid() != getpid())
        astray++;
    else
        siglongjmp(timeout, 1);
}

static void interrupt(volatile sig_atomic_t *left) {
    if (*left > 0 && gettid() == getpid()) {
        --*left;
        kill(getpid(), SIGALRM);
    }
}

/* The recorder calls these two while it writes a sample. So the alarms fall there. */
int getrusage(__rusage_who_t who, struct rusage *usage) {
    interrupt(&readings_left);
    return (int)syscall(SYS_getrusage, who, usage);
}

int posix_fallocate(int fd, off_t offset, off_t len) {
    interrupt(&extensions_left);
    return ftruncate(fd, offset + len) == 0 ? 0 : errno;
}

/* Deep stacks fill a piece of the log soon. */
static __attribute__((noinline)) void await_alarms(int depth) {
    if (depth > 0)
        await_alarms(depth - 1);
    while (readings_left > 0 || extensions_left > 0)
        sum += 1;
}

static __attribute__((noinline)) void compute(clock_t until) {
    while (clock() < until)
        for (int i = 0; i < 100000; i++)
            sum += i;
}

static void on_hangup(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    astray += gettid() != getpid() || info->si_code != SI_KERNEL;
    has_hung_up = 1;
}

/* It gets a signal of the process, as it does if the main thread waits for a core with a sample. */
static void *rest(void *unused) {
    while (!has_started) /* pthread_create blocks all signals. */
        usleep(1000);
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGHUP, &(siginfo_t){.si_code = SI_KERNEL});
    for (;;)
        pause();
    return unused;
}

int main(void) {
    struct sigaction action = {.sa_sigaction = on_hangup, .sa_flags = SA_SIGINFO};
    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGHUP, NULL, &action);
    if (action.sa_sigaction != on_hangup)
        puts("changed: the handler");
    pthread_t thread;
    pthread_create(&thread, NULL, rest, NULL);
    has_started = 1;
    while (!has_hung_up)
        usleep(1000);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_NODEFER}, NULL);
    if (sigsetjmp(timeout, 0) == 0) {
        readings_left = 5;
        extensions_left = 2;
    }
    await_alarms(200);
    tview_begin("after");
    compute(clock() + CLOCKS_PER_SEC / 10);
    tview_end("after");
    printf("%d on another thread\n", astray);
}
