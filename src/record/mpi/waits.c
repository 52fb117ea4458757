/* Finds which requests a wait or a test has completed. Declared in hooks.h. */
#include "record/mpi/flow.h"

#include <stdlib.h>

/* Without memory it follows no request. */
static MPI_Status *await(struct awaited *awaited, int count, const MPI_Request *requests,
                         MPI_Status *statuses, bool has_many_statuses) {
    size_t size = requests && count > 0 ? (size_t)count : 0;
    MPI_Status *spare = awaited->few_statuses;
    awaited->before = awaited->few_requests;
    awaited->allocated = NULL;
    if (size > REQUESTS_ON_STACK) {
        size_t status_count = has_many_statuses && statuses == MPI_STATUSES_IGNORE ? size : 1;
        awaited->allocated = spare = malloc(status_count * sizeof *spare + size * sizeof *requests);
        awaited->before = spare ? (MPI_Request *)(spare + status_count) : NULL;
        size = spare ? size : 0;
    }
    for (size_t i = 0; i < size; i++)
        awaited->before[i] = requests[i];
    awaited->count = (int)size;
    awaited->now = requests;
    awaited->serial = last_serial();
    return awaited->statuses = statuses == MPI_STATUSES_IGNORE && spare ? spare : statuses;
}

MPI_Status *await_one(struct awaited *awaited, int count, const MPI_Request *requests,
                      MPI_Status *status) {
    return await(awaited, count, requests, status, false);
}

MPI_Status *await_each(struct awaited *awaited, int count, const MPI_Request *requests,
                       MPI_Status *statuses) {
    return await(awaited, count, requests, statuses, true);
}

static void complete(struct call *call, const struct awaited *awaited, int index,
                     const MPI_Status *status) {
    MPI_Request request = awaited->before[index];
    if (request == mpi.null_request)
        return;
    bool is_freed = awaited->now[index] != request;
    struct operation operation = {0};
    lock_handles();
    struct handle *handle = find_handle(KEY(request), awaited->serial);
    if (handle) {
        operation = handle->operation;
        handle->operation.is_active = false;
        if (is_freed || !operation.is_persistent)
            remove_handle(handle);
    }
    unlock_handles();
    if (UNLIKELY(tview_flow))
        end_flow_of(request, awaited->serial, operation.is_active ? status : NULL, is_freed);
    end_poll_if(call, is_freed || operation.is_active);
    if (operation.is_active)
        log_completion(call, &operation, status);
    if (UNLIKELY(operation.exchange) && (is_freed || !operation.is_persistent))
        free(operation.exchange);
}

void complete_all(struct call *call, struct awaited *awaited, int result, const int *flag) {
    bool has_failed = result != MPI_SUCCESS;
    if (has_failed || !flag || *flag)
        for (int i = 0; i < awaited->count; i++)
            if (!has_failed || awaited->now[i] != awaited->before[i])
                complete(call, awaited, i, &awaited->statuses[i]);
    if (awaited->allocated)
        free(awaited->allocated);
}

void complete_some(struct call *call, struct awaited *awaited, int result, const int *count,
                   const int *indices) {
    if (has_received(result) || class_of(result) == MPI_ERR_IN_STATUS)
        for (int i = 0; i < SMALLER(*count, awaited->count); i++)
            if (indices[i] >= 0 && indices[i] < awaited->count)
                complete(call, awaited, indices[i], &awaited->statuses[i]);
    if (awaited->allocated)
        free(awaited->allocated);
}
