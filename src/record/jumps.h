/* For a library that must see each longjmp. Include it first. */
#ifndef TVIEW_RECORD_JUMPS_H
#define TVIEW_RECORD_JUMPS_H

#undef _FORTIFY_SOURCE /* It would rename these functions. */
#include "record/interpose.h"
#include "record/recorder.h"

#include <setjmp.h>

#define UNKNOWN_TARGET UINT64_MAX

/* The stack pointer that a jump restores. glibc scrambles it with a secret of the process. */
static inline uint64_t target_of(const struct __jmp_buf_tag *buffer) {
#ifdef __x86_64__
    enum { STACK_POINTER_SLOT = 6, ROTATION = 17 };
    uint64_t secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    uint64_t saved = (uint64_t)buffer->__jmpbuf[STACK_POINTER_SLOT];
    return (saved >> ROTATION | saved << (64 - ROTATION)) ^ secret;
#else
    (void)buffer;
    return UNKNOWN_TARGET;
#endif
}

#define DEFINE_JUMP(name, note)                                                                    \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED void name(jmp_buf env, int val) {                                                     \
        note(target_of(env));                                                                      \
        next_##name()(env, val);                                                                   \
        __builtin_unreachable();                                                                   \
    }

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
EXPORTED void __longjmp_chk(jmp_buf env, int val);

/* Defines all forms of longjmp, which first call `note` with their target. */
#define DEFINE_JUMPS(note)                                                                         \
    DEFINE_JUMP(longjmp, note)                                                                     \
    DEFINE_JUMP(_longjmp, note)                                                                    \
    DEFINE_JUMP(siglongjmp, note)                                                                  \
    DEFINE_JUMP(__longjmp_chk, note)

#endif
