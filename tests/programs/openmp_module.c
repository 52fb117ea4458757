/* A module as Python loads one, with a libgomp outside the global scope; and with -DHOST, a program
 * without OpenMP that loads those that it is given. After a + a module joins the global scope. */
#include <dlfcn.h>
#include <stdio.h>

#ifdef HOST
int main(int count, char **words) {
    void *modules[8] = {0};
    printf("%s", dlsym(RTLD_DEFAULT, "GOMP_parallel") || dlsym(RTLD_DEFAULT, "omp_set_lock")
                     ? "OpenMP"
                     : "none");
    for (int i = 1; i < count; i++) {
        int is_global = *words[i] == '+';
        modules[i] = dlopen(words[i] + is_global, RTLD_NOW | (is_global ? RTLD_GLOBAL : 0));
    }
    for (int i = 1; i < count; i++)
        printf(" %d", ((int (*)(void))dlsym(modules[i], "count"))());
    return puts("") < 0;
}
#else
#include <omp.h>

static int total;

int count(void);

/* With a runtime other than its own, each thread would take itself for number 0. */
int count(void) {
    total = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp barrier
#pragma omp critical
        total += omp_get_thread_num();
    }
    return total;
}

#ifdef EARLY
__attribute__((constructor)) static void count_while_loading(void) {
    count();
}
#endif
#endif
