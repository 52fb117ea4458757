/* OpenMP programs with known answers; the argument chooses one. Flags order their threads where the
 * answer depends on that. */
#include "tview.h"

#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 20, DELAY_US = 100000 };

static atomic_int total;
static atomic_int stage;

__attribute__((noinline)) static void work(void) {
    total++;
}

static void await_stage(int wanted) {
    while (stage < wanted)
        usleep(100);
}

static void teams(void) {
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(THREADS) /* PARALLEL */
        {
            tview_begin("marked");
#pragma omp for schedule(dynamic)
            for (int i = 0; i < ROUNDS; i++)
                work();
            tview_end("marked");
#pragma omp single
            work();
            if (omp_get_thread_num() == 1)
                usleep(DELAY_US);
#pragma omp barrier /* BARRIER */
            work();
        }
        tview_begin("serial");
        usleep(DELAY_US / 2);
        tview_end("serial");
    }
}

static void nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(2)
        {
#pragma omp parallel num_threads(2)
            {
#pragma omp task
                work();
            }
            work();
        }
#pragma omp task
        {
#pragma omp parallel num_threads(2)
            {
#pragma omp task
                work();
            }
            work();
        }
    }
}

static void locks(void) {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel num_threads(THREADS)
    {
        if (omp_get_thread_num() == 0) {
            omp_set_lock(&lock);
            stage++;
            await_stage(THREADS);
            usleep(DELAY_US);
        } else {
            await_stage(1);
            for (int i = 0; i < 100000; i++)
                total += omp_test_lock(&lock);
            stage++;
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp critical
            work();
        }
        omp_set_nest_lock(&nest);
        omp_set_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp ordered
            work();
        }
    }
}

static int fibonacci(int n) {
    if (n < 2)
        return n;
    int a = 0;
    int b = 0;
#pragma omp task shared(a) untied
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    {
        tview_begin("marked");
#pragma omp taskyield
        tview_end("marked");
        b = fibonacci(n - 2);
    }
#pragma omp taskwait
    return a + b;
}

static void untied(void) {
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    total = fibonacci(14);
}

/* The first task holds the others back until all are created. */
static void dependences(void) {
    static int a;
    static int b;
#pragma omp parallel num_threads(THREADS)
    if (omp_get_thread_num() == 1) {
#pragma omp task depend(out : a) /* WRITER */
        await_stage(++a);
#pragma omp task depend(in : a) depend(out : b)
        b = a + 1;
#pragma omp task depend(in : a)
        work();
#pragma omp task depend(inout : a, b)
        total += a + b;
        stage++;
#pragma omp taskwait depend(in : b)
        work();
    }
}

static void groups(void) {
#pragma omp task
    work();
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    {
#pragma omp taskgroup
        {
#pragma omp task if (0)
            work();
        }
#pragma omp taskloop num_tasks(100)
        /* NOLINTNEXTLINE(clang-diagnostic-sign-conversion): in code that clang generates. */
        for (unsigned long i = 0; i < 100; i++)
            work();
    }
#pragma omp teams num_teams(2)
    work();
}

static void deadlock(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    work();
    omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
#pragma omp task if (0)
        omp_set_lock(&lock);
    } else {
        usleep(5 * DELAY_US);
        raise(SIGKILL);
    }
}

static void many(void) {
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 20000; i++) {
#pragma omp task
        work();
    }
}

static void cancel(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp cancel for if (i == 3)
        }
        tview_begin("after");
        tview_end("after");
#pragma omp single
#pragma omp taskgroup
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp task
            {
#pragma omp cancel taskgroup
            }
        }
    }
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"teams", teams},   {"nested", nested},           {"locks", locks},
                    {"untied", untied}, {"dependences", dependences}, {"groups", groups},
                    {"many", many},     {"deadlock", deadlock},       {"cancel", cancel}};
    for (size_t i = 0; count > 1 && i < sizeof programs / sizeof *programs; i++)
        if (strcmp(words[1], programs[i].name) == 0)
            programs[i].run();
    printf("total %d\n", total);
    return 0;
}
