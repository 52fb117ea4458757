#include "convert/symbols/module_files.h"

#include "convert/symbols/symbols.h"
#include "record/format.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_id(const char *path, const struct build_id *id) {
    struct elf_file file = elf_file_open(path);
    bool is_same = strcmp(elf_build_id(file).text, id->text) == 0;
    elf_file_close(file);
    return is_same;
}

static enum module_state state_of(const char *path, const struct module_build *ran) {
    struct stat file;
    if (*path != '/' || stat(path, &file) != 0 || access(path, R_OK) != 0)
        return MODULE_MISSING;
    uint64_t time = nanoseconds_of(file.st_mtim);
    /* A program that is stripped keeps its id, and shrinks. */
    bool is_same = *ran->id.text ? has_id(path, &ran->id) && ran->size <= (uint64_t)file.st_size
                   : ran->size   ? ran->size == (uint64_t)file.st_size && ran->time == time
                                 : time <= ran->time;
    return is_same ? MODULE_AS_IT_RAN : MODULE_CHANGED;
}

/* Thousands of ranks name the same files, so each build is looked at once. Builds that come to the
 * same result share an entry, and with it their symbols. */
struct module_file *module_file_of(struct module_files *files, const char *path,
                                   const struct module_build *build) {
    uint64_t name = hash_bytes(path, strlen(path), 0);
    const uint64_t fields[] = {build->size, build->time,
                               hash_bytes(build->id.text, strlen(build->id.text), 0)};
    uint64_t by_build = hash_bytes(fields, sizeof fields, name);
    if (map_index(&files->by_key, by_build) == NONE) {
        struct module_file file = {.build = *build, .state = state_of(path, build)};
        uint64_t by_state = name + file.state;
        if (map_add(&files->by_key, by_state, files->all.count)) {
            file.path = string_copy(path);
            array_push(&files->all, memory_copy(&file, 1, sizeof file));
        }
        map_put(&files->by_key, by_build, map_index(&files->by_key, by_state));
    }
    return files->all.items[map_index(&files->by_key, by_build)];
}

void module_files_free(struct module_files *files) {
    array_each(file, &files->all) {
        symbols_free((*file)->symbols);
        free((*file)->path);
        free(*file);
    }
    array_free(&files->all);
    map_free(&files->by_key);
}

/* A module without a path, such as the kernel's own, has no file to wait for. */
static bool is_lacking(const struct module_file *file) {
    return file->is_needed && file->state != MODULE_AS_IT_RAN && *file->path == '/';
}

bool describe_lacking_modules(const struct module_files *files, buffer *notes) {
    bool any = false;
    array_each(file, &files->all) {
        if (!is_lacking(*file))
            continue;
        buffer_format(notes, "%s %s, so its functions have addresses for names\n", (*file)->path,
                      (*file)->state == MODULE_CHANGED ? "has changed since it ran"
                                                       : "is missing or cannot be read");
        any = true;
    }
    return any;
}

void write_lacking_modules(const struct module_files *files, FILE *out) {
    array_each(file, &files->all) {
        const struct module_build *build = &(*file)->build;
        if (is_lacking(*file))
            fprintf(out, "%" PRIu64 " %" PRIu64 " %s %s\n", build->size, build->time,
                    build->id.text, (*file)->path);
    }
}

bool read_lacking_modules(struct module_files *files, FILE *in) {
    bool is_back = false;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, in) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        char *rest = line;
        struct module_build build = {.size = strtoull(rest, &rest, 10)};
        build.time = strtoull(rest, &rest, 10);
        rest += *rest == ' ';
        snprintf(build.id.text, sizeof build.id.text, "%s", strsep(&rest, " "));
        struct module_file *file = module_file_of(files, rest ? rest : "", &build);
        file->is_needed = true;
        is_back |= file->state == MODULE_AS_IT_RAN;
    }
    free(line);
    return is_back;
}
