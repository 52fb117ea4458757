/* Keeps an input from reaching any file but its own, whatever paths it names. The linker sends
 * tview's calls of the wrapped functions here. */
#include "base/files/folders.h"
#include "base/files/output.h"
#include "convert/symbols/elf_file.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *repository;
static char *folder;

static void remove_sandbox(void) {
    remove_tree(folder);
}

static void start_sandbox(void) {
    const char *temporary = getenv("TMPDIR");
    repository = getcwd(NULL, 0);
    folder = string_format("%s/tview-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    require(mkdtemp(folder), strerror(errno));
    setenv("XDG_CONFIG_HOME", folder, 1);
    setenv("XDG_CACHE_HOME", folder, 1);
    atexit(remove_sandbox);
}

const char *sandbox_folder(void) {
    return folder;
}

void sandbox_clear(void) {
    if (!folder)
        start_sandbox();
    remove_tree(folder);
    require(mkdir(folder, 0700) == 0 && chdir(folder) == 0, strerror(errno));
}

char *repository_path(const char *name) {
    return string_format("%s/%s", repository, name);
}

void sandbox_write(const char *name, const void *bytes, size_t size) {
    char *path = string_copy(name);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    free(path);
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return; /* The name is also that of a folder. */
    require(write(file, bytes, size) == (ssize_t)size, strerror(errno));
    close(file);
}

static bool is_in_sandbox(const char *path) {
    return !strstr(path, "..") && (*path != '/' || strncmp(path, folder, strlen(folder)) == 0);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names.
bool __real_output_open(struct output *output, const char *path, struct error *error);
bool __wrap_output_open(struct output *output, const char *path, struct error *error);
char *__real_text_file_read(const char *path, unsigned most_mebibytes, struct error *error);
char *__wrap_text_file_read(const char *path, unsigned most_mebibytes, struct error *error);
struct elf_file __real_elf_file_open(const char *path);
struct elf_file __wrap_elf_file_open(const char *path);

bool __wrap_output_open(struct output *output, const char *path, struct error *error) {
    bool is_allowed = is_in_sandbox(path) && strcmp(path, "-") != 0;
    return __real_output_open(output, is_allowed ? path : "output", error);
}

char *__wrap_text_file_read(const char *path, unsigned most_mebibytes, struct error *error) {
    return __real_text_file_read(is_in_sandbox(path) ? path : "input", most_mebibytes, error);
}

struct elf_file __wrap_elf_file_open(const char *path) {
    return __real_elf_file_open(is_in_sandbox(path) ? path : "");
}
// NOLINTEND(bugprone-reserved-identifier)
