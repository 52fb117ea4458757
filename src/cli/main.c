#include "base/files/unfinished.h"
#include "base/text/text.h"
#include "cli/record_functions.h"
#include "cli/study.h"
#include "cli/work.h"
#include "record/function_records.h"

#include <signal.h>
#include <string.h>

int main(int argc, char **argv) {
    memory_start();
    bool unicode = text_start();
    if (argc > 1 && strcmp(argv[1], "record") == 0)
        return run_record(argv + 2);
    if (argc > 1 && strcmp(argv[1], "flags") == 0)
        return run_flags(argv + 2);
    if (argc > 1 && strcmp(argv[1], EXCLUSIONS_COMMAND) == 0)
        return run_exclusions(argv + 2);
    signal(SIGXFSZ, SIG_IGN); /* A write past `ulimit -f` then fails as on a full disk. */
    unfinished_catch_signals();
    struct options options = {0};
    struct error error;
    enum status status = STATUS_DONE;
    if (!options_parse(&options, argv + 1, &error)) {
        complain(error.message);
        status = STATUS_USAGE;
    } else if (options.use == FOR_HELP || options.use == FOR_VERSION) {
        status = describe_program(&options);
    } else if (options_ask_for_study(&options)) {
        status = run_study(&options, unicode);
    } else if (options.use == FOR_INDEX) {
        status = run_with_process_group(&single_process, options, unicode);
    } else {
        status = run_on_traces(&options, unicode);
    }
    array_free(&options.view_options);
    array_free(&options.traces);
    return (int)status;
}
