#include "otf2/write/new_archive.h"

#include "base/memory.h"

#include <otf2/OTF2_Pthread_Locks.h>

/* libotf2 reports a failed write here, but not always to its caller. */
static OTF2_ErrorCode on_error(void *archive, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments) {
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (archive && code != OTF2_WARNING && code != OTF2_DEPRECATED)
        new_archive_check(archive, code);
    return code;
}

static OTF2_FlushType before_flush(void *archive, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
    (void)type, (void)location, (void)caller, (void) final;
    return new_archive_failed(archive) ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

/* Refusing a second chunk makes libotf2 flush the first. By itself it would keep 128 MiB. */
static void *lend_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size) {
    (void)data, (void)type, (void)location;
    if (*chunk)
        return NULL;
    *chunk = memory_resize(NULL, size, 1);
    return *chunk;
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool final) {
    (void)data, (void)type, (void)location, (void) final;
    free(*chunk);
    *chunk = NULL;
}

/* libotf2 gathers smaller chunks in a buffer of 4 MiB, and frees that twice if it fills up and
 * cannot be written. Larger chunks cost every reader memory, so only files that might fill the
 * buffer get them. */
static uint64_t safe_chunk_size(struct chunk_needs needs) {
    const uint64_t file_buffer = 4 << 20;
    uint64_t size =
        needs.longest_file < file_buffer / 8 ? needs.least : LARGER(needs.least, file_buffer);
    return CLAMP(size, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
}

bool new_archive_open(struct new_archive *archive, const char *folder, struct chunk_needs events,
                      struct chunk_needs definitions) {
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = before_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, free_chunk};
    OTF2_Error_RegisterCallback(on_error, archive);
    OTF2_Archive *handle = archive->handle = OTF2_Archive_Open(
        folder, "traces", OTF2_FILEMODE_WRITE, safe_chunk_size(events),
        safe_chunk_size(definitions), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    return new_archive_check(archive, handle ? OTF2_SUCCESS : OTF2_ERROR_INVALID) &&
           new_archive_check(archive, OTF2_Archive_SetFlushCallbacks(handle, &flush, archive)) &&
           new_archive_check(archive, OTF2_Archive_SetMemoryCallbacks(handle, &memory, NULL)) &&
           new_archive_check(archive, OTF2_Archive_SetSerialCollectiveCallbacks(handle)) &&
           new_archive_check(archive, OTF2_Pthread_Archive_SetLockingCallbacks(handle, NULL)) &&
           new_archive_check(archive, OTF2_Archive_OpenEvtFiles(handle)) &&
           new_archive_check(archive, OTF2_Archive_OpenDefFiles(handle));
}

bool new_archive_close(struct new_archive *archive) {
    if (!archive->failed && new_archive_check(archive, OTF2_Archive_CloseEvtFiles(archive->handle)))
        new_archive_check(archive, OTF2_Archive_CloseDefFiles(archive->handle));
    if (archive->handle)
        new_archive_check(archive, OTF2_Archive_Close(archive->handle));
    archive->handle = NULL;
    OTF2_Error_RegisterCallback(on_error, NULL);
    return !archive->failed;
}
