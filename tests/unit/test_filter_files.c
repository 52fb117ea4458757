/* Score-P filter files, on the definitions of tests/support/reference/model.h. */
#include "base/text/text.h"
#include "filters/filter_file.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/model.h"

#include <string.h>
#include <unistd.h>

#define REGIONS(rules) "SCOREP_REGION_NAMES_BEGIN\n" rules "\nSCOREP_REGION_NAMES_END\n"
#define FILES(rules) "SCOREP_FILE_NAMES_BEGIN\n" rules "\nSCOREP_FILE_NAMES_END\n"

static const char *written(const char *bytes, size_t size) {
    const char *path = path_in(scratch_folder(), "my.filt");
    file_write(path, bytes, size);
    return path;
}

/* `warning` is NULL if there must be none. */
static void check_file(const char *path, const char *kept, const char *warning) {
    struct error error;
    struct filter_file *file = filter_file_read(path, &error);
    if (!file)
        check_failed(__FILE__, __LINE__, "%s", error.message);
    buffer warnings = {0};
    assert_string_equal(model_kept_regions(&(struct filter_text){0}, file, &warnings), kept);
    if (warning)
        check_contains(buffer_text(&warnings), warning);
    else
        assert_string_equal(buffer_text(&warnings), "");
    array_free(&warnings);
    filter_file_free(file);
}

static void check_warned(const char *text, const char *kept, const char *warning) {
    check_context("%s", text);
    check_file(written(text, strlen(text)), kept, warning);
}

static void check_kept(const char *text, const char *kept) {
    check_warned(text, kept, NULL);
}

static void check_unreadable(const char *path, const char *wanted) {
    struct error error;
    check(!filter_file_read(path, &error));
    check_contains(error.message, wanted);
}

static void check_refused(const char *text, const char *wanted) {
    check_context("%s", text);
    check_unreadable(written(text, strlen(text)), wanted);
}

TEST(the_last_matching_rule_wins) {
    check_kept(REGIONS("EXCLUDE * INCLUDE main\n axpy"), "mM!wa");
    check_kept(REGIONS("INCLUDE main EXCLUDE *"), "M!w");
    check_kept(REGIONS("EXCLUDE *") REGIONS("INCLUDE op*"), "oM!w");
}

TEST(a_region_is_hidden_by_its_file_or_by_its_name) {
    check_kept(FILES("EXCLUDE /src/*"), "oM!wa");
    check_kept(FILES("EXCLUDE * INCLUDE */lib/*") REGIONS("INCLUDE main"), "nM!wa");
    check_kept(REGIONS("EXCLUDE main") FILES("INCLUDE * EXCLUDE /usr/*"), "nM!wa");
    check_warned(FILES("EXCLUDE main.c"), "mnoM!wa", "hides no region");
}

TEST(mangled_lasts_until_the_next_rule) {
    check_kept(REGIONS("EXCLUDE MANGLED main _ZN2ns*"), "oM!wa");
    check_kept(REGIONS("EXCLUDE main _ZN2ns* MANGLED ns::*"), "noM!wa");
    check_kept(REGIONS("EXCLUDE MANGLED main EXCLUDE ns::*"), "oM!wa");
    check_kept(REGIONS("EXCLUDE MANGLED main DEMANGLED ns::*"), "oM!wa");
}

static void check_kernel(const char *text, bool is_hidden, const char *warning) {
    check_context("%s", text);
    struct definitions definitions = model_definitions();
    struct region *kernel = array_last(&definitions.regions);
    free(kernel->mangled_name);
    kernel->mangled_name = string_copy("_Z4axpyPf");
    struct filter_file *file = filter_file_read(written(text, strlen(text)), &(struct error){0});
    bool hidden[MODEL_REGIONS] = {0};
    buffer warnings = {0};
    filter_file_apply(file, &definitions, hidden, &warnings);
    check_equal(hidden[MODEL_REGIONS - 1], is_hidden);
    check_equal(warnings.count > 0, *warning != '\0');
    check_contains(buffer_text(&warnings), warning);
    array_free(&warnings);
    filter_file_free(file);
    definitions_free(&definitions);
}

