/* MPI-IO. Declared in hooks.h. */
#include "record/mpi/hooks.h"

/* A file has at most one split collective under way, and no serial is 0. */
enum { SPLIT_ID = 0 };

void enter_on(const struct call *call, uint32_t communicator) {
    log_fields(LOG_MPI_ENTER, call->begin, call->region, call->site, communicator);
}

void enter_on_file(const struct call *call, MPI_File file) {
    enter_on(call, copy_of_handle(KEY(file)).file.communicator);
}

void add_file(const struct call *call, MPI_File file, MPI_Comm comm, const char *name, int mode) {
    uint32_t number = new_object_number();
    uint32_t communicator = communicator_of(comm).number;
    tview_define(LOG_MPI_FILE, number, &(uint64_t){communicator}, 1, name);
    add_handle(&(struct handle){KEY(file), .file = {number, communicator}});
    uint64_t access = mode & MPI_MODE_RDONLY   ? OTF2_IO_ACCESS_MODE_READ_ONLY
                      : mode & MPI_MODE_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                                               : OTF2_IO_ACCESS_MODE_READ_WRITE;
    uint64_t creation = (mode & MPI_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
                        (mode & MPI_MODE_EXCL ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0) |
                        (mode & MPI_MODE_UNIQUE_OPEN ? OTF2_IO_CREATION_FLAG_UNIQUE : 0) |
                        (mode & MPI_MODE_SEQUENTIAL ? OTF2_IO_CREATION_FLAG_NO_SEEK : 0);
    uint64_t status = (mode & MPI_MODE_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0) |
                      (mode & MPI_MODE_DELETE_ON_CLOSE ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0);
    log_fields(LOG_MPI_FILE_OPEN, call->end, number, access, creation, status);
}

void forget_file(struct call *call, const MPI_File *file) {
    call->object = take_handle(file ? KEY(*file) : 0).number;
}

void log_close(const struct call *call) {
    log_event(LOG_MPI_FILE_CLOSE, call->end, call->object);
}

void log_delete(const struct call *call, const char *name) {
    tview_log_text(&tview_thread_log, LOG_MPI_FILE_DELETE, call->end, 0, NULL, 0, name);
}

static void log_io_start(struct call *call, MPI_File file, uint64_t how, uint64_t bytes) {
    call->object = copy_of_handle(KEY(file)).number;
    log_fields(LOG_MPI_IO_START, call->begin, call->object, how, bytes, call->id);
}

void begin_io(struct call *call, MPI_File file, uint32_t mode, uint32_t flags, uint64_t bytes) {
    call->id = new_serials(1);
    call->status = (MPI_Status){0};
    log_io_start(call, file, field_pair(mode, flags), bytes);
}

void end_io(const struct call *call, int result, const MPI_Status *status) {
    uint64_t bytes = result == MPI_SUCCESS && status ? bytes_in(status) : 0;
    log_fields(LOG_MPI_IO_END, call->end, call->object, bytes, call->id);
}

void start_io(struct call *call, MPI_File file, uint32_t mode, uint32_t flags, uint64_t bytes,
              const MPI_Request *request) {
    call->id = request ? new_serials(1) : SPLIT_ID;
    log_io_start(call, file, field_pair(mode, flags | OTF2_IO_OPERATION_FLAG_NON_BLOCKING), bytes);
    if (request)
        follow_request(
            call, *request,
            (struct operation){OPERATION_IO, call->object, .sent = bytes, .id = call->id});
}

void end_split_io(struct call *call, MPI_File file, int result, const MPI_Status *status) {
    call->object = copy_of_handle(KEY(file)).number;
    call->id = SPLIT_ID;
    end_io(call, result, status);
}
