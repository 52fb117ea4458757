/* Hands each call to its wrapper, or past it. Declared in entry.h. */
#include "record/mpi/entry.h"

#include "record/module_span.h"
#include "record/mpi_records.h"

#include <errno.h>
#include <execinfo.h>

/* Fortran's bindings call the C functions; this is where they were called from. */
static THREAD_LOCAL uint64_t fortran_site;

/* The state of a call while an error handler, an attribute's callback or a reduction operator makes
 * another inside it. */
struct outer_call {
    uintptr_t frame; /* 0 if an exception or a longjmp has left it. */
    uint64_t fortran_site;
};

static NEVER_INLINE struct outer_call suspend_call(void) {
    /* The outer call is still open if the stack comes back to this library further out. */
    enum { MOST_FRAMES = 128 };
    int saved = errno;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    struct loaded_module own = {0};
    find_loaded_module((uintptr_t)suspend_call, &own);
    int visits = 0;
    bool was_ours = false;
    for (int i = 0; i < count; i++) {
        bool is_ours =
            (uintptr_t)frames[i] >= own.span.first && (uintptr_t)frames[i] < own.span.end;
        visits += is_ours && !was_ours;
        was_ours = is_ours;
    }
    struct outer_call outer = {0};
    if (visits > 1) {
        outer = (struct outer_call){open_frame, fortran_site};
        log_event(LOG_MPI_SUSPEND, record_now(), 0);
    }
    open_frame = fortran_site = 0;
    errno = saved;
    return outer;
}

static void resume_call(struct outer_call outer) {
    if (UNLIKELY(outer.frame))
        log_event(LOG_MPI_RESUME, record_now(), 0);
    open_frame = outer.frame;
    fortran_site = outer.fortran_site;
}

/* A function ignores the arguments that follow its own. */
static int call_real(const struct entry *entry, const word *arguments, size_t count) {
    enum { MOST_ARGUMENTS = 14 };
    word a[MOST_ARGUMENTS] = {0};
    memcpy(a, arguments, count * sizeof *a);
    return ((int (*)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                     word))entry->real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                        a[10], a[11], a[12], a[13]);
}

int enter_c(struct entry *entry, const char *symbol, const word *arguments, size_t count,
            const void *caller) {
    if (UNLIKELY(!entry->real))
        fill_entry(entry, symbol, caller);
    if (UNLIKELY(!entry->wrapper))
        return call_real(entry, arguments, count);
    return entry->wrapper(entry, arguments, fortran_site ? fortran_site : (uintptr_t)caller);
}

int enter_c_or_nest(struct entry *entry, const char *symbol, const word *arguments, size_t count,
                    const void *caller) {
    if (LIKELY(!open_frame))
        return enter_c(entry, symbol, arguments, count, caller);
    struct outer_call outer = suspend_call();
    int result = enter_c(entry, symbol, arguments, count, caller);
    resume_call(outer);
    return result;
}

void enter_fortran(struct entry *entry, const char *symbol, const word *arguments, size_t count,
                   const void *caller) {
    if (UNLIKELY(!entry->real))
        fill_entry(entry, symbol, caller);
    struct outer_call outer = open_frame ? suspend_call() : (struct outer_call){0};
    fortran_site = (uintptr_t)caller;
    call_real(entry, arguments, count);
    resume_call(outer);
}
