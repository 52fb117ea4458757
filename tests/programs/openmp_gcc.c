/* Constructs for which gcc calls different functions of libgomp, or passes data in another way.
 * Each function prints what it has computed. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef __clang__
#define PRAGMA(text) _Pragma(#text)

static volatile int length = 50;

/* Each is one loop on each of two threads, combined with its region or not. */
#define LOOPS(...)                                                                                 \
    PRAGMA(omp parallel for __VA_ARGS__)                                                           \
    for (int i = 0; i < 50; i++)                                                                   \
        __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);                                             \
    PRAGMA(omp parallel) {                                                                         \
        PRAGMA(omp for __VA_ARGS__)                                                                \
        for (int i = length; i > 0; i -= 3)                                                        \
            __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);                                         \
        PRAGMA(omp for __VA_ARGS__)                                                                \
        for (uint64_t i = 0; i < (uint64_t)length; i++)                                            \
            __atomic_fetch_add(&sum, (long)i, __ATOMIC_RELAXED);                                   \
    }
#define SCHEDULES(...)                                                                             \
    LOOPS(schedule(dynamic, 2) __VA_ARGS__)                                                        \
    LOOPS(schedule(guided, 2) __VA_ARGS__) LOOPS(schedule(runtime) __VA_ARGS__)

static void loops(void) {
    long sum = 0;
    long reduced = 0;
    SCHEDULES()
    SCHEDULES(ordered)
    SCHEDULES(ordered(1))
    LOOPS(schedule(static, 2) ordered)
    LOOPS(schedule(static, 2) ordered(1))
    LOOPS(schedule(monotonic : dynamic))
    LOOPS(schedule(monotonic : guided))
    LOOPS(schedule(monotonic : runtime))
    LOOPS(schedule(nonmonotonic : runtime))
    LOOPS(schedule(dynamic) reduction(task, + : reduced))
    LOOPS(schedule(dynamic) reduction(task, + : reduced) ordered)
    LOOPS(schedule(dynamic) reduction(task, + : reduced) ordered(1))
    printf("loops %ld\n", sum + reduced);
}

static void sections(void) {
    int a = 0;
    int b = 0;
    long double sum = 0;
#pragma omp parallel sections
    {
        a++;
#pragma omp section
        b++;
    }
#pragma omp parallel reduction(+ : sum)
    {
#pragma omp sections
        { a++; }
#pragma omp sections reduction(task, + : b)
        { b++; }
        int own;
#pragma omp single copyprivate(own)
        own = a + b;
#pragma omp critical(named)
        sum += own;
    }
    printf("sections %Lg\n", sum);
}

static void tasks(void) {
    long sum = 0;
    long seen = 0;
#pragma omp parallel reduction(task, + : sum)
#pragma omp single
    for (int defers = 0; defers < 2; defers++) {
        _Alignas(256) long aligned[4] = {1, 2, 3, 4};
        omp_event_handle_t event;
        omp_depend_t object;
#pragma omp depobj(object) depend(in : seen)
#pragma omp task firstprivate(aligned) if (defers) depend(out : seen)
        seen += aligned[3] + (long)((uintptr_t)(void *volatile){aligned} % 256);
#pragma omp task in_reduction(+ : sum) depend(depobj : object) if (defers)
        sum += seen;
#pragma omp task detach(event) if (defers)
        omp_fulfill_event(event);
#pragma omp task detach(event) firstprivate(aligned) in_reduction(+ : sum) if (defers)
        {
            sum += aligned[0];
            omp_fulfill_event(event);
        }
#pragma omp taskwait
    }
    printf("tasks %ld\n", sum);
}

#define TASKLOOPS(...)                                                                             \
    PRAGMA(omp taskloop reduction(+ : sum) __VA_ARGS__)                                            \
    for (int i = length; i > -50; i -= 2)                                                          \
        sum += i * i;                                                                              \
    PRAGMA(omp taskloop reduction(+ : sum) firstprivate(copied) __VA_ARGS__)                       \
    for (uint64_t i = (uint64_t)length; i > 0; i--)                                                \
        sum += (long)i * copied[2];

static void taskloops(void) {
    long sum = 0;
    long copied[3] = {1, 2, 3};
#pragma omp parallel
#pragma omp single
    {
        TASKLOOPS()                     /* 2 tasks each */
        TASKLOOPS(num_tasks(7))         /* 7 */
        TASKLOOPS(num_tasks(99))        /* 50 */
        TASKLOOPS(grainsize(4))         /* 12 */
        TASKLOOPS(grainsize(18) if (0)) /* 2 */
#if __GNUC__ >= 12
        TASKLOOPS(grainsize(strict : 18)) /* 3 */
#else
        TASKLOOPS(num_tasks(3))
#endif
#pragma omp taskloop nogroup num_tasks(8)
        for (int i = 0; i < length; i++)
            __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
#pragma omp taskloop
        for (int i = length; i < 0; i++)
            __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
    }
    printf("taskloops %ld\n", sum);
}

/* libgomp starts and ends threads all the time. */
static void threads(void) {
    int sum = 0;
    omp_set_max_active_levels(2);
    for (int i = 0; i < 100; i++) {
#pragma omp parallel num_threads(2 + i % 2)
#pragma omp parallel num_threads(2)
#pragma omp task
        __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
    }
    printf("threads %d\n", sum);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"loops", loops},
                    {"sections", sections},
                    {"tasks", tasks},
                    {"taskloops", taskloops},
                    {"threads", threads}};
    omp_set_num_threads(2);
    for (size_t i = 0; count > 1 && i < sizeof programs / sizeof *programs; i++)
        if (strcmp(words[1], programs[i].name) == 0)
            programs[i].run();
    return 0;
}
#endif
