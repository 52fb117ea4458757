/* One-sided transfers, and the locks of windows. Declared in mpi.h. */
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

void convert_transfer(struct used_object window, struct conversion *conversion,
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
    else
        check_written(conversion->writer, write_locking(window, lane->out->events, time, record));
}
