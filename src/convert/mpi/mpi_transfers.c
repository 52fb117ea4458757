/* One-sided transfers, and the locks and epochs of windows. Declared in mpi.h. */
#include "convert/mpi/mpi.h"

enum { ONLY_LOCK = 0 };

static OTF2_ErrorCode write_start(struct used_object window, OTF2_EvtWriter *writer, uint64_t time,
                                  const struct log_record *record) {
    uint64_t how = record_field(record, 0);
    uint32_t target = (uint32_t)record_field(record, 1);
    uint64_t sent = record_field(record, 2);
    uint64_t received = record_field(record, 3);
    uint64_t id = record_field(record, 4);
    if (target >= window.peer_count)
        return OTF2_SUCCESS;
    if (upper_half(how) == TRANSFER_PUT)
        return OTF2_EvtWriter_RmaPut(writer, NULL, time, window.ref, target, sent, id);
    if (upper_half(how) == TRANSFER_GET)
        return OTF2_EvtWriter_RmaGet(writer, NULL, time, window.ref, target, received, id);
    return OTF2_EvtWriter_RmaAtomic(writer, NULL, time, window.ref, target, (OTF2_RmaAtomicType)how,
                                    sent, received, id);
}

static OTF2_ErrorCode write_locking(struct used_object window, OTF2_EvtWriter *writer,
                                    uint64_t time, const struct log_record *record) {
    uint32_t target = (uint32_t)record_field(record, 0);
    if (target >= window.peer_count && target != OTF2_UNDEFINED_UINT32)
        return OTF2_SUCCESS;
    if (record->kind == LOG_MPI_UNLOCK)
        return OTF2_EvtWriter_RmaReleaseLock(writer, NULL, time, window.ref, target, ONLY_LOCK);
    return OTF2_EvtWriter_RmaRequestLock(writer, NULL, time, window.ref, target, ONLY_LOCK,
                                         (OTF2_LockType)record_field(record, 1));
}

/* As in Score-P's traces, the calls that open and close an epoch both name its partners. */
static OTF2_ErrorCode write_epoch(struct used_object window, struct map *epochs,
                                  struct conversion *conversion, struct converted_lane *lane,
                                  const struct log_record *record) {
    const uint64_t epoch[] = {lane->process->number, window.ref, record_field(record, 0)};
    uint64_t key = hash_bytes(epoch, sizeof epoch, 0);
    bool opens = record->kind == LOG_MPI_EPOCH_OPEN;
    if (opens) {
        index_array partners = {0};
        for (size_t i = 1; i < record->count; i++)
            if (record->fields[i] < conversion->processes.count)
                array_push(&partners, (uint32_t)record->fields[i]);
        map_put(epochs, key, define_rank_group(conversion->writer, &partners));
        array_free(&partners);
    }
    uint64_t group = opens ? map_get(epochs, key) : map_remove(epochs, key);
    if (group == MAP_ABSENT)
        return OTF2_SUCCESS;
    return OTF2_EvtWriter_RmaGroupSync(
        lane->out->events, NULL, lane->out->time,
        opens ? OTF2_RMA_SYNC_LEVEL_NONE : OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY,
        window.ref, (OTF2_GroupRef)group);
}

void convert_transfer(struct used_object window, struct map *epochs, struct conversion *conversion,
                      struct converted_lane *lane, const struct log_record *record) {
    if (window.ref == NONE)
        return;
    uint64_t time = lane_time(lane->out, record->time);
    if (record->kind == LOG_MPI_TRANSFER)
        check_written(conversion->writer, write_start(window, lane->out->events, time, record));
    else if (record->kind == LOG_MPI_TRANSFER_END)
        check_written(conversion->writer,
                      OTF2_EvtWriter_RmaOpCompleteNonBlocking(lane->out->events, NULL, time,
                                                              window.ref, record_field(record, 0)));
    else if (record->kind == LOG_MPI_EPOCH_OPEN || record->kind == LOG_MPI_EPOCH_CLOSE)
        check_written(conversion->writer, write_epoch(window, epochs, conversion, lane, record));
    else
        check_written(conversion->writer, write_locking(window, lane->out->events, time, record));
}
