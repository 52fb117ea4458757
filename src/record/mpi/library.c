#include "record/mpi/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

struct open_mpi mpi;

static bool is_ours(const void *symbol) {
    Dl_info own;
    Dl_info other;
    return dladdr(&mpi, &own) && dladdr(symbol, &other) && own.dli_fbase == other.dli_fbase;
}

/* It looks in the module's dependencies too. One that has the symbol stays loaded for good. */
static void *find_in_module(const char *path, const char *name) {
    void *module = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = module ? dlsym(module, name) : NULL;
    if (symbol && !is_ours(symbol))
        return symbol;
    if (module)
        dlclose(module);
    return NULL;
}

struct module_search {
    size_t to_skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct module_search *search = context;
    if (search->to_skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
    return 1;
}

/* Python loads its modules, and so libmpi, outside the global scope. */
static void *find_in_local_scopes(const char *name, const void *caller) {
    Dl_info own;
    void *symbol = dladdr(caller, &own) ? find_in_module(own.dli_fname, name) : NULL;
    /* A module must not be opened during the walk. */
    for (size_t i = 0; !symbol; i++) {
        struct module_search search = {.to_skip = i};
        if (!dl_iterate_phdr(copy_path, &search))
            break;
        symbol = find_in_module(search.path, name);
    }
    return symbol;
}

static void *find_symbol(void *scope, const char *name, const void *caller) {
    int saved = errno;
    void *symbol = dlsym(scope, name);
    if (!symbol) {
        symbol = find_in_local_scopes(name, caller);
        dlerror();
    }
    errno = saved;
    return symbol;
}

static int fail_without_library(void) {
    return MPI_ERR_OTHER;
}

any_function *find_next_function(const char *name, const void *caller) {
    union {
        void *object;
        any_function *function;
    } symbol = {find_symbol(RTLD_NEXT, name, caller)};
    return symbol.object ? symbol.function : (any_function *)fail_without_library;
}

/* The program may hold a copy of one of libmpi's variables, and then that counts. */
static void *find_variable(const char *name, const void *caller) {
    return find_symbol(RTLD_DEFAULT, name, caller);
}

bool find_open_mpi(const void *caller) {
    mpi.world = find_variable("ompi_mpi_comm_world", caller);
    if (!mpi.world)
        return false;
    mpi.self = find_variable("ompi_mpi_comm_self", caller);
    mpi.null_communicator = find_variable("ompi_mpi_comm_null", caller);
    mpi.null_type = find_variable("ompi_mpi_datatype_null", caller);
    mpi.no_op = find_variable("ompi_mpi_op_no_op", caller);
    mpi.empty_request = find_variable("ompi_request_empty", caller);
    mpi.null_request = find_variable("ompi_request_null", caller);
#define FIND_FUNCTION(name)                                                                        \
    mpi.name = (__typeof__(mpi.name))find_next_function("PMPI_" #name, caller);
    USED_FUNCTIONS(FIND_FUNCTION)
    return true;
}
