/* The program's MPI library, which may be loaded late, and need not be Open MPI. */
#ifndef TVIEW_RECORD_MPI_LIBRARY_H
#define TVIEW_RECORD_MPI_LIBRARY_H

#include "record/recorder.h"

#include <mpi.h>

typedef void any_function(void);

/* What a symbol would have meant to `caller` without us. If nothing, a function that fails. */
any_function *find_next_function(const char *name, const void *caller);

static inline any_function *next_function(any_function *_Atomic *known, const char *name,
                                          const void *caller) {
    any_function *function = atomic_load_explicit(known, memory_order_relaxed);
    if (UNLIKELY(!function))
        *known = function = find_next_function(name, caller);
    return function;
}

/* clang-format off */
#define USED_FUNCTIONS(X) \
    X(Cart_shift) \
    X(Cartdim_get) \
    X(Comm_get_parent) \
    X(Comm_group) \
    X(Comm_rank) \
    X(Comm_remote_group) \
    X(Comm_remote_size) \
    X(Comm_size) \
    X(Comm_test_inter) \
    X(Dist_graph_neighbors_count) \
    X(Graph_neighbors_count) \
    X(Group_free) \
    X(Group_translate_ranks) \
    X(Info_create) \
    X(Info_dup) \
    X(Info_free) \
    X(Info_get) \
    X(Query_thread) \
    X(Request_free) \
    X(Request_get_status) \
    X(Topo_test) \
    X(Type_free) \
    X(Type_get_contents) \
    X(Type_get_envelope) \
    X(Type_get_extent) \
    X(Type_size_x)
/* clang-format on */
#define DECLARE_FUNCTION(name) __typeof__(PMPI_##name) *name;

/* mpi.h's constants, such as MPI_COMM_WORLD, would link us to libmpi. */
struct open_mpi {
    bool is_version_5; /* Or later. */
    MPI_Comm world;
    MPI_Comm self;
    MPI_Comm null_communicator;
    MPI_Datatype null_type;
    MPI_Info null_info;
    MPI_Op no_op;
    MPI_Request empty_request; /* Shared by all operations that are complete from the start. */
    MPI_Request null_request;
    /* MPI_Info_set, but with no limit on the length of the value. */
    __typeof__(PMPI_Info_set) *set_long_info;
    USED_FUNCTIONS(DECLARE_FUNCTION)
};

extern struct open_mpi mpi;

/* Fills `mpi`. Returns false in a program of another MPI. */
bool find_open_mpi(const void *caller);

static inline bool is_type(MPI_Datatype type) {
    return type && type != mpi.null_type;
}

/* A bad type is left for the program's own call to complain of. */
static inline uint64_t bytes_of(int count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && is_type(type))
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

#endif
