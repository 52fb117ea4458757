/* Locks, and the constructs that take one. */
#include "record/gomp/gomp.h"

static void log_request(enum construct construct, const void *lock, uint64_t return_address) {
    uint64_t time = record_now();
    log_before_enter(time);
    log_fields(LOG_OMP_REQUEST, time, construct, (uintptr_t)lock, program_address(return_address));
}

static void log_acquired(enum construct construct, const void *lock) {
    log_fields(LOG_OMP_ACQUIRED, record_now(), construct, (uintptr_t)lock);
}

static void log_released(enum construct construct, const void *lock, uint64_t return_address) {
    log_fields(LOG_OMP_RELEASED, record_now(), construct, (uintptr_t)lock,
               program_address(return_address));
}

/* The lock of a construct without a name is its runtime's own, so the end must reach the runtime
 * that the start did, even by a tail call. `lock` only tells locks apart. */
#define LOCKED_BLOCK(name, construct, lock, parameter, argument)                                   \
    static THREAD_LOCAL const struct runtime *runtime_of_##name;                                   \
    WRAP(void, GOMP_##name##_start, "1.0", parameter) {                                            \
        const struct runtime *runtime = runtime_of_##name = runtime_of(RETURN_ADDRESS);            \
        if (!is_recorded(runtime)) {                                                               \
            REAL(runtime, GOMP_##name##_start)(argument);                                          \
            return;                                                                                \
        }                                                                                          \
        log_request(construct, lock, RETURN_ADDRESS);                                              \
        REAL(runtime, GOMP_##name##_start)(argument);                                              \
        log_acquired(construct, lock);                                                             \
    }                                                                                              \
    WRAP(void, GOMP_##name##_end, "1.0", parameter) {                                              \
        const struct runtime *runtime =                                                            \
            runtime_of_##name ? runtime_of_##name : runtime_of(RETURN_ADDRESS);                    \
        runtime_of_##name = NULL;                                                                  \
        REAL(runtime, GOMP_##name##_end)(argument);                                                \
        if (is_recorded(runtime))                                                                  \
            log_released(construct, lock, 0);                                                      \
    }

LOCKED_BLOCK(critical, CONSTRUCT_CRITICAL, &runtime->functions[0], void, )
LOCKED_BLOCK(critical_name, CONSTRUCT_CRITICAL, name, void **name, name)
LOCKED_BLOCK(atomic, CONSTRUCT_ATOMIC, &runtime->functions[1], void, )
LOCKED_BLOCK(ordered, CONSTRUCT_ORDERED, running.team ? running.team : &running, void, )

/* A nested lock counts only at its outermost level. Testing it tells the owner its depth. */
#define IS_OUTERMOST(kind)                                                                         \
    static bool is_outermost_##kind(const struct runtime *runtime, void *lock) {                   \
        int depth = REAL(runtime, omp_test_##kind)(lock);                                          \
        if (depth > 0)                                                                             \
            REAL(runtime, omp_unset_##kind)(lock);                                                 \
        return depth <= 2;                                                                         \
    }

/* A request that nothing follows is dropped by the converter. */
#define LOCK_ROUTINES(kind, construct)                                                             \
    DECLARE_WRAPPER(void, omp_set_##kind, "OMP_3.0", void *lock);                                  \
    DECLARE_WRAPPER(void, omp_unset_##kind, "OMP_3.0", void *lock);                                \
    DECLARE_WRAPPER(int, omp_test_##kind, "OMP_3.0", void *lock);                                  \
    IS_OUTERMOST(kind)                                                                             \
    void wrap_omp_set_##kind(void *lock) {                                                         \
        const struct runtime *runtime = runtime_of(RETURN_ADDRESS);                                \
        if (!is_recorded(runtime)) {                                                               \
            REAL(runtime, omp_set_##kind)(lock);                                                   \
            return;                                                                                \
        }                                                                                          \
        log_request(construct, lock, RETURN_ADDRESS);                                              \
        REAL(runtime, omp_set_##kind)(lock);                                                       \
        if (construct == CONSTRUCT_LOCK || is_outermost_##kind(runtime, lock))                     \
            log_acquired(construct, lock);                                                         \
    }                                                                                              \
    void wrap_omp_unset_##kind(void *lock) {                                                       \
        const struct runtime *runtime = runtime_of(RETURN_ADDRESS);                                \
        if (!is_recorded(runtime) ||                                                               \
            (construct == CONSTRUCT_NEST_LOCK && !is_outermost_##kind(runtime, lock))) {           \
            REAL(runtime, omp_unset_##kind)(lock);                                                 \
            return;                                                                                \
        }                                                                                          \
        REAL(runtime, omp_unset_##kind)(lock);                                                     \
        log_released(construct, lock, RETURN_ADDRESS);                                             \
    }                                                                                              \
    int wrap_omp_test_##kind(void *lock) {                                                         \
        const struct runtime *runtime = runtime_of(RETURN_ADDRESS);                                \
        if (!is_recorded(runtime))                                                                 \
            return REAL(runtime, omp_test_##kind)(lock);                                           \
        int depth = REAL(runtime, omp_test_##kind)(lock);                                          \
        if (depth == 1) {                                                                          \
            log_request(construct, lock, RETURN_ADDRESS);                                          \
            log_acquired(construct, lock);                                                         \
        }                                                                                          \
        return depth;                                                                              \
    }

LOCK_ROUTINES(lock, CONSTRUCT_LOCK)
LOCK_ROUTINES(nest_lock, CONSTRUCT_NEST_LOCK)
/* Fortran's. */
LOCK_ROUTINES(lock_, CONSTRUCT_LOCK)
LOCK_ROUTINES(nest_lock_, CONSTRUCT_NEST_LOCK)
