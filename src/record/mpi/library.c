#include "record/mpi/library.h"

#include <dlfcn.h>

struct mpi_library mpi;

static void *library;

any_function *find_function(const char *name) {
    any_function *function = __extension__(any_function *) dlsym(library, name);
    dlerror();
    return function;
}

#ifdef OPEN_MPI
/* The program may hold a copy of one of libmpi's variables, and then that counts. */
static void *find_variable(const char *name) {
    void *global = dlsym(RTLD_DEFAULT, name);
    return global ? global : dlsym(library, name);
}

static void find_constants(void) {
    mpi.world = find_variable("ompi_mpi_comm_world");
    mpi.self = find_variable("ompi_mpi_comm_self");
    mpi.null_communicator = find_variable("ompi_mpi_comm_null");
    mpi.null_type = find_variable("ompi_mpi_datatype_null");
    mpi.no_op = find_variable("ompi_mpi_op_no_op");
    mpi.null_request = find_variable("ompi_request_null");
    mpi.is_version_5 = find_variable("ompi_mpi_instance_null") != NULL;
    mpi.null_info = find_variable("ompi_mpi_info_null");
    mpi.empty_request = find_variable("ompi_request_empty");
}
#else
static void find_constants(void) {
    mpi.world = MPI_COMM_WORLD;
    mpi.self = MPI_COMM_SELF;
    mpi.null_communicator = MPI_COMM_NULL;
    mpi.null_type = MPI_DATATYPE_NULL;
    mpi.no_op = MPI_NO_OP;
    mpi.null_request = MPI_REQUEST_NULL;
}
#endif

void find_library(const void *caller) {
    Dl_info module;
    dladdr(tview_find_symbol(dlsym(RTLD_NEXT, "PMPI_Init"), "PMPI_Init", caller), &module);
    library = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    find_constants();
#define FIND_FUNCTION(name) mpi.name = (__typeof__(mpi.name))find_function("PMPI_" #name);
    USED_FUNCTIONS(FIND_FUNCTION)
    FIND_FUNCTION(Type_get_envelope_c)
}
