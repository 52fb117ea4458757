/* For a preloaded function that passes its call on. */
#ifndef TVIEW_RECORD_INTERPOSE_H
#define TVIEW_RECORD_INTERPOSE_H

#include <dlfcn.h>

/* Defines next_NAME(), which returns the function that NAME hides. That is looked up at load, so
 * that a signal handler never has to; or sooner, for another library's constructor. */
#define DEFINE_NEXT(name) DEFINE_NEXT_LIKE(name, name)
/* The same, with the type of the function `model`. */
#define DEFINE_NEXT_LIKE(name, model)                                                              \
    static __typeof__(model) *next_##name(void) {                                                  \
        static void *_Atomic found;                                                                \
        if (!found)                                                                                \
            found = dlsym(RTLD_NEXT, #name);                                                       \
        return __extension__(__typeof__(model) *) found;                                           \
    }                                                                                              \
    __attribute__((constructor)) static void look_up_##name(void) {                                \
        next_##name();                                                                             \
    }

#endif
