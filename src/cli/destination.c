#include "cli/destination.h"

#include "app/commands/arguments.h"
#include "app/seal.h"
#include "base/files/folders.h"
#include "base/files/output.h"
#include "convert/recording/recording.h"
#include "otf2/archive/trace_files.h"

#include <string.h>

static bool fail_ambiguous(const struct options *options, const char *option, const char *value,
                           struct error *error) {
    return fail(error, "%s %s does not write a %s file, which -o %s names; change one of the two",
                option, value, strrchr(options->output, '.'), options->output);
}

/* Any text may go to a .txt or .ansi file, and so may a picture for the terminal. */
static bool suits_export(enum export_format named, enum export_format format) {
    bool has_own_ending = format <= EXPORT_PERFETTO && !export_is_text(format);
    return named == EXPORT_FORMATS || named == format || (export_is_text(named) && !has_own_ending);
}

/* Pictures, documents and compressed files, which tview does not write. */
static bool names_foreign_format(const char *ending) {
    static const char *const endings[] = {"jpg", "jpeg", "gif", "webp", "bmp",  "tif", "tiff",
                                          "pdf", "ps",   "eps", "xls",  "xlsx", "gz",  "tgz",
                                          "bz2", "xz",   "zst", "zip",  "tar"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (is_word(ending, endings[i]))
            return true;
    return false;
}

enum table_format destination_table_format(const char *path) {
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t format = FORMAT_CSV; ending && format < TABLE_FORMATS; format++)
        if (is_word(ending + 1, table_format_names[format]))
            return (enum table_format)format;
    return FORMAT_TEXT;
}

bool destination_check_ending(const struct options *options, struct error *error) {
    const char *ending = options->output ? strrchr(options->output, '.') : NULL;
    if (!ending || options->use == FOR_CUT)
        return true;
    if (names_foreign_format(ending + 1))
        return fail(error, "tview does not write a %s file, which -o %s names; change the ending",
                    ending, options->output);
    enum export_format named = export_format_of_name(options->output);
    enum table_format table = destination_table_format(options->output);
    if (options->use & (FOR_PICTURE | FOR_PERFETTO))
        return (suits_export(named, options->export_format) &&
                (table == FORMAT_TEXT || named == EXPORT_PERFETTO)) ||
               fail_ambiguous(options, "--export", export_format_names[options->export_format],
                              error);
    if (named == EXPORT_PNG || named == EXPORT_SVG)
        return fail(error, "a report is no %s file, which -o %s names; --export draws pictures",
                    ending, options->output);
    return table == FORMAT_TEXT || table == options->table_format ||
           fail_ambiguous(options, "--format", table_format_names[options->table_format], error);
}

char *destination_path(const struct options *options, const char *name) {
    enum export_format format = options->export_format;
    if (options->output)
        return string_copy(options->output);
    if (format == EXPORT_PNG || format == EXPORT_SVG || format == EXPORT_PERFETTO)
        return string_format("%s.%s", name, export_endings[format]);
    return string_copy("-");
}

bool destination_check(const struct options *options, const char *path, struct error *error) {
    if (strcmp(path, "-") == 0)
        return true;
    return output_check_writable(path, error) &&
           (options->output || seal_allows_replacing(options->export_format, path) ||
            fail(error, "%s exists, and is not as tview wrote it; name the file to write with -o",
                 path));
}

static bool lies_in_logs(const char *path, const char *run) {
    char *name = recording_logs(run);
    char *logs = realpath(name, NULL);
    char *file = realpath(path, NULL);
    bool lies_there = logs && file && path_is_within(file, logs);
    free(name);
    free(logs);
    free(file);
    return lies_there;
}

bool destination_spares(const char *path, const struct archive *archive, const char *run,
                        struct error *error) {
    if (strcmp(path, "-") == 0)
        return true;
    if (lies_in_logs(path, run))
        return fail(error, "%s belongs to the recording %s; name another file", path, run);
    return trace_files_check_output(archive, path, error);
}
