#include "base/files/unfinished.h"

#include "base/files/folders.h"
#include "base/map.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ENDING_LENGTH = 46, LONGEST_STEM = 200, WEEK_SECONDS = 7 * 24 * 3600 };

struct entry {
    struct entry *next;
    char *path;
};

/* The handler may take the lock: a thread that holds it has signals blocked, and allocates nothing.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

static sigset_t take_lock(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&lock);
    return before;
}

static void release_lock(const sigset_t *before) {
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void free_entry(struct entry *entry) {
    if (entry)
        free(entry->path);
    free(entry);
}

/* Equal for processes that know each other by the same ids: one boot, and one container. */
static uint64_t own_machine(void) {
    char facts[128] = "";
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (read(file, facts, sizeof facts / 2) <= 0)
        gethostname(facts, sizeof facts / 2);
    if (file >= 0)
        close(file);
    (void)!readlink("/proc/self/ns/pid", facts + sizeof facts / 2, sizeof facts / 2);
    return hash_bytes(facts, sizeof facts, 0);
}

char *unfinished_name(const char *stem) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return string_format("%.*s.tview-%016" PRIx64 "-%08x-%08x.part",
                         (int)(basename(stem) - stem) + LONGEST_STEM, stem, own_machine(),
                         (unsigned)getpid(), (unsigned)hash_bytes(&now, sizeof now, 0));
}

static bool is_abandoned(int folder, const char *name) {
    const char *ending = name + LARGER(strlen(name), ENDING_LENGTH) - ENDING_LENGTH;
    if (strlen(ending) != ENDING_LENGTH || fnmatch(".tview-*-*-*.part", ending, 0) != 0)
        return false;
    char *next;
    uint64_t machine = strtoull(strchr(ending, '-') + 1, &next, 16);
    if (machine == own_machine())
        return kill((pid_t)strtol(next + 1, NULL, 16), 0) != 0 && errno == ESRCH;
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           time(NULL) - status.st_mtime > WEEK_SECONDS;
}

void unfinished_sweep(const char *folder) {
    DIR *files = opendir(folder);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (is_abandoned(dirfd(files), entry->d_name))
            remove_in(folder, entry->d_name);
    if (files)
        closedir(files);
}

/* Creating and noting are one step, so that no signal falls between them. */
static int add(const char *path, int (*create)(const char *path, mode_t mode), mode_t mode) {
    char *folder = create ? real_parent(path) : NULL;
    if (folder)
        unfinished_sweep(folder);
    free(folder);
    struct entry *entry = memory_new(1, sizeof *entry);
    entry->path = string_copy(path);
    sigset_t before = take_lock();
    int result = create ? create(path, mode) : 0;
    int cause = errno;
    if (result >= 0) {
        entry->next = entries;
        entries = entry;
    }
    release_lock(&before);
    if (result < 0)
        free_entry(entry);
    errno = cause;
    return result;
}

static int create_file(const char *path, mode_t mode) {
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

int unfinished_create_file(const char *path, mode_t mode) {
    return add(path, create_file, mode);
}

int unfinished_create_folder(const char *path, mode_t mode) {
    return add(path, mkdir, mode);
}

char *unfinished_folder_in(const char *parent, mode_t mode, struct error *error) {
    char *stem = string_format("%s/", parent);
    char *path = unfinished_name(stem);
    free(stem);
    if (unfinished_create_folder(path, mode) == 0)
        return path;
    fail(error, "cannot write in %s: %s", parent, strerror(errno));
    free(path);
    return NULL;
}

void unfinished_add(const char *path) {
    add(path, NULL, 0);
}

void unfinished_forget(const char *path) {
    sigset_t before = take_lock();
    struct entry **link = &entries;
    while (*link && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    struct entry *found = *link;
    if (found)
        *link = found->next;
    release_lock(&before);
    free_entry(found);
}

void unfinished_remove(const char *path) {
    remove_tree(path);
    unfinished_forget(path);
}

/* Other threads may add files to a folder until it is gone. */
void unfinished_remove_all(void) {
    enum { MOST_ATTEMPTS = 100 };
    take_lock();
    for (const struct entry *entry = entries; entry; entry = entry->next)
        for (int attempt = 0; attempt < MOST_ATTEMPTS && access(entry->path, F_OK) == 0; attempt++)
            remove_tree(entry->path);
}

static void on_ending_signal(int number) {
    unfinished_remove_all();
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    _exit(128 + number); /* A container's first process does not die of its own signal. */
}

void unfinished_catch_signals(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    struct sigaction ours = {.sa_handler = on_ending_signal};
    sigfillset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction found;
        if (sigaction(endings[i], NULL, &found) == 0 && found.sa_handler == SIG_DFL)
            sigaction(endings[i], &ours, NULL);
    }
}
