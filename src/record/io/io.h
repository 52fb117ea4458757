/* What the wrappers of POSIX and stdio share. Nothing here changes errno, and all may be called
 * from a signal handler. */
#ifndef TVIEW_RECORD_IO_IO_H
#define TVIEW_RECORD_IO_IO_H

#include "record/interpose.h"
#include "record/io_records.h"
#include "record/recorder.h"

/* Begins the definition of the symbol NAME, in which next_NAME() is the function that it hides. Its
 * name in C differs, since glibc's headers redirect many of these, or define them inline. */
#define WRAP(type, name, ...)                                                                      \
    EXPORTED type wrap_##name(__VA_ARGS__) __asm__(#name);                                         \
    DEFINE_NEXT_LIKE(name, wrap_##name)                                                            \
    type wrap_##name(__VA_ARGS__)

struct io_call {
    enum io_function function;
    uint64_t site;
    uint32_t handle; /* 0 if the call is not recorded, or is counted already. */
    uint64_t begin;
};

/* Only in a wrapper's own body. */
#define IO_CALL(name) ((struct io_call){.function = CALL_##name, .site = RETURN_ADDRESS})

/* handles.c */
/* The log for a call from `site`, or NULL if the call is not the program's own or is not recorded.
 */
struct log *log_for_io(uint64_t site);
/* These return 0 unless the descriptor is a file to record. */
uint32_t handle_of(int descriptor, uint64_t site);
uint32_t open_handle(int descriptor, const struct io_call *call);
/* Call it before the descriptor is closed. */
uint32_t close_handle(int descriptor, uint64_t site);
void close_handles(unsigned first, unsigned last, uint64_t site);

/* batches.c. The first two take a call with its handle set. */
void begin_io(struct io_call *call);
/* In place of begin_io, for a call that only copies to or from a stream's buffer. Reading the clock
 * would take longer than that, so it is mostly only counted. */
void begin_copy(struct io_call *call, size_t bytes);
/* A negative result counts as no bytes. */
void end_io(const struct io_call *call, int64_t bytes);
/* Only an open's result tells whether it is recorded. Its `begin` must be set. */
void end_open(struct io_call *call, int descriptor);

#endif
