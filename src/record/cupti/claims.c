#include "record/cupti/claims.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* clang-format off */
#define CLAIMS(X) \
    X(cuptiActivityEnable) \
    X(cuptiActivityRegisterCallbacks) \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiFinalize) \
    X(cuptiProfilerInitialize) \
    X(cuptiSubscribe) \
    X(cuptiSubscribe_v2)
/* clang-format on */

enum { CUPTI_NOT_INITIALIZED = 15 };

/* None takes more than four arguments, and all are integers or pointers. */
typedef int claim_function(void *, void *, void *, void *);

struct claim {
    const char *name;
    claim_function *ours;
    void *redirected; /* libcupti's own function, once its name leads here. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* libcupti calls its own functions by name, also on the recorder's behalf. */
static THREAD_LOCAL bool is_recorders_call;
static bool is_claimed;
static void (*detach_recorder)(void);

static void give_way(void) {
    int saved = errno;
    pthread_mutex_lock(&lock);
    is_claimed = is_recorders_call = true;
    if (detach_recorder) {
        detach_recorder();
        note_loss("CUDA is not recorded from where the program began to use CUPTI itself");
    }
    detach_recorder = NULL;
    is_recorders_call = false;
    pthread_mutex_unlock(&lock);
    errno = saved;
}

static bool share_a_module(const void *one, const void *other) {
    Dl_info a;
    Dl_info b;
    return dladdr(one, &a) && dladdr(other, &b) && a.dli_fbase == b.dli_fbase;
}

static int pass_on(const struct claim *claim, const void *caller, void *const arguments[4]) {
    void *real = tview_find_symbol(dlsym(RTLD_NEXT, claim->name), claim->name, caller);
    real = real ? real : claim->redirected;
    if (!real)
        return CUPTI_NOT_INITIALIZED;
    if (!is_recorders_call && !share_a_module(real, caller))
        give_way();
    return (__extension__(claim_function *) real)(arguments[0], arguments[1], arguments[2],
                                                  arguments[3]);
}

#define DEFINE_CLAIM(name)                                                                         \
    static claim_function take_##name;                                                             \
    static struct claim claim_##name = {#name, take_##name, NULL};                                 \
    static int take_##name(void *a, void *b, void *c, void *d) {                                   \
        return pass_on(&claim_##name, __builtin_return_address(0), (void *[]){a, b, c, d});        \
    }                                                                                              \
    EXPORTED claim_function name __attribute__((alias("take_" #name)));
CLAIMS(DEFINE_CLAIM)

/* TensorFlow and JAX look these functions up in libcupti's own handle, which no preloading reaches.
 * So its table of symbols, in this process's memory, gets our addresses. */
static void redirect(void *library, struct claim *claim) {
    void *real = dlsym(library, claim->name);
    Dl_info module;
    ElfW(Sym) *symbol = NULL;
    if (!real || !dladdr1(real, &module, (void **)&symbol, RTLD_DL_SYMENT) || !symbol ||
        strcmp(module.dli_sname, claim->name) != 0)
        return;
    char *value = (char *)&symbol->st_value;
    char *page = value - (uintptr_t)value % (uintptr_t)getpagesize();
    /* The table may share its page with code. */
    if (mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    claim->redirected = real;
    symbol->st_value += (uintptr_t)claim->ours - (uintptr_t)real;
    mprotect(page, 1, PROT_READ | PROT_EXEC);
}

void tview_borrow_cupti(void *library, bool (*attach)(void), void (*detach)(void)) {
#define ADDRESS_OF_CLAIM(name) &claim_##name,
    struct claim *const claims[] = {CLAIMS(ADDRESS_OF_CLAIM)};
    pthread_mutex_lock(&lock);
    is_recorders_call = true;
    if (is_claimed)
        note_loss("CUDA is not recorded, since the program uses CUPTI itself");
    else if (attach())
        detach_recorder = detach;
    for (size_t i = 0; detach_recorder && i < COUNT_OF(claims); i++)
        redirect(library, claims[i]);
    is_recorders_call = false;
    pthread_mutex_unlock(&lock);
}
