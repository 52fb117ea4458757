/* `tview flags`: what to compile and link with. Declared in record.h. */
#include "cli/record.h"

#include "base/text/suggest.h"
#include "cli/job.h"
#include "cli/option_names.h"
#include "cli/work.h"

#include <string.h>

enum flag { FUNCTIONS, DATAFLOW, LIBS, FLAGS };

static const char *const names[FLAGS] = {"--functions", "--dataflow", "--libs"};

const struct option_names flags_option_names = {names, FLAGS, 0};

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
    bool wanted[FLAGS] = {0};
    struct error error;
    for (size_t flag = 0; *words; words++) {
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
            print_record_usage(stdout);
            return STATUS_DONE;
        }
        if (!choose_word(*words, names, FLAGS, "option", &flag, &error)) {
            complain(error.message);
            return STATUS_USAGE;
        }
        wanted[flag] = true;
    }
    if (wanted[LIBS] && wanted[DATAFLOW])
        return print_dataflow_libraries();
    if (wanted[LIBS])
        return puts("-ldl") < 0 ? STATUS_FAILED : STATUS_DONE;
    char *headers = folder_with("include/tview.h");
    if (!headers)
        return STATUS_FAILED;
    printf("-g -I%s", headers);
    if (wanted[DATAFLOW])
        printf(" -specs=%s/tview-dataflow.specs -ftview-dataflow-needs-gcc", headers);
    puts(wanted[FUNCTIONS] ? " -finstrument-functions" : "");
    free(headers);
    return STATUS_DONE;
}
