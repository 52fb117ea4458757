/* Which runtime a call was meant for. The functions that are not wrapped, such as
 * omp_get_thread_num, go straight to it, so any other would give the program wrong results.
 * Declared in gomp.h. */
#include "record/gomp/gomp.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct binding {
    struct module_span span;
    const struct runtime *runtime; /* NULL for a module that has no OpenMP. */
    const struct binding *earlier;
};

THREAD_LOCAL struct running running;
const struct runtime *global_runtime;
struct module_span own_span;

/* Nothing in these lists is freed, so they need no lock. */
static const struct runtime *_Atomic runtimes;
static const struct binding *_Atomic bindings;

static void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static const struct runtime *known_runtime_at(uint64_t address) {
    const struct runtime *runtime = runtimes;
    while (runtime && !span_holds(runtime->span, address))
        runtime = runtime->earlier;
    return runtime;
}

/* NULL if there is none behind that handle. */
static const struct runtime *runtime_behind(void *handle) {
    uint64_t barrier = (uintptr_t)dlsym(handle, "GOMP_barrier");
    struct loaded_module module;
    if (known_runtime_at(barrier) || !barrier || !find_loaded_module(barrier, &module))
        return known_runtime_at(barrier);
    size_t count = (size_t)(wrapped_names_end - wrapped_names);
    struct runtime *runtime = malloc(sizeof *runtime + count * sizeof *runtime->functions);
    if (!runtime)
        abort();
    /* This keeps it loaded. */
    void *own = dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD);
    runtime->span = module.span;
    runtime->has_ompt = span_holds(module.span, (uintptr_t)dlsym(own, "__kmpc_fork_call"));
    runtime->thread_number = __extension__(int (*)(void)) dlsym(own, "omp_get_thread_num");
    runtime->team_size = __extension__(int (*)(void)) dlsym(own, "omp_get_num_threads");
    runtime->most_threads = __extension__(int (*)(void)) dlsym(own, "omp_get_max_threads");
    for (size_t i = 0; i < count; i++)
        runtime->functions[i] = __extension__(any_function *) dlsym(handle, wrapped_names[i]);
    runtime->earlier = runtimes;
    while (!atomic_compare_exchange_weak(&runtimes, &runtime->earlier, runtime))
        continue;
    return runtime;
}

/* Of the module at that address, or of a library that it needs. */
static const struct runtime *runtime_linked_to(uint64_t address) {
    struct loaded_module module;
    void *handle =
        find_loaded_module(address, &module) ? dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const struct runtime *runtime = handle ? runtime_behind(handle) : NULL;
    if (handle)
        dlclose(handle);
    return runtime;
}

struct survey {
    uint64_t code;
    size_t runtime_count;
    /* Of the module that holds the code. */
    struct module_span span;
    bool uses_openmp;
    uint64_t bound_function; /* One of OpenMP that the loader has bound it to, or 0. */
};

static uint64_t dynamic_entry(const struct dl_phdr_info *module, int64_t tag) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = as_pointer(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* On most machines the loader has added the module's address already. */
static const void *dynamic_table(const struct dl_phdr_info *module, int64_t tag) {
    uint64_t address = dynamic_entry(module, tag);
    return as_pointer(address < module->dlpi_addr ? module->dlpi_addr + address : address);
}

static void survey_imports(const struct dl_phdr_info *module, int64_t table, int64_t size,
                           struct survey *survey) {
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    const Elf64_Rela *relocations = dynamic_table(module, table);
    for (size_t i = dynamic_entry(module, size) / sizeof *relocations; i-- > 0;) {
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        if (strncmp(name, "omp_", strlen("omp_")) != 0 &&
            strncmp(name, "GOMP_", strlen("GOMP_")) != 0)
            continue;
        survey->uses_openmp = true;
        uint64_t bound = *(uint64_t *)as_pointer(module->dlpi_addr + relocations[i].r_offset);
        if (bound && !span_holds(survey->span, bound) && !span_holds(own_span, bound))
            survey->bound_function = bound;
    }
}

static int survey_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct survey *survey = context;
    survey->runtime_count +=
        fnmatch("lib?(g|i|nv)omp*", basename(module->dlpi_name), FNM_EXTMATCH) == 0;
    if (span_holds(span_of_module(module), survey->code)) {
        survey->span = span_of_module(module);
        survey_imports(module, DT_JMPREL, DT_PLTRELSZ, survey);
        survey_imports(module, DT_RELA, DT_RELASZ, survey);
    }
    return 0;
}

/* The first two answers need no lock of the loader's, which a thread holds that runs a parallel
 * region in a constructor. What is bound comes before the global scope, which may have grown. */
static const struct runtime *choose_runtime(const struct survey *survey) {
    const struct runtime *runtime = known_runtime_at(survey->bound_function);
    if (!runtime && survey->runtime_count == 1)
        runtime = runtimes;
    if (!runtime && survey->bound_function)
        runtime = runtime_linked_to(survey->bound_function);
    if (!runtime)
        runtime = runtime_behind(RTLD_NEXT);
    return runtime ? runtime : runtime_linked_to(survey->code);
}

/* A call may come before the constructors have run. */
static void find_own_span(void) {
    struct loaded_module own;
    if (!own_span.end && find_loaded_module((uintptr_t)&own_span, &own))
        own_span = own.span;
}

static const struct runtime *bound_runtime(uint64_t code) {
    for (const struct binding *known = bindings; known; known = known->earlier)
        if (span_holds(known->span, code))
            return known->runtime;
    int saved = errno;
    find_own_span();
    struct survey survey = {.code = code};
    dl_iterate_phdr(survey_module, &survey);
    const struct runtime *runtime = known_runtime_at(code);
    if (!runtime && survey.uses_openmp)
        runtime = choose_runtime(&survey);
    struct binding *binding = survey.span.end ? malloc(sizeof *binding) : NULL;
    if (binding)
        *binding = (struct binding){survey.span, runtime, bindings};
    while (binding && !atomic_compare_exchange_weak(&bindings, &binding->earlier, binding))
        continue;
    dlerror();
    errno = saved;
    return runtime;
}

any_function *find_elsewhere(const char *name) {
    void *function = tview_find_symbol(dlsym(RTLD_NEXT, name), name, NULL);
    if (function)
        return __extension__(any_function *) function;
    dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
            program_invocation_name, name);
    _exit(127);
}

/* After a tail call, or in code that was compiled at run time, the caller may have no OpenMP. */
const struct runtime *late_runtime(uint64_t code) {
    static THREAD_LOCAL const struct runtime *last;
    const struct runtime *runtime = bound_runtime(code);
    if (!runtime)
        runtime = running.runtime ? running.runtime : last;
    if (!runtime) {
        int saved = errno;
        runtime = runtime_linked_to((uintptr_t)find_elsewhere("GOMP_barrier"));
        dlerror();
        errno = saved;
    }
    return last = runtime;
}

static int forget_if_any_unloaded(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    static unsigned long long unloaded;
    if (module->dlpi_subs != unloaded)
        bindings = NULL;
    unloaded = module->dlpi_subs;
    return 1;
}

void forget_unloaded_code(void) {
    dl_iterate_phdr(forget_if_any_unloaded, NULL);
}

__attribute__((constructor)) static void find_global_runtime(void) {
    int saved = errno;
    find_own_span();
    global_runtime = runtime_behind(RTLD_NEXT);
    dlerror();
    errno = saved;
}
