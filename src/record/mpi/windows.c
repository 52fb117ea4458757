/* One-sided calls. Transfers to one target share an id, and end together at the call that
 * synchronises them. Declared in hooks.h. */
#include "record/mpi/hooks.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

/* A bit for each rank to which a transfer is under way. */
struct open_targets {
    size_t words;
    _Atomic uint64_t bits[];
};

struct access put_of(MPI_Count count, MPI_Datatype type) {
    return (struct access){TRANSFER_PUT, 0, bytes_of(count, type), 0};
}

struct access get_of(MPI_Count count, MPI_Datatype type) {
    return (struct access){TRANSFER_GET, 0, 0, bytes_of(count, type)};
}

struct access accumulation_of(MPI_Count count, MPI_Datatype type) {
    return (struct access){TRANSFER_ATOMIC, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE, bytes_of(count, type),
                           0};
}

struct access fetch_of(MPI_Op op, MPI_Count count, MPI_Datatype type) {
    uint64_t bytes = bytes_of(count, type);
    return (struct access){TRANSFER_ATOMIC, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
                           op == mpi.no_op ? 0 : bytes, bytes};
}

/* It sends the new value and the one to compare with. */
struct access swap_of(MPI_Datatype type) {
    return (struct access){TRANSFER_ATOMIC, OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
                           bytes_of(2, type), bytes_of(1, type)};
}

static void log_collective(const struct call *call, struct window window, OTF2_CollectiveOp kind) {
    if (window.number)
        log_fields(LOG_MPI_WINDOW_COLLECTIVE, call->begin, window.number, kind);
}

void add_window(const struct call *call, MPI_Win win, MPI_Comm comm) {
    struct communicator used = communicator_of(comm);
    size_t words = (size_t)used.size / WORD_BITS + 1;
    struct open_targets *targets =
        used.number ? calloc(1, sizeof *targets + words * sizeof *targets->bits) : NULL;
    if (!targets)
        return;
    targets->words = words;
    struct window window = {new_object_number(), targets};
    tview_define(LOG_MPI_WINDOW, window.number, &(uint64_t){used.number}, 1, NULL);
    add_handle(&(struct handle){KEY(win), .window = window});
    log_collective(call, window, OTF2_COLLECTIVE_OP_CREATE_HANDLE);
} /* NOLINT(clang-analyzer-unix.Malloc): the handle owns the targets. */

void forget_window(const struct call *call, const MPI_Win *win) {
    struct window window = take_handle(win ? KEY(*win) : 0).window;
    log_collective(call, window, OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
    free(window.targets);
}

static bool is_target(struct window window, int target) {
    return window.number && target >= 0 && (size_t)target / WORD_BITS < window.targets->words;
}

static uint64_t bit_of(int target) {
    return UINT64_C(1) << target % WORD_BITS;
}

void start_transfer(struct call *call, MPI_Win win, int target, struct access access,
                    const MPI_Request *request) {
    struct window window = copy_of_handle(KEY(win)).window;
    if (!is_target(window, target))
        return;
    uint64_t id = request ? TRANSFER_HAS_REQUEST + new_serials(1) : (uint64_t)target;
    log_fields(LOG_MPI_TRANSFER, call->begin, window.number,
               field_pair(access.kind, access.atomic_type), (uint64_t)target, access.sent,
               access.received, id);
    if (request)
        follow_request(call, *request,
                       (struct operation){OPERATION_TRANSFER, window.number, .id = id});
    else
        window.targets->bits[target / WORD_BITS] |= bit_of(target);
}

static void complete_in_word(const struct call *call, struct window window, size_t place,
                             uint64_t wanted) {
    if (!(window.targets->bits[place] & wanted))
        return;
    uint64_t open = atomic_fetch_and(&window.targets->bits[place], ~wanted) & wanted;
    for (; open; open &= open - 1)
        log_fields(LOG_MPI_TRANSFER_END, call->end, window.number,
                   place * WORD_BITS + (uint64_t)__builtin_ctzll(open));
}

void complete_transfers(const struct call *call, MPI_Win win, int target) {
    struct window window = copy_of_handle(KEY(win)).window;
    if (is_target(window, target))
        complete_in_word(call, window, (size_t)target / WORD_BITS, bit_of(target));
    else if (window.number && target == ALL_TARGETS)
        for (size_t place = 0; place < window.targets->words; place++)
            complete_in_word(call, window, place, UINT64_MAX);
}

void begin_fence(const struct call *call, MPI_Win win) {
    log_collective(call, copy_of_handle(KEY(win)).window, OTF2_COLLECTIVE_OP_BARRIER);
}

void open_epoch(const struct call *call, MPI_Win win, enum epoch kind, MPI_Group group) {
    int count = 0;
    int *partners = world_ranks_of(group, &count);
    uint64_t *fields = partners ? calloc((size_t)count + 1, sizeof *fields) : NULL;
    if (fields) {
        fields[0] = kind;
        for (int i = 0; i < count; i++)
            fields[1 + i] = (uint64_t)partners[i];
        tview_log_text(&tview_thread_log, LOG_MPI_EPOCH_OPEN, call->end,
                       copy_of_handle(KEY(win)).number, fields, (size_t)count + 1, NULL);
    }
    free(fields);
    free(partners);
}

void close_epoch(struct call *call, MPI_Win win, enum epoch kind) {
    end_poll_if(call, true);
    if (kind == EPOCH_ACCESS)
        complete_transfers(call, win, ALL_TARGETS);
    log_fields(LOG_MPI_EPOCH_CLOSE, call->end, copy_of_handle(KEY(win)).number, kind);
}

static uint32_t logged_target(int target) {
    return target == ALL_TARGETS ? UINT32_MAX : (uint32_t)target;
}

void log_lock(const struct call *call, MPI_Win win, int target, int type) {
    if (target != MPI_PROC_NULL)
        log_fields(LOG_MPI_LOCK, call->begin, copy_of_handle(KEY(win)).number,
                   logged_target(target),
                   type == MPI_LOCK_SHARED ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
}

void log_unlock(const struct call *call, MPI_Win win, int target) {
    complete_transfers(call, win, target);
    if (target != MPI_PROC_NULL)
        log_fields(LOG_MPI_UNLOCK, call->end, copy_of_handle(KEY(win)).number,
                   logged_target(target));
}
