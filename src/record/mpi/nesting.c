/* Calls from an error handler, an attribute's callback or a reduction operator. They come by the
 * MPI_ and Fortran names, where the library and other tools use PMPI_. Declared in call.h. */
#include "record/mpi/call.h"

#include "record/module_span.h"

#include <execinfo.h>

struct outer_call suspend_call(void) {
    /* The outer call is still open if the stack comes back to this library further out. */
    enum { MOST_FRAMES = 128 };
    int saved = errno;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    struct loaded_module own = {0};
    find_loaded_module((uintptr_t)&mpi, &own);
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
