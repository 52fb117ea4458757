/* clang calls no hook as an exception leaves an instrumented function, so the catch is logged. This
 * is a library apart, preloaded only for such programs: a process like Python may hold several C++
 * runtimes, and nothing tells for sure which of them a catch belongs to. */
#include "record/function_records.h"
#include "record/interpose.h"
#include "record/recorder.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED void *__cxa_begin_catch(void *exception);

DEFINE_NEXT(__cxa_begin_catch)

void *__cxa_begin_catch(void *exception) {
    if (tview_thread_log.next)
        log_fields(LOG_JUMP, record_now(), stack_level((uintptr_t)__builtin_dwarf_cfa()),
                   RETURN_ADDRESS);
    __typeof__(__cxa_begin_catch) *real = next___cxa_begin_catch();
    if (!real)
        real = __extension__(__typeof__(real))
            tview_find_symbol(NULL, "__cxa_begin_catch", __builtin_return_address(0));
    return real(exception);
}
/* NOLINTEND(bugprone-reserved-identifier) */
