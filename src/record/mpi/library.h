/* The program's MPI library, which may be loaded late, and all that differs between the ABIs. */
#ifndef TVIEW_RECORD_MPI_LIBRARY_H
#define TVIEW_RECORD_MPI_LIBRARY_H

#include "record/mpi/entry.h"

#include <mpi.h>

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
    X(Dist_graph_neighbors) \
    X(Dist_graph_neighbors_count) \
    X(Error_class) \
    X(Graph_neighbors) \
    X(Graph_neighbors_count) \
    X(Group_free) \
    X(Group_rank) \
    X(Group_size) \
    X(Group_translate_ranks) \
    X(Info_create) \
    X(Info_dup) \
    X(Info_free) \
    X(Info_get) \
    X(Info_set) \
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

/* In Open MPI, constants such as MPI_COMM_WORLD would link us to libmpi. */
struct mpi_library {
    MPI_Comm world;
    MPI_Comm self;
    MPI_Comm null_communicator;
    MPI_Datatype null_type;
    MPI_Op no_op;
    MPI_Request null_request;
#ifdef OPEN_MPI
    bool is_version_5; /* Or later. */
    MPI_Info null_info;
    MPI_Request empty_request;
#endif
    /* NULL before MPI 4. */
    int (*Type_get_envelope_c)(MPI_Datatype, MPI_Count *, MPI_Count *, MPI_Count *, MPI_Count *,
                               int *);
    USED_FUNCTIONS(DECLARE_FUNCTION)
};

extern struct mpi_library mpi;

/* Fills `mpi` with what the names mean to the code at `caller`. */
void find_library(const void *caller);
/* Of that library; NULL if it has none. */
any_function *find_function(const char *name);

/* Each ABI has these. An mpi.h before MPI 4 lacks MPI_Session, but the program's library may be
 * newer. An empty request is shared by operations that are complete from the start. The status is
 * read directly, since MPI_Get_count would cost a call, and fails beyond 2 GiB. */
#ifdef OPEN_MPI
#define WRAPPER(name) tview_openmpi_##name
typedef struct ompi_instance_t *session_handle;
enum { ISENDRECV_HAS_STATUS = true };

static inline bool is_type(MPI_Datatype type) {
    return type && type != mpi.null_type;
}

static inline bool is_empty_request(MPI_Request request) {
    return request == mpi.empty_request;
}

static inline uint64_t bytes_in(const MPI_Status *status) {
    return status->_ucount;
}

static inline bool is_cancelled(const MPI_Status *status) {
    return status->_cancelled;
}
#else
#define WRAPPER(name) tview_mpich_##name
typedef int session_handle;
enum { ISENDRECV_HAS_STATUS = false };

/* A handle begins with two bits for where its object is stored, and four for the object's kind. */
enum { STORAGE_SHIFT = 30, STORED_NOWHERE = 0, BUILT_IN = 1, KIND_BITS = 0x3c000000 };

static inline bool is_type(MPI_Datatype type) {
    return (type & KIND_BITS) == (MPI_DATATYPE_NULL & KIND_BITS) &&
           (uint32_t)type >> STORAGE_SHIFT != STORED_NOWHERE;
}

static inline bool is_empty_request(MPI_Request request) {
    return (uint32_t)request >> STORAGE_SHIFT == BUILT_IN;
}

static inline uint64_t bytes_in(const MPI_Status *status) {
    return (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
           (uint32_t)status->count_lo;
}

static inline bool is_cancelled(const MPI_Status *status) {
    return status->count_hi_and_cancelled & 1;
}
#endif

/* An array of int, or in the large form of a call, of MPI_Count or MPI_Aint. */
struct numbers {
    const void *items;
    size_t item_size;
};

static inline int64_t number_at(struct numbers numbers, int index) {
    return numbers.item_size == sizeof(int) ? ((const int *)numbers.items)[index]
                                            : ((const int64_t *)numbers.items)[index];
}

/* A bad type is left for the program's own call to complain of. */
static inline uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && is_type(type))
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* MPICH's error codes hold more than their class. */
static inline int class_of(int result) {
    int class = result;
    if (UNLIKELY(result != MPI_SUCCESS))
        mpi.Error_class(result, &class);
    return class;
}

#endif
