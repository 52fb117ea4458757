/* What the wrappers of POSIX and stdio share. Nothing here changes errno, and all may be called
 * from a signal handler. */
#ifndef TVIEW_RECORD_IO_IO_H
#define TVIEW_RECORD_IO_IO_H

#include "record/interpose.h"
#include "record/io_records.h"
#include "record/recorder.h"

/* The registers that may hold a call's arguments, whatever its function's type. */
#define ANY_PARAMETERS                                                                             \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, double g,        \
        double h, double i, double j, double k, double l, double m, double n
#define ANY_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
typedef uintptr_t any_function(uintptr_t, ...);

/* targets.c: `wrapper` if the function `next` is the one that it was written for; else `next`. */
any_function *choose_target(const char *name, void (*next)(void), void (*wrapper)(void));

/* Begins the wrapper of NAME, in which next_NAME() is the function that it hides. The symbol itself
 * only jumps to the wrapper or past it, since a library of the program may have a function of that
 * name and another type. Its name in C differs, since glibc's headers redirect many of these. */
#define WRAP(type, name, ...)                                                                      \
    static type wrap_##name(__VA_ARGS__);                                                          \
    DEFINE_NEXT_LIKE(name, wrap_##name)                                                            \
    static uintptr_t enter_early_##name(ANY_PARAMETERS);                                           \
    static any_function *volatile target_##name =                                                  \
        (any_function *)(void (*)(void))enter_early_##name;                                        \
    __attribute__((constructor)) static void aim_##name(void) {                                    \
        target_##name =                                                                            \
            choose_target(#name, (void (*)(void))next_##name(), (void (*)(void))wrap_##name);      \
    }                                                                                              \
    static uintptr_t enter_early_##name(ANY_PARAMETERS) {                                          \
        aim_##name();                                                                              \
        return target_##name(ANY_ARGUMENTS);                                                       \
    }                                                                                              \
    EXPORTED uintptr_t enter_##name(ANY_PARAMETERS) __asm__(#name);                                \
    uintptr_t enter_##name(ANY_PARAMETERS) {                                                       \
        return target_##name(ANY_ARGUMENTS);                                                       \
    }                                                                                              \
    static type wrap_##name(__VA_ARGS__)

struct io_call {
    enum io_function function;
    uint64_t site;
    uint32_t handle; /* 0 if the call is not recorded. */
    uint64_t begin;
};

/* Only in a wrapper's own body. */
#define IO_CALL(name) ((struct io_call){.function = CALL_##name, .site = RETURN_ADDRESS})

/* handles.c */
enum { MOST_DESCRIPTORS = 1 << 20 };
extern _Atomic int32_t handle_entries[MOST_DESCRIPTORS];
/* The log for a call from `site`, or NULL if the call is not the program's own or is not recorded.
 */
struct log *log_for_io(uint64_t site);
/* 0 for a descriptor that handle_of has not seen. */
static inline uint32_t known_handle(int descriptor) {
    int32_t entry = (unsigned)descriptor < MOST_DESCRIPTORS ? handle_entries[descriptor] : 0;
    return (uint32_t)LARGER(entry, 0);
}
/* These return 0 unless the descriptor is a file to record. */
uint32_t handle_of(int descriptor, uint64_t site);
uint32_t open_handle(int descriptor, const struct io_call *call);
/* Call it before the descriptor is closed. */
uint32_t close_handle(int descriptor, uint64_t site);
void close_handles(unsigned first, unsigned last, uint64_t site);

/* batches.c. The first takes a call with its handle set. */
void begin_io(struct io_call *call);
/* In place of begin_io and end_io, after a call that has only copied to or from a stream's buffer.
 * Reading the clock would take longer than that, so it is mostly only counted. */
void count_copy(enum io_function function, uint64_t site, uint32_t handle, uint64_t bytes);
/* A negative result counts as no bytes. */
void end_io(const struct io_call *call, int64_t bytes);
/* Only an open's result tells whether it is recorded. Its `begin` must be set. */
void end_open(struct io_call *call, int descriptor);

#endif
