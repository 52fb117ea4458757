/* A signal that arrives while tview is writing a file. */
#include "base/files/unfinished.h"
#include "cli/work.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/writers/trace_writer.h"

#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLS = 1000000, POLL_MICROSECONDS = 200 };

static const char *write_long_trace(void) {
    struct trace_writer *writer = trace_writer_new(1);
    for (ticks call = 0; call < CALLS; call++)
        trace_writer_call(writer, 0, 2 * call, 2 * call + 1, "step");
    return trace_writer_finish(writer);
}

static size_t count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    check(listing);
    size_t entries = 0;
    while (readdir(listing))
        entries++;
    closedir(listing);
    return entries - 2; /* . and .. */
}

static pid_t start(struct options options, const char *trace, int signal_number) {
    pid_t child = fork();
    check(child >= 0);
    if (child > 0)
        return child;
    signal(signal_number, SIG_DFL); /* A test that runs in the background may ignore it. */
    unfinished_catch_signals();
    options.loading.threads = 1;
    array_push(&options.traces, trace);
    _exit((int)(options.use == FOR_INDEX ? run_with_process_group(&single_process, options, true)
                                         : run_on_traces(&options, true)));
}

/* Returns false if the job was done before the signal reached it. */
static bool interrupt(struct options options, const char *trace, const char *folder, int number) {
    size_t before = count_entries(folder);
    pid_t child = start(options, trace, number);
    int status = 0;
    while (count_entries(folder) == before) {
        if (waitpid(child, &status, WNOHANG) != 0)
            return false;
        usleep(POLL_MICROSECONDS);
    }
    check_equal(kill(child, number), 0);
    check_equal(waitpid(child, &status, 0), child);
    check(!WIFSIGNALED(status) || WTERMSIG(status) == number);
    return WIFSIGNALED(status);
}

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

TEST(an_interrupted_cut_or_export_leaves_nothing_and_dies_of_the_signal) {
    const char *trace = write_long_trace();
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        check_context("signal %d", signals[i]);
        const char *folder = scratch_folder();
        check(interrupt((struct options){.use = FOR_CUT, .output = path_in(folder, "part")}, trace,
                        folder, signals[i]));
        check_equal(count_entries(folder), 0);

        file_write(path_in(folder, "earlier"), "kept", 4);
        check_equal(symlink("earlier", path_in(folder, "link")), 0);
        struct options options = {.use = FOR_PERFETTO,
                                  .export_format = EXPORT_PERFETTO,
                                  .output = path_in(folder, i == 0 ? "link" : "earlier")};
        check(interrupt(options, trace, folder, signals[i]));
        check_equal(count_entries(folder), 2);
        byte_array content = file_read(path_in(folder, "earlier"));
        check_equal(content.count, 4);
        array_free(&content);
    }
}

/* An index is written so fast that the signal may come too late. Then the whole file is there. */
TEST(an_interrupted_index_is_whole_or_gone) {
    const char *trace = write_long_trace();
    size_t before = count_entries(trace);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        interrupt((struct options){.use = FOR_INDEX, .beside = true}, trace, trace, signals[i]);
        unlink(path_in(trace, "run.tview-index"));
        check_equal(count_entries(trace), before);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_cut_or_export_leaves_nothing_and_dies_of_the_signal),
        cmocka_unit_test(an_interrupted_index_is_whole_or_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
