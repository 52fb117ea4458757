/* windows TRACE: prints how long reports of new windows take once the trace is open, and how long
 * filters take to apply. A report is all the work up to its last byte of CSV. */
#include "analysis/report.h"
#include "base/text/text.h"
#include "filters/filter.h"
#include "tests/bench/stopwatch.h"

#include <stdlib.h>

/* Each is half as long as the one before, and lies elsewhere. */
enum { WINDOWS = 16 };

static struct range window_number(const struct trace *trace, unsigned number) {
    struct range whole = trace_range(trace);
    ticks length = LARGER(range_length(whole) / 10 * 9 >> number, 1);
    ticks begin = whole.begin + (range_length(whole) - length) / 17 * (number * 7 % 16 + 1);
    return (struct range){begin, begin + length};
}

static void time_report(const char *label, const struct report *report, const struct trace *trace,
                        size_t top, FILE *discard) {
    double slowest = 0;
    for (unsigned number = 0; number < WINDOWS; number++) {
        struct selection selection = {.window = window_number(trace, number)};
        double start = now();
        report_print(report,
                     &(struct report_request){.trace = trace, .selection = &selection, .top = top},
                     FORMAT_CSV, discard);
        double taken = now() - start;
        slowest = LARGER(slowest, taken);
    }
    printf("%s %.6f\n", label, slowest);
}

static struct trace *time_filter(const char *label, const struct trace *trace,
                                 const struct filter_text *text) {
    struct error error;
    buffer warnings = {0};
    double start = now();
    struct filter *filter = filter_new(trace->definitions, text, NULL, &warnings, &error);
    struct trace *filtered =
        filter ? trace_filter(trace, predicate_of_filters(filter), NULL, &error) : NULL;
    if (!filtered || warnings.count > 0) {
        fprintf(stderr, "%s\n", filtered ? buffer_text(&warnings) : error.message);
        exit(1);
    }
    printf("%s %.6f\n", label, now() - start);
    filter_free(filter);
    return filtered;
}

int main(int argc, char **argv) {
    text_start();
    struct error error = {"usage: windows TRACE"};
    FILE *discard = fopen("/dev/null", "we");
    struct trace *trace =
        argc == 2 && discard ? trace_open(argv[1], workers_default(), &error) : NULL;
    if (!trace) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    trace_wait(trace, -1);
    time_report("profile_s", &profile_report, trace, 0, discard);
    time_report("ranks_s", &ranks_report, trace, 0, discard);
    time_report("matrix_s", &matrix_report, trace, 0, discard);
    time_report("longest_calls_s", &calls_report, trace, 10, discard);

    struct trace *filtered =
        time_filter("region_filter_s", trace, &(struct filter_text){.hide = "kernel_*\n"});
    time_report("filtered_profile_s", &profile_report, filtered, 0, discard);
    trace_close(filtered);
    trace_close(
        time_filter("message_filter_s", trace, &(struct filter_text){.messages = "sender < 32"}));
    trace_close(
        time_filter("duration_filter_s", trace, &(struct filter_text){.where = "duration > 10us"}));
    trace_close(trace);
    return fclose(discard) != 0;
}
