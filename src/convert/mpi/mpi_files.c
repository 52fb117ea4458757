/* MPI-IO as OTF2's I/O records. Each process has a handle of its own. Declared in mpi.h. */
#include "convert/mpi/mpi.h"

void define_mpi_file(struct mpi_files *files, struct conversion *conversion,
                     const struct process *process, const struct log_record *record) {
    map_put(&files->handle_by_number, map_pair(process->number, record->small),
            files->handles.count);
    struct file_handle handle = {
        define_io_handle(conversion->writer, LAYER_MPI_IO, record_text(record, 1)),
        (uint32_t)record_field(record, 0)};
    array_push(&files->handles, handle);
}

static OTF2_ErrorCode write_start(OTF2_EvtWriter *writer, uint64_t time, OTF2_IoHandleRef handle,
                                  const struct log_record *record) {
    uint32_t mode = SMALLER(upper_half(record_field(record, 0)), OTF2_IO_OPERATION_MODE_FLUSH);
    uint32_t flags = lower_half(record_field(record, 0));
    uint64_t id = record_field(record, 2);
    OTF2_ErrorCode code = OTF2_EvtWriter_IoOperationBegin(
        writer, NULL, time, handle, (OTF2_IoOperationMode)mode, flags, record_field(record, 1), id);
    if (code != OTF2_SUCCESS || !(flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING))
        return code;
    return OTF2_EvtWriter_IoOperationIssued(writer, NULL, time, handle, id);
}

static OTF2_ErrorCode write_on_handle(OTF2_EvtWriter *writer, uint64_t time,
                                      OTF2_IoHandleRef handle, const struct log_record *record) {
    switch (record->kind) {
    case LOG_MPI_FILE_OPEN:
        return OTF2_EvtWriter_IoCreateHandle(
            writer, NULL, time, handle, (OTF2_IoAccessMode)record_field(record, 0),
            (uint32_t)record_field(record, 1), (uint32_t)record_field(record, 2));
    case LOG_MPI_FILE_CLOSE:
        return OTF2_EvtWriter_IoDestroyHandle(writer, NULL, time, handle);
    case LOG_MPI_IO_START:
        return write_start(writer, time, handle, record);
    default:
        return OTF2_EvtWriter_IoOperationComplete(writer, NULL, time, handle,
                                                  record_field(record, 0), record_field(record, 1));
    }
}

void convert_mpi_io(struct mpi_files *files, struct mpi_objects *objects,
                    struct conversion *conversion, struct converted_lane *lane,
                    const struct log_record *record) {
    if (record->kind == LOG_MPI_FILE_DELETE) {
        OTF2_IoFileRef file = define_io_file(conversion->writer, record_text(record, 0));
        check_written(conversion->writer,
                      OTF2_EvtWriter_IoDeleteFile(
                          lane->out->events, NULL, lane_time(lane->out, record->time),
                          define_io_paradigm(conversion->writer, LAYER_MPI_IO), file));
        return;
    }
    uint32_t id =
        map_index(&files->handle_by_number, map_pair(lane->process->number, record->small));
    if (id == NONE)
        return;
    struct file_handle *handle = &files->handles.items[id];
    if (record->kind == LOG_MPI_FILE_OPEN)
        conversion->writer->io_handles.items[handle->ref].communicator =
            use_communicator(objects, conversion, lane->process, handle->communicator_number).ref;
    check_written(conversion->writer,
                  write_on_handle(lane->out->events, lane_time(lane->out, record->time),
                                  handle->ref, record));
}

void mpi_files_free(struct mpi_files *files) {
    array_free(&files->handles);
    map_free(&files->handle_by_number);
}
