/* MPI-IO as OTF2's I/O records. Each process has a handle of its own. Declared in mpi.h. */
#include "convert/mpi/mpi.h"

enum { MPI_IO_PARADIGM = 0, WHOLE_MACHINE = 0 };

static OTF2_IoFileRef define_file(struct mpi_files *files, struct conversion *conversion,
                                  OTF2_StringRef name) {
    if (files->file_by_name.count == 0) {
        OTF2_StringRef paradigm = define_string(conversion->writer, "MPI-IO");
        check_written(conversion->writer, OTF2_GlobalDefWriter_WriteIoParadigm(
                                              conversion->writer->definitions, MPI_IO_PARADIGM,
                                              paradigm, paradigm, OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                              OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL));
    }
    OTF2_IoFileRef next = (OTF2_IoFileRef)files->file_by_name.count;
    if (map_add(&files->file_by_name, name, next))
        check_written(conversion->writer,
                      OTF2_GlobalDefWriter_WriteIoRegularFile(conversion->writer->definitions, next,
                                                              name, WHOLE_MACHINE));
    return map_index(&files->file_by_name, name);
}

void define_mpi_file(struct mpi_files *files, struct conversion *conversion,
                     const struct process *process, const struct log_record *record) {
    OTF2_StringRef name = define_string(conversion->writer, record_text(record, 1));
    map_put(&files->handle_by_number, map_pair(process->number, record->small),
            files->handles.count);
    struct file_handle handle = {define_file(files, conversion, name), name,
                                 (uint32_t)record_field(record, 0), OTF2_UNDEFINED_COMM};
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
        OTF2_IoFileRef file = define_file(
            files, conversion, define_string(conversion->writer, record_text(record, 0)));
        check_written(conversion->writer,
                      OTF2_EvtWriter_IoDeleteFile(lane->out->events, NULL,
                                                  lane_time(lane->out, record->time),
                                                  MPI_IO_PARADIGM, file));
        return;
    }
    uint32_t id =
        map_index(&files->handle_by_number, map_pair(lane->process->number, record->small));
    if (id == NONE)
        return;
    struct file_handle *handle = &files->handles.items[id];
    if (record->kind == LOG_MPI_FILE_OPEN)
        handle->communicator =
            use_communicator(objects, conversion, lane->process, handle->communicator_number).ref;
    check_written(
        conversion->writer,
        write_on_handle(lane->out->events, lane_time(lane->out, record->time), id, record));
}

/* Handles come last, since they refer to communicators. */
void finish_mpi_files(struct mpi_files *files, struct conversion *conversion) {
    OTF2_IoHandleRef id = 0;
    array_each(handle, &files->handles)
        check_written(conversion->writer,
                      OTF2_GlobalDefWriter_WriteIoHandle(
                          conversion->writer->definitions, id++, handle->name, handle->file,
                          MPI_IO_PARADIGM, OTF2_IO_HANDLE_FLAG_NONE, handle->communicator,
                          OTF2_UNDEFINED_IO_HANDLE));
    array_free(&files->handles);
    map_free(&files->handle_by_number);
    map_free(&files->file_by_name);
}
