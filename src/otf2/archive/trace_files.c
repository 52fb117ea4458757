#include "otf2/archive/trace_files.h"

#include "base/files/folders.h"
#include "base/files/output.h"
#include "base/memory.h"
#include "base/text/text.h"
#include "otf2/archive/contents.h"

#include <dirent.h>
#include <string.h>

/* Without `may_be_link`, the file lies right in the folder that was listed. */
typedef void file_visitor(void *context, const char *path, bool may_be_link);

static bool is_lane_file(const char *name) {
    return text_ends_with(name, ".evt") || text_ends_with(name, ".def") ||
           text_ends_with(name, ".snap");
}

static void visit_folder(const char *folder, file_visitor *visit, void *context) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_lane_file(entry->d_name))
            continue;
        char *path = string_format("%s/%s", folder, entry->d_name);
        visit(context, path, entry->d_type != DT_REG);
        free(path);
    }
    closedir(listing);
}

static void visit_files(const struct anchor *anchor, file_visitor *visit, void *context) {
    const char *const paths[] = {anchor->path, anchor->definitions, anchor->markers, anchor->stem};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        visit(context, paths[i], true);
    visit_folder(anchor->stem, visit, context);
}

struct file_search {
    struct stat wanted;
    bool is_found;
};

static void compare_file(void *context, const char *path, bool may_be_link) {
    (void)may_be_link;
    struct file_search *search = context;
    struct stat status;
    search->is_found |= stat(path, &status) == 0 && status.st_dev == search->wanted.st_dev &&
                        status.st_ino == search->wanted.st_ino;
}

static bool is_existing_file(const struct anchor *anchor, const char *path) {
    struct file_search search = {0};
    if (stat(path, &search.wanted) == 0 && S_ISREG(search.wanted.st_mode))
        visit_files(anchor, compare_file, &search);
    return search.is_found;
}

/* A file of such a name would be taken for a part of the trace, even where none is there now. */
static bool has_reserved_name(const struct anchor *anchor, const char *path) {
    char *folder = real_parent(path);
    char *lanes = realpath(anchor->stem, NULL);
    char *beside = real_parent(anchor->stem);
    const char *name = basename(path);
    size_t length = strlen(basename(anchor->stem));
    bool is_local_file = folder && lanes && strcmp(folder, lanes) == 0 && is_lane_file(name);
    bool is_global_file =
        folder && beside && strcmp(folder, beside) == 0 &&
        strncmp(name, basename(anchor->stem), length) == 0 &&
        (strcmp(name + length, ".otf2") == 0 || strcmp(name + length, ".def") == 0 ||
         strcmp(name + length, ".marker") == 0 || text_ends_with(name, ".thumb"));
    free(folder);
    free(lanes);
    free(beside);
    return is_local_file || is_global_file;
}

bool trace_files_check_output(const struct archive *archive, const char *path,
                              struct error *error) {
    const struct anchor *anchor = &archive->anchor;
    char *target = output_target(path);
    bool is_own = (target && has_reserved_name(anchor, target)) || is_existing_file(anchor, path);
    free(target);
    return !is_own ||
           fail(error, "%s belongs to the trace %s; name another file", path, anchor->path);
}

struct narrowing {
    struct readers readers;
    const char *copy;
};

static void narrow_by_file(void *context, const char *path, bool may_be_link) {
    struct narrowing *narrowing = context;
    readers_narrow(&narrowing->readers, path);
    if (may_be_link)
        readers_narrow_by_folders(&narrowing->readers, path, narrowing->copy);
}

struct readers trace_files_readers(const struct archive *archive, const char *copy) {
    char *target = output_target(copy);
    struct narrowing narrowing = {.copy = target ? target : copy};
    visit_files(&archive->anchor, narrow_by_file, &narrowing);
    free(target);
    return narrowing.readers;
}
