/* `tview flags`: what to compile and link with. Declared in record.h. */
#include "cli/record.h"

#include "cli/job.h"
#include "cli/work.h"

#include <string.h>

/* The folder that has this file of ours. If there is none, says so and returns NULL. */
static char *folder_with(const char *name) {
    char *path = find_own_file(name);
    if (path) {
        *strrchr(path, '/') = '\0';
        return path;
    }
    char *message = string_format("%s must lie beside this program, or in ../lib/tview", name);
    complain(message);
    free(message);
    return NULL;
}

static int print_dataflow_libraries(void) {
    /* record/dataflow has a __wrap_ for each. */
    static const char *const wrapped[] = {"__cyg_profile_func_enter",
                                          "__cyg_profile_func_exit",
                                          "memcpy",
                                          "memmove",
                                          "memset",
                                          "read",
                                          "write",
                                          "fread",
                                          "fwrite",
                                          "munmap"};
    char *folder = folder_with("record/libtview-dataflow.so");
    if (!folder)
        return STATUS_FAILED;
    printf("-L%s -Wl,-rpath,%s", folder, folder);
    for (size_t i = 0; i < COUNT_OF(wrapped); i++)
        printf(",--wrap=%s", wrapped[i]);
    free(folder);
    return puts(" -ltview-dataflow -ldl") < 0 ? STATUS_FAILED : STATUS_DONE;
}

int run_flags(char **words) {
    struct arguments given = {0};
    struct error error;
    bool is_read = arguments_read(&given, words, FOR_FLAGS, &error);
    if (is_read && given.operands.count > 0)
        is_read = fail(&error, "flags takes only options, but not '%s'", given.operands.items[0]);
    arguments_free(&given);
    if (!is_read) {
        complain(error.message);
        return STATUS_USAGE;
    }
    if (given.values[OPTION_HELP]) {
        print_record_usage(stdout);
        return STATUS_DONE;
    }
    if (given.values[OPTION_LIBS] && given.values[OPTION_DATAFLOW])
        return print_dataflow_libraries();
    if (given.values[OPTION_LIBS])
        return puts("-ldl") < 0 ? STATUS_FAILED : STATUS_DONE;
    char *headers = folder_with("include/tview.h");
    if (!headers)
        return STATUS_FAILED;
    printf("-g -I%s", headers);
    if (given.values[OPTION_DATAFLOW])
        printf(" -specs=%s/tview-dataflow.specs -ftview-dataflow-needs-gcc", headers);
    puts(given.values[OPTION_FUNCTIONS] ? " -finstrument-functions" : "");
    free(headers);
    return STATUS_DONE;
}
