#include "cli/record_functions.h"

#include "base/files/output.h"
#include "cli/job.h"
#include "convert/symbols/function_names.h"
#include "record/function_records.h"

bool copy_filter_file(const struct record_options *options, const char *logs, buffer *notes,
                      struct error *error) {
    if (!options->filter_file)
        return true;
    struct filter_file *filter = filter_file_read(options->filter_file, error);
    char *path = string_format("%s/" FILTER_COPY, logs);
    struct output output;
    bool success = filter && output_open(&output, path, error);
    if (success) {
        buffer_add(notes, buffer_text(&filter->warnings));
        fputs(filter->text, output.stream);
        success = output_finish(&output, error);
    }
    free(path);
    filter_file_free(filter);
    return success;
}

int run_exclusions(char **words) {
    if (!words[0] || !words[1] || !words[2] || words[3]) {
        complain("usage: tview " EXCLUSIONS_COMMAND " FILTER MODULE TABLE");
        return STATUS_USAGE;
    }
    struct error error;
    if (write_exclusions(words[0], words[1], words[2], &error))
        return STATUS_DONE;
    complain(error.message);
    return STATUS_FAILED;
}
