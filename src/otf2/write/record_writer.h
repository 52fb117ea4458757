/* Hands a decoded record to libotf2's writer. Private to src/otf2. */
#ifndef TVIEW_OTF2_WRITE_RECORD_WRITER_H
#define TVIEW_OTF2_WRITE_RECORD_WRITER_H

#include "otf2/events/layouts.h"
#include "otf2/events/record.h"
#include "otf2/write/renumber.h"

/* X(record id, name, number of fields), for the records without a list. */
// clang-format off
#define PLAIN_RECORDS(X) \
    X(10, BufferFlush, 1) X(11, MeasurementOnOff, 1) \
    X(12, Enter, 1) X(13, Leave, 1) \
    X(14, MpiSend, 4) X(15, MpiIsend, 5) \
    X(16, MpiIsendComplete, 1) X(17, MpiIrecvRequest, 1) \
    X(18, MpiRecv, 4) X(19, MpiIrecv, 5) \
    X(20, MpiRequestTest, 1) X(21, MpiRequestCancelled, 1) \
    X(22, MpiCollectiveBegin, 0) X(23, MpiCollectiveEnd, 5) \
    X(24, OmpFork, 1) X(25, OmpJoin, 0) \
    X(26, OmpAcquireLock, 2) X(27, OmpReleaseLock, 2) \
    X(28, OmpTaskCreate, 1) X(29, OmpTaskSwitch, 1) \
    X(30, OmpTaskComplete, 1) X(32, ParameterString, 2) \
    X(33, ParameterInt, 2) X(34, ParameterUnsignedInt, 2) \
    X(35, RmaWinCreate, 1) X(36, RmaWinDestroy, 1) \
    X(37, RmaCollectiveBegin, 0) X(38, RmaCollectiveEnd, 6) \
    X(39, RmaGroupSync, 3) X(40, RmaRequestLock, 4) \
    X(41, RmaAcquireLock, 4) X(42, RmaTryLock, 4) \
    X(43, RmaReleaseLock, 3) X(44, RmaSync, 3) \
    X(45, RmaWaitChange, 1) X(46, RmaPut, 4) \
    X(47, RmaGet, 4) X(48, RmaAtomic, 6) \
    X(49, RmaOpCompleteBlocking, 2) X(50, RmaOpCompleteNonBlocking, 2) \
    X(51, RmaOpTest, 2) X(52, RmaOpCompleteRemote, 2) \
    X(53, ThreadFork, 2) X(54, ThreadJoin, 1) \
    X(55, ThreadTeamBegin, 1) X(56, ThreadTeamEnd, 1) \
    X(57, ThreadAcquireLock, 3) X(58, ThreadReleaseLock, 3) \
    X(59, ThreadTaskCreate, 3) X(60, ThreadTaskSwitch, 3) \
    X(61, ThreadTaskComplete, 3) X(62, ThreadCreate, 2) \
    X(63, ThreadBegin, 2) X(64, ThreadWait, 2) \
    X(65, ThreadEnd, 2) X(66, CallingContextEnter, 2) \
    X(67, CallingContextLeave, 1) X(68, CallingContextSample, 3) \
    X(69, IoCreateHandle, 4) X(70, IoDestroyHandle, 1) \
    X(71, IoDuplicateHandle, 3) X(72, IoSeek, 4) \
    X(73, IoChangeStatusFlags, 2) X(74, IoDeleteFile, 2) \
    X(75, IoOperationBegin, 5) X(76, IoOperationTest, 2) \
    X(77, IoOperationIssued, 2) X(78, IoOperationComplete, 3) \
    X(79, IoOperationCancelled, 2) X(80, IoAcquireLock, 2) \
    X(81, IoReleaseLock, 2) X(82, IoTryLock, 2) \
    X(84, ProgramEnd, 1) X(85, NonBlockingCollectiveRequest, 1) \
    X(86, NonBlockingCollectiveComplete, 6) X(87, CommCreate, 1) \
    X(88, CommDestroy, 1)
// clang-format on

/* The ids of those records, under libotf2's names. */
#define RECORD_CONSTANT(id, name, count) EVT_##name = (id),
enum { PLAIN_RECORDS(RECORD_CONSTANT) EVT_ProgramBegin = RECORD_PROGRAM_BEGIN };

/* Adds those attributes that are defined, and that the list does not have yet. */
void attributes_add(OTF2_AttributeList *list, const struct numbering *numbering,
                    const struct record *record);

/* Whether libotf2 3.0 has a function for it. */
bool record_is_writable(const struct record *record);
OTF2_ErrorCode record_write(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes, ticks time,
                            const struct numbering *numbering, const struct record *record);

#endif
