/* clang calls no hook as an exception leaves an instrumented function, so each place where the
 * exception lands is logged: a catch, or the destructors of a function that it passes. This is a
 * library apart, preloaded only for such programs: a process like Python may hold several C++
 * runtimes, and nothing tells for sure which of them a call belongs to. */
#include "record/function_records.h"
#include "record/interpose.h"
#include "record/recorder.h"

#include <unwind.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
EXPORTED void *__cxa_begin_catch(void *exception);

DEFINE_NEXT(__cxa_begin_catch)
DEFINE_NEXT(_Unwind_SetIP)
DEFINE_NEXT(_Unwind_GetCFA)

/* The C++ runtime calls it to choose a landing pad, also if that runtime is linked statically. */
EXPORTED void _Unwind_SetIP(struct _Unwind_Context *context, _Unwind_Ptr pad) {
    if (tview_thread_log.next && next__Unwind_GetCFA())
        log_fields(LOG_JUMP, record_now(), stack_level(next__Unwind_GetCFA()(context)), pad + 1);
    __typeof__(_Unwind_SetIP) *real = next__Unwind_SetIP();
    if (!real)
        real = __extension__(__typeof__(real))
            tview_find_symbol(NULL, "_Unwind_SetIP", __builtin_return_address(0));
    real(context, pad);
}

/* One pad may run the destructors of an inlined function, and go on to its caller's catch. */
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
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
