#include "convert/symbols/symbols.h"

#include "base/map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* One addr2line, which is asked an address at a time. */
struct module {
    struct module_file *file;
    pid_t helper;
    FILE *channel; /* NULL once it has failed. */
    struct map place_by_offset;
};

struct symbols {
    ARRAY(struct module) modules;
    ARRAY(struct place *) places;
    int failure; /* Of starting a helper. */
};

struct symbols *symbols_new(void) {
    return memory_new(1, sizeof(struct symbols));
}

static void end_helper(struct module *module) {
    if (!module->channel)
        return;
    fclose(module->channel);
    waitpid(module->helper, NULL, 0);
    module->channel = NULL;
}

bool symbols_free(struct symbols *symbols, buffer *warnings) {
    bool success = !symbols->failure;
    if (!success)
        buffer_format(warnings,
                      "cannot run addr2line (%s), so functions have addresses for names; it is "
                      "part of binutils\n",
                      strerror(symbols->failure));
    array_each(module, &symbols->modules) {
        end_helper(module);
        map_free(&module->place_by_offset);
    }
    array_each(place, &symbols->places) {
        array_each(line, &(*place)->lines) {
            free(line->function);
            free(line->file);
        }
        array_free(&(*place)->lines);
        free(*place);
    }
    array_free(&symbols->modules);
    array_free(&symbols->places);
    free(symbols);
    return success;
}

/* A socket, since writing to one that is closed need raise no signal. */
static int start_helper(struct module *module) {
    int ends[2];
    if (module->file->state != MODULE_AS_IT_RAN ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char program[] = "addr2line";
    char options[] = "-afie";
    /* With no environment, it asks no server for debug information. */
    int failure =
        posix_spawnp(&module->helper, program, &actions, NULL,
                     (char *[]){program, options, module->file->path, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        close(ends[0]);
    else
        module->channel = fdopen(ends[0], "r");
    return failure;
}

static struct module *module_of(struct symbols *symbols, struct module_file *file) {
    array_each(module, &symbols->modules)
        if (module->file == file)
            return module;
    file->is_needed = true;
    array_push(&symbols->modules, (struct module){.file = file});
    int failure = start_helper(array_last(&symbols->modules));
    symbols->failure = failure ? failure : symbols->failure;
    return array_last(&symbols->modules);
}

/* Empty once the helper has failed. The caller frees it. */
static char *read_line(struct module *module) {
    char *line = NULL;
    if (module->channel && getline(&line, &(size_t){0}, module->channel) > 0) {
        line[strcspn(line, "\n")] = '\0';
        return line;
    }
    free(line);
    end_helper(module);
    return string_copy("");
}

/* Takes over the function's name. The next line is "FILE:LINE", perhaps with a remark after. */
static struct source_line read_source_line(struct module *module, char *function) {
    struct source_line found = {function, read_line(module), 0};
    char *colon = strrchr(found.file, ':');
    if (colon) {
        found.line = (uint32_t)strtoul(colon + 1, NULL, 10);
        *colon = '\0';
    }
    if (found.line == 0)
        found.file[0] = '\0';
    /* -fdebug-prefix-map=FOLDER=. leaves these. */
    while (strncmp(found.file, "./", 2) == 0)
        memmove(found.file, found.file + 2, strlen(found.file + 2) + 1);
    return found;
}

/* An answer is the address, and two lines for each function from the innermost out. To know where
 * it ends, each question is followed by one about an address that nothing has. */
static struct place ask(struct module *module, uint64_t offset) {
    struct place place = {0};
    char *question = string_format("0x%" PRIx64 "\n0x%" PRIx64 "\n", offset, UINT64_MAX);
    if (module->channel)
        send(fileno(module->channel), question, strlen(question), MSG_NOSIGNAL);
    free(question);
    free(read_line(module));
    char *line = read_line(module);
    for (; module->channel && strncmp(line, "0x", 2) != 0; line = read_line(module))
        array_push(&place.lines, read_source_line(module, line));
    free(line);
    free(read_line(module));
    free(read_line(module));
    if (place.lines.count == 0)
        array_push(&place.lines, (struct source_line){string_copy(""), string_copy(""), 0});
    struct source_line *real = array_last(&place.lines);
    if (!*real->function || strcmp(real->function, "??") == 0) {
        free(real->function);
        real->function = string_format("%s+0x%" PRIx64, basename(module->file->path), offset);
    }
    return place;
}

const struct place *symbols_find(struct symbols *symbols, struct module_file *module,
                                 uint64_t offset) {
    struct module *own = module_of(symbols, module);
    uint64_t number = map_get(&own->place_by_offset, offset);
    if (number < symbols->places.count)
        return symbols->places.items[number];
    struct place place = ask(own, offset);
    map_put(&own->place_by_offset, offset, symbols->places.count);
    array_push(&symbols->places, memory_copy(&place, 1, sizeof place));
    return *array_last(&symbols->places);
}
