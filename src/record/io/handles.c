/* Which descriptors are files to record, and whose calls count. Declared in io.h. */
#include "record/io/io.h"

#include "record/module_span.h"
#include "record/service_libraries.h"

#include <errno.h>
#include <fcntl.h>
#include <otf2/OTF2_Definitions.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PATH = 1024, HANDLE_FIELDS = 2 };
/* Any other entry is a handle. */
enum { UNKNOWN = 0, IGNORED = -1 };

_Atomic int32_t handle_entries[MOST_DESCRIPTORS];
static atomic_uint entries_used;
static pid_t own_pid;
static char logs_folder[LONGEST_PATH];

/* The child's log lacks the parent's handles. */
static void begin_process(void) {
    own_pid = getpid();
    for (unsigned descriptor = 0; descriptor < entries_used; descriptor++)
        handle_entries[descriptor] = UNKNOWN;
}

__attribute__((constructor)) static void prepare(void) {
    const char *folder = getenv(SETTING_FOLDER);
    if (folder)
        memcpy(logs_folder, folder, strnlen(folder, sizeof logs_folder - 1));
    begin_process();
    pthread_atfork(NULL, NULL, begin_process);
}

/* The threads of MPI, CUDA and the sampler must get no lanes. The last has other descriptors, too.
 */
static bool is_service_thread(const struct log *log, uint64_t site) {
    static THREAD_LOCAL struct module_span known;
    struct loaded_module module;
    if (log != &tview_thread_log || log->next)
        return false;
    if (site >= known.first && site < known.end)
        return true;
    if (!find_loaded_module(site, &module) || !is_service_library(module.name))
        return false;
    known = module.span;
    return true;
}

struct log *log_for_io(uint64_t site) {
    struct log *log = tview_passive_log();
    bool is_inside_mpi = (uintptr_t)__builtin_frame_address(0) < open_frame;
    return !log || log->is_busy || log->is_closed || is_inside_mpi || is_service_thread(log, site)
               ? NULL
               : log;
}

static bool is_wanted(const char *path) {
    const char *const others[] = {"/proc/", "/sys/", "/dev/", "/memfd:", logs_folder};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strncmp(path, others[i], strlen(others[i])) == 0)
            return false;
    return true;
}

/* fstat would have a network file system ask its servers for the size. */
static bool is_regular(int descriptor) {
    struct statx status;
    return statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &status) == 0 &&
           S_ISREG(status.stx_mode);
}

static size_t read_path(int descriptor, char path[LONGEST_PATH]) {
    char link[] = "/proc/self/fd/1234567";
    char *digit = strchr(link, '1');
    for (int rest = descriptor; rest >= 10; rest /= 10)
        digit++;
    digit[1] = '\0';
    for (int rest = descriptor; *digit != '/'; rest /= 10)
        *digit-- = (char)('0' + rest % 10);
    ssize_t length = readlink(link, path, LONGEST_PATH - 1);
    return (size_t)LARGER(length, 0);
}

static NEVER_INLINE int32_t define_handle(struct log *log, int descriptor, uint64_t time,
                                          bool is_opened) {
    static atomic_uint handles;
    uint64_t fields[HANDLE_FIELDS + LONGEST_PATH / sizeof(uint64_t)] = {0};
    char *path = (char *)(fields + HANDLE_FIELDS);
    size_t length = is_regular(descriptor) ? read_path(descriptor, path) : 0;
    if (length == 0 || !is_wanted(path))
        return IGNORED;
    int access = fcntl(descriptor, F_GETFL) & O_ACCMODE;
    fields[0] = access == O_RDONLY   ? OTF2_IO_ACCESS_MODE_READ_ONLY
                : access == O_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                                     : OTF2_IO_ACCESS_MODE_READ_WRITE;
    fields[1] = is_opened;
    uint32_t handle = handles++ % INT32_MAX + 1;
    tview_log_take_over(time);
    log_append(log, LOG_IO_HANDLE, time, handle, fields,
               HANDLE_FIELDS + length / sizeof *fields + 1, log->next != NULL);
    return (int32_t)handle;
}

/* A child of vfork has our memory, but descriptors of its own. */
static uint32_t identify(int descriptor, uint64_t site, uint64_t time, bool is_opened) {
    struct log *log = log_for_io(site);
    if (!log || getpid() != own_pid)
        return 0;
    int saved = errno;
    int32_t entry = define_handle(log, descriptor, time, is_opened);
    errno = saved;
    for (unsigned used = entries_used; used <= (unsigned)descriptor;)
        atomic_compare_exchange_weak(&entries_used, &used, (unsigned)descriptor + 1);
    /* What is opened but never read, as a folder is, may be closed inside libc. */
    handle_entries[descriptor] = is_opened && entry == IGNORED ? UNKNOWN : entry;
    return entry == IGNORED ? 0 : (uint32_t)entry;
}

static int32_t entry_of(int descriptor) {
    return (unsigned)descriptor < MOST_DESCRIPTORS ? handle_entries[descriptor] : IGNORED;
}

uint32_t handle_of(int descriptor, uint64_t site) {
    int32_t entry = entry_of(descriptor);
    if (entry == UNKNOWN)
        return identify(descriptor, site, record_now(), false);
    return entry == IGNORED ? 0 : (uint32_t)entry;
}

uint32_t open_handle(int descriptor, const struct io_call *call) {
    close_handle(descriptor, call->site);
    return entry_of(descriptor) == UNKNOWN ? identify(descriptor, call->site, call->begin, true)
                                           : 0;
}

uint32_t close_handle(int descriptor, uint64_t site) {
    if ((unsigned)descriptor >= entries_used || handle_entries[descriptor] == UNKNOWN ||
        is_service_thread(tview_passive_log(), site) || getpid() != own_pid)
        return 0;
    int32_t entry = atomic_exchange(&handle_entries[descriptor], UNKNOWN);
    return entry == IGNORED ? 0 : (uint32_t)entry;
}

void close_handles(unsigned first, unsigned last, uint64_t site) {
    for (unsigned descriptor = first; descriptor <= last && descriptor < entries_used; descriptor++)
        close_handle((int)descriptor, site);
}
