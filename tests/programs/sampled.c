/* Runs and blocks in known places, and says if sampling changed anything that it can see. */
#include "record/tview.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOT_INLINED static __attribute__((noinline))

static volatile sig_atomic_t signals[NSIG];
static volatile double sum;

static void expect(int condition, const char *what) {
    if (!condition)
        printf("changed: %s\n", what);
}

static inline __attribute__((always_inline)) void inlined_loop(void) {
    for (int i = 0; i < 200000; i++)
        sum += i; /* hot line */
}

/* By CPU time, so that a busy machine changes no count of samples. */
NOT_INLINED void compute(void) {
    struct timespec begin;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
    do {
        inlined_loop();
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - begin.tv_sec) * 1000 + (now.tv_nsec - begin.tv_nsec) / 1000000 < 150);
}

NOT_INLINED void rest(void) {
    expect(poll(NULL, 0, 300) == 0, "poll");
    expect(usleep(1000) == 0, "usleep");
}

NOT_INLINED void *worker(void *unused) {
    sigset_t set;
    sigfillset(&set);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    compute();
    sigemptyset(&set);
    expect(sigpending(&set) == 0 && sigisemptyset(&set), "pending signals");
    return unused;
}

NOT_INLINED void step(void) {
    tview_begin("phase");
    compute();
    rest();
    tview_end("phase");
}

static void count(int number) {
    signals[number]++;
}

/* Each handler gets its own signal once, and no sample. */
NOT_INLINED void use_signals(void) {
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        expect(sysv_signal(number, SIG_DFL) == SIG_DFL, "a real-time signal's action");
        expect(signal(number, count) == SIG_DFL, "a real-time signal's handler");
    }
    signal(SIGPROF, count);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    expect(signal(SIGURG, count) == SIG_DFL, "SIGURG's handler");
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGURG);
    compute();
    expect(signals[SIGURG] == 0, "a blocked SIGURG");
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    expect(signals[SIGPROF] == 1 && signals[SIGURG] == 1, "signals");
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        raise(number);
        expect(signals[number] == 1, "real-time signals");
    }
}

/* Much of its time is inside exec, so a sample often falls due there. */
static void exec_again(char *program, int left) {
    char text[16];
    snprintf(text, sizeof text, "%d", left - 1);
    for (long i = 0; i < left % 16 * 100000; i++)
        sum += 1;
    if (left > 0)
        execl(program, program, "exec", text, NULL);
    exit(left);
}

NOT_INLINED void hang(void) {
    puts("hanging");
    fflush(stdout);
    poll(NULL, 0, 600);
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "hang") == 0)
        hang();
    if (argc > 2 && strcmp(argv[1], "exec") == 0)
        exec_again(argv[0], (int)strtol(argv[2], NULL, 10));
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    step();
    pthread_join(thread, NULL);
    if (fork() == 0) {
        execlp("sleep", "sleep", "0.01", NULL);
        _exit(1);
    }
    int status;
    expect(wait(&status) > 0 && status == 0, "the child");
    use_signals();
    puts("done");
    pthread_exit(NULL);
}
