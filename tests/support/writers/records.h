/* The event records of libotf2 3.0 that have plain fields, with the types of those. Rn is applied
 * to a record of n fields. BufferFlush, Metric and ProgramBegin need code of their own. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_RECORDS_H
#define TVIEW_TESTS_SUPPORT_WRITERS_RECORDS_H

/* clang-format off */
#define EACH_PLAIN_RECORD(R0, R1, R2, R3, R4, R5, R6) \
    R1(MeasurementOnOff, uint8_t) \
    R1(Enter, uint32_t) \
    R1(Leave, uint32_t) \
    R4(MpiSend, uint32_t, uint32_t, uint32_t, uint64_t) \
    R5(MpiIsend, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t) \
    R1(MpiIsendComplete, uint64_t) \
    R1(MpiIrecvRequest, uint64_t) \
    R4(MpiRecv, uint32_t, uint32_t, uint32_t, uint64_t) \
    R5(MpiIrecv, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t) \
    R1(MpiRequestTest, uint64_t) \
    R1(MpiRequestCancelled, uint64_t) \
    R0(MpiCollectiveBegin) \
    R5(MpiCollectiveEnd, uint8_t, uint32_t, uint32_t, uint64_t, uint64_t) \
    R1(OmpFork, uint32_t) \
    R0(OmpJoin) \
    R2(OmpAcquireLock, uint32_t, uint32_t) \
    R2(OmpReleaseLock, uint32_t, uint32_t) \
    R1(OmpTaskCreate, uint64_t) \
    R1(OmpTaskSwitch, uint64_t) \
    R1(OmpTaskComplete, uint64_t) \
    R2(ParameterString, uint32_t, uint32_t) \
    R2(ParameterInt, uint32_t, int64_t) \
    R2(ParameterUnsignedInt, uint32_t, uint64_t) \
    R1(RmaWinCreate, uint32_t) \
    R1(RmaWinDestroy, uint32_t) \
    R0(RmaCollectiveBegin) \
    R6(RmaCollectiveEnd, uint8_t, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t) \
    R3(RmaGroupSync, uint32_t, uint32_t, uint32_t) \
    R4(RmaRequestLock, uint32_t, uint32_t, uint64_t, uint8_t) \
    R4(RmaAcquireLock, uint32_t, uint32_t, uint64_t, uint8_t) \
    R4(RmaTryLock, uint32_t, uint32_t, uint64_t, uint8_t) \
    R3(RmaReleaseLock, uint32_t, uint32_t, uint64_t) \
    R3(RmaSync, uint32_t, uint32_t, uint8_t) \
    R1(RmaWaitChange, uint32_t) \
    R4(RmaPut, uint32_t, uint32_t, uint64_t, uint64_t) \
    R4(RmaGet, uint32_t, uint32_t, uint64_t, uint64_t) \
    R6(RmaAtomic, uint32_t, uint32_t, uint8_t, uint64_t, uint64_t, uint64_t) \
    R2(RmaOpCompleteBlocking, uint32_t, uint64_t) \
    R2(RmaOpCompleteNonBlocking, uint32_t, uint64_t) \
    R2(RmaOpTest, uint32_t, uint64_t) \
    R2(RmaOpCompleteRemote, uint32_t, uint64_t) \
    R2(ThreadFork, uint8_t, uint32_t) \
    R1(ThreadJoin, uint8_t) \
    R1(ThreadTeamBegin, uint32_t) \
    R1(ThreadTeamEnd, uint32_t) \
    R3(ThreadAcquireLock, uint8_t, uint32_t, uint32_t) \
    R3(ThreadReleaseLock, uint8_t, uint32_t, uint32_t) \
    R3(ThreadTaskCreate, uint32_t, uint32_t, uint32_t) \
    R3(ThreadTaskSwitch, uint32_t, uint32_t, uint32_t) \
    R3(ThreadTaskComplete, uint32_t, uint32_t, uint32_t) \
    R2(ThreadCreate, uint32_t, uint64_t) \
    R2(ThreadBegin, uint32_t, uint64_t) \
    R2(ThreadWait, uint32_t, uint64_t) \
    R2(ThreadEnd, uint32_t, uint64_t) \
    R2(CallingContextEnter, uint32_t, uint32_t) \
    R1(CallingContextLeave, uint32_t) \
    R3(CallingContextSample, uint32_t, uint32_t, uint32_t) \
    R4(IoCreateHandle, uint32_t, uint8_t, uint32_t, uint32_t) \
    R1(IoDestroyHandle, uint32_t) \
    R3(IoDuplicateHandle, uint32_t, uint32_t, uint32_t) \
    R4(IoSeek, uint32_t, int64_t, uint8_t, uint64_t) \
    R2(IoChangeStatusFlags, uint32_t, uint32_t) \
    R2(IoDeleteFile, uint8_t, uint32_t) \
    R5(IoOperationBegin, uint32_t, uint8_t, uint32_t, uint64_t, uint64_t) \
    R2(IoOperationTest, uint32_t, uint64_t) \
    R2(IoOperationIssued, uint32_t, uint64_t) \
    R3(IoOperationComplete, uint32_t, uint64_t, uint64_t) \
    R2(IoOperationCancelled, uint32_t, uint64_t) \
    R2(IoAcquireLock, uint32_t, uint8_t) \
    R2(IoReleaseLock, uint32_t, uint8_t) \
    R2(IoTryLock, uint32_t, uint8_t) \
    R1(ProgramEnd, int64_t) \
    R1(NonBlockingCollectiveRequest, uint64_t) \
    R6(NonBlockingCollectiveComplete, uint8_t, uint32_t, uint32_t, uint64_t, uint64_t, uint64_t) \
    R1(CommCreate, uint32_t) \
    R1(CommDestroy, uint32_t)
/* clang-format on */

#endif
