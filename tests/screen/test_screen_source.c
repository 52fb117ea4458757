/* Source lines in the inspector, and the map from a trace's paths to local ones. */
#include "app/state.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The cursor is in `compute`, which begins at pingpong.c:12. */
static struct screen *inspect_with_sources_in(const char *folder) {
    struct screen *screen = screen_open("tests/traces/late-sender", 80, 24);
    screen_type(screen, "<Enter>");
    screen_command(screen, "source-map .=%s", folder);
    return screen;
}

/* The lines from the eleventh on. Returns the folder. */
static const char *write_source(const char *lines) {
    const char *folder = scratch_folder();
    char *text = string_format("\n\n\n\n\n\n\n\n\n\n%s", lines);
    file_write(path_in(folder, "pingpong.c"), text, strlen(text));
    free(text);
    return folder;
}

static void check_mapped(struct screen *screen, const char *file, const char *wanted) {
    char *path = source_local_path(&screen->app->source_map, file);
    assert_string_equal(path, wanted);
    free(path);
}

TEST(the_longest_prefix_of_whole_parts_wins_and_then_the_latest) {
    struct screen *screen = screen_open("tests/traces/late-sender", 80, 24);
    setenv("HOME", "/home/me", true);
    screen_command(screen, "source-map /build/app/lib/ = ~/lib/");
    screen_command(screen, "source-map /build/app=/old");
    screen_command(screen, "source-map /build//app=~");
    screen_command(screen, "source-map ../src=-here");
    check_mapped(screen, "/build/app/a.c", "/home/me/a.c");
    check_mapped(screen, "/build/./app//lib/a.c", "/home/me/lib/a.c");
    check_mapped(screen, "/build/apple/a.c", "/build/apple/a.c");
    check_mapped(screen, "../src/a.c", "./-here/a.c");
    check_mapped(screen, "+a.c", "./+a.c");
    screen_command(screen, "source-map /=/mnt");
    check_mapped(screen, "/usr/a.c", "/mnt/usr/a.c");
    check_mapped(screen, "a.c", "./a.c");
    screen_command(screen, "source-map off");
    check_mapped(screen, "/build/app/a.c", "/build/app/a.c");
    screen_command(screen, "source-map /build=");
    check_bottom(screen, "/build/app=~/app");
    screen_close(screen);
}

TEST(a_function_shows_its_line_among_its_neighbours) {
    const char *folder =
        write_source("\t// above\r\n\tvoid\tcompute() {\r\n\t\tbelow(\"\033[2J\");");
    struct screen *screen = inspect_with_sources_in(folder);
    int row = screen_row_of(screen, "pingpong.c:12");
    check_row(screen, row + 1, "11  // above");
    check_row(screen, row + 2, "› 12  void    compute() {");
    check_row_lacks(screen, row + 2, "�");
    check_row(screen, row + 3, "13          below(\"�[2J\");");
    screen_type(screen, "o");
    assert_string_equal(screen->request.text, path_in(folder, "pingpong.c"));
    screen_close(screen);
}

TEST(a_file_is_read_again_only_after_the_editor) {
    const char *folder = write_source("\nfirst");
    struct screen *screen = inspect_with_sources_in(folder);
    check_equal(
        rename(path_in(write_source("\nsecond"), "pingpong.c"), path_in(folder, "pingpong.c")), 0);
    screen_draw(screen);
    check_shows(screen, "12  first");
    /* The viewer draws a frame before the editor has run, and another after it. */
    screen_type(screen, "o");
    check_equal(
        rename(path_in(write_source("\nthird"), "pingpong.c"), path_in(folder, "pingpong.c")), 0);
    screen_draw(screen);
    check_shows(screen, "12  third");
    screen_close(screen);
}

TEST(a_library_call_shows_its_call_site) {
    struct screen *screen = screen_open("sample-traces/deadlock", 80, 24);
    screen_type(screen, ":rank 1<Enter>:goto 99%<Enter><Enter>");
    check_row(screen, screen_row_of(screen, "called at"), "deadlock.c:14");
    check_shows(screen, "14  MPI_Recv(load, CELLS,");
    screen_close(screen);
}

TEST(a_full_inspector_has_the_place_and_the_code_on_one_line) {
    struct screen *screen = screen_open("sample-traces/deadlock", 100, 24);
    screen_type(screen, "/MPI_Allreduce<Enter><Enter>");
    int row = screen_row_of(screen, "called at  deadlock.c:");
    check_row(screen, row, "  MPI_Allreduce(");
    check_row(screen, row - 1, "members");
    screen_close(screen);
}

TEST(a_missing_file_names_the_setting) {
    struct screen *screen = inspect_with_sources_in(
        path_in(scratch_folder(), "a/folder/whose/name/is/wider/than/the/line"));
    check_shows(screen, "/pingpong.c:12  not here: see :source-map");
    screen_type(screen, "o");
    check_shows(screen, "pingpong.c:12 is not here; set :source-map THERE=HERE");
    screen_close(screen);
}

static void check_refused(const char *folder, const char *why) {
    struct screen *screen = inspect_with_sources_in(folder);
    check_shows(screen, why);
    screen_close(screen);
}

TEST(only_regular_text_files_of_a_sane_size_are_shown) {
    const char *folder = scratch_folder();
    const char *path = path_in(folder, "pingpong.c");
    check_equal(mkfifo(path, 0600), 0);
    struct screen *screen = inspect_with_sources_in(folder);
    check_shows(screen, "pingpong.c:12  is not a regular file");
    screen_type(screen, "o");
    check_equal(screen->request.kind, REQUEST_NONE);
    screen_close(screen);
    check_equal(unlink(path), 0);
    file_write(path, "a\0b", 3);
    check_refused(folder, "is not text");
    check_equal(truncate(path, 1 << 30), 0);
    check_refused(folder, "is too large");
    check_refused(write_source("the last line\n"), "is past the file's end");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_prefix_of_whole_parts_wins_and_then_the_latest),
        cmocka_unit_test(a_function_shows_its_line_among_its_neighbours),
        cmocka_unit_test(a_file_is_read_again_only_after_the_editor),
        cmocka_unit_test(a_library_call_shows_its_call_site),
        cmocka_unit_test(a_full_inspector_has_the_place_and_the_code_on_one_line),
        cmocka_unit_test(a_missing_file_names_the_setting),
        cmocka_unit_test(only_regular_text_files_of_a_sane_size_are_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