TEST(a_kernel_is_matched_by_its_mangled_name) {
    check_kernel(REGIONS("EXCLUDE _Z4axpy*"), true, "is hidden, since Score-P");
    check_kernel(REGIONS("EXCLUDE MANGLED _Z4axpy*"), true, "");
    check_kernel(REGIONS("EXCLUDE *axpy*"), true, "");
    check_kernel(REGIONS("EXCLUDE axpy*"), false, "mangled name, _Z4axpyPf");
    check_kernel(REGIONS("EXCLUDE * INCLUDE axpy*"), true, "mangled name, _Z4axpyPf");
}

TEST(escapes_and_comments) {
    check_kept(REGIONS("EXCLUDE ns::solve(int,\\ double) operator\\[]"), "mM!wa");
    check_kept("# a\n" REGIONS("EXCLUDE main#axpy \\\n x\\# op* # ns*"), "nM!wa");
}

TEST(any_editor_gives_the_same_result) {
    check_kept("\xef\xbb\xbfSCOREP_REGION_NAMES_BEGIN\r\n\tEXCLUDE\xc2\xa0main\r\n", "noM!wa");
    check_kept("SCOREP_REGION_NAMES_BEGIN # a\rEXCLUDE ns::solve(int,\\\xc2\xa0*", "moM!wa");
    check_kept("scorep_region_names_begin exclude * Include mangled _Z*", "nM!w");
}

TEST(a_lower_case_keyword_among_patterns_is_a_name) {
    check_warned(REGIONS("EXCLUDE main\ninclude axpy"), "noM!w",
                 "my.filt:3: 'include' is read as a name; the keyword is INCLUDE\n");
}

TEST(a_file_that_hides_nothing_warns) {
    check_warned("", "mnoM!wa", "my.filt hides no region of this trace\n");
    check_warned(REGIONS("EXCLUDE MPI_*"), "mnoM!wa", "Score-P does not filter MPI regions");
}

TEST(mistakes_give_the_line) {
    check_refused("\r\n\r\nSCOREP_FILE_NAME_BEGIN",
                  "my.filt:3: 'SCOREP_FILE_NAME_BEGIN' is outside any block; did you mean "
                  "SCOREP_FILE_NAMES_BEGIN?");
    check_refused(REGIONS("") "EXCLUDE a", "my.filt:4: EXCLUDE is outside any block");
    check_refused(REGIONS("INCLDUE a"), "my.filt:2: 'INCLDUE' comes before any INCLUDE or EXCLUDE; "
                                        "did you mean INCLUDE?");
    check_refused(REGIONS("EXCLUDE a") REGIONS("b"), "my.filt:5: 'b' comes before");
    check_refused(REGIONS("MANGLED a"), "my.filt:2: 'MANGLED' comes before");
    check_refused(FILES("EXCLUDE MANGLED a"), "my.filt:2: MANGLED is for regions");
    check_refused(FILES(REGIONS("")), "my.filt:2: SCOREP_REGION_NAMES_BEGIN is inside a block; end "
                                      "that with SCOREP_FILE_NAMES_END");
    check_refused(REGIONS("EXCLUDE a \\\r\n b"), "my.filt:2: a line cannot end in a backslash");
}

TEST(what_is_no_text_file_is_refused) {
    check_unreadable(written("\xff\xfe#\0\n\0", 6), "UTF-16");
    check_unreadable(scratch_folder(), "a folder, not a file");
    check_unreadable(path_in(scratch_folder(), "none"), "none: No such file");
    check_unreadable("/dev/zero", "at most 16 MiB");
}

TEST(a_pipe_is_read) {
    static const char text[] = REGIONS("EXCLUDE main");
    int ends[2];
    check(pipe(ends) == 0);
    check_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    char *path = string_format("/dev/fd/%d", ends[0]);
    check_file(path, "noM!wa", NULL);
    free(path);
    close(ends[0]);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_matching_rule_wins),
        cmocka_unit_test(a_region_is_hidden_by_its_file_or_by_its_name),
        cmocka_unit_test(mangled_lasts_until_the_next_rule),
        cmocka_unit_test(a_kernel_is_matched_by_its_mangled_name),
        cmocka_unit_test(escapes_and_comments),
        cmocka_unit_test(any_editor_gives_the_same_result),
        cmocka_unit_test(a_lower_case_keyword_among_patterns_is_a_name),
        cmocka_unit_test(a_file_that_hides_nothing_warns),
        cmocka_unit_test(mistakes_give_the_line),
        cmocka_unit_test(what_is_no_text_file_is_refused),
        cmocka_unit_test(a_pipe_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
