#include "record/mpi/library.h"

#include <dlfcn.h>

struct open_mpi mpi;

static int fail_without_library(void) {
    return MPI_ERR_OTHER;
}

any_function *find_next_function(const char *name, const void *caller) {
    union {
        void *object;
        any_function *function;
    } symbol = {tview_find_symbol(dlsym(RTLD_NEXT, name), name, caller)};
    return symbol.object ? symbol.function : (any_function *)fail_without_library;
}

/* The program may hold a copy of one of libmpi's variables, and then that counts. */
static void *find_variable(const char *name, const void *caller) {
    return tview_find_symbol(dlsym(RTLD_DEFAULT, name), name, caller);
}

bool find_open_mpi(const void *caller) {
    mpi.world = find_variable("ompi_mpi_comm_world", caller);
    if (!mpi.world)
        return false;
    mpi.is_version_5 = find_variable("ompi_mpi_instance_null", caller) != NULL;
    mpi.self = find_variable("ompi_mpi_comm_self", caller);
    mpi.null_communicator = find_variable("ompi_mpi_comm_null", caller);
    mpi.null_type = find_variable("ompi_mpi_datatype_null", caller);
    mpi.null_info = find_variable("ompi_mpi_info_null", caller);
    mpi.no_op = find_variable("ompi_mpi_op_no_op", caller);
    mpi.empty_request = find_variable("ompi_request_empty", caller);
    mpi.null_request = find_variable("ompi_request_null", caller);
    mpi.set_long_info = (__typeof__(mpi.set_long_info))find_next_function("ompi_info_set", caller);
#define FIND_FUNCTION(name)                                                                        \
    mpi.name = (__typeof__(mpi.name))find_next_function("PMPI_" #name, caller);
    USED_FUNCTIONS(FIND_FUNCTION)
    return true;
}
