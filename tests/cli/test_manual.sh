#!/usr/bin/env bash
# Runs the commands of the manual, and checks its links. CONTRIBUTING.md has the rules for a page.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh
# shellcheck source=tests/support/terminal.sh
source tests/support/terminal.sh
# shellcheck source=tests/support/manual/stage.sh
source tests/support/manual/stage.sh
# shellcheck source=tests/support/manual/pages.sh
source tests/support/manual/pages.sh
# shellcheck source=tests/support/manual/links.sh
source tests/support/manual/links.sh

markdown=(README.md CONTRIBUTING.md sample-traces/README.md docs/*.md)
pages=("${markdown[@]}" man/tview.1)
man_page=$repository/man/tview.1

the_commands_work_in() {
    enter_stage
    follow_page "$repository/$1"
}

# is_found MESSAGE LINE...: a page of these lines must fail so.
is_found() {
    printf '%s\n' '# Planted' '' "${@:2}" >planted.md
    if (follow_page planted.md) >verdict 2>&1; then
        die "this passed: ${*:2}"
    fi
    contains verdict "$1"
}

# shellcheck disable=SC2016 # These are Markdown's backticks.
planted_faults_are_found() {
    enter_stage
    is_found 'planted.md:4: tview report calls --tpo 3 run' '    tview flags' '    tview report calls --tpo 3 run'
    is_found 'unknown option --tpo' '```sh' "tview report calls \\" '    --tpo 3 run | cat' '```'
    is_found 'which trace?' '    tview report calls'
    is_found "unknown report 'call'" 'Try `tview report' 'call`.'
    is_found 'has no exception' '    no-such-tracer ./app'
    is_found 'prints something else' '    $ tview report info --format csv run2 | cut -d, -f1' '    ranks' '    3'
    is_found 'wrote no such file' '    tview --export svg run    # writes run.png'
    is_found 'no target bench-huge' 'Or `make bench-huge`.'
    is_found 'no such file' 'See `src/nowhere.c`.'
    printf '%s\n' '.EX' 'tview report calls \-\-tpo 3 run' '.EE' >planted.1
    if (follow_page planted.1) 2>verdict; then die 'the man page passed'; fi
    contains verdict 'unknown option --tpo'
}

every_exception_is_needed() {
    equal "$(unused_exceptions "${pages[@]/#/$repository/}")" ''
    unused_exceptions "$repository/README.md" >unused
    contains unused 'lo2s *'
}

every_link_leads_somewhere() {
    equal "$(broken_links "${markdown[@]/#/$repository/}")" ''
    printf '%s\n' '# A title, too' '[a](#a-title-too) [b](#title) [c](gone.md) [d](page.md#gone)' >page.md
    equal "$(broken_links ./page.md | xargs)" 'page.md: #title page.md: gone.md page.md: page.md#gone'
}

every_page_is_linked_to() {
    local page
    for page in "${markdown[@]}"; do relative_links "$repository/$page"; done >links
    for page in "${markdown[@]:1}"; do
        grep -qE "(^|/)${page##*/}(#|$)" links || die "nothing links to $page"
    done
}

# known SORT: its names in the table that the completions are made from.
known() {
    awk -F '\t' -v sort="$1" '$1 ~ sort { print $2 }' "$(dirname "$TVIEW")/completions/table" | sort -u
}

the_man_page_has_all_options_and_reports() {
    sed 's/\\-/-/g' "$man_page" >page
    diff <(known '' | grep '^--') <(grep -oE -- '--[a-z][a-z-]*' page | sort -u)
    diff <(known '^reports$') <(sed -n '/^\.SH REPORTS/,/^\.SH /s/^\.B //p' page | sort)
}

# These two change a name, so that the example applies to a sample.
the_example_config_is_read() {
    XDG_CONFIG_HOME=$PWD/config
    mkdir -p config/tview
    sed -n '/^\.SH FILES/,/^\.fi/p' "$man_page" | sed -e '1,/^\.nf/d' -e '$d' -e 's/\\-/-/g' \
        -e 's/solve_/jacobi_/' >config/tview/config
    exits 0 --export txt "$samples/gpu-jacobi"
    equal "$(<err)" ''
    contains out solver
}

the_example_filter_file_is_read() {
    sed -n '/^SCOREP_FILE_NAMES_BEGIN/,/^SCOREP_REGION_NAMES_END/p' "$repository/docs/filters.md" |
        sed 's/get_//' >example.filt
    exits 0 report profile --format csv --filter-file example.filt "$samples/gpu-jacobi"
    equal "$(<err)" ''
    contains out residual,
    lacks out iteration,
}

# example N: the Nth block of C in CONTRIBUTING.md, counted from "Add a report".
example() {
    awk -v wanted="$1" '/^## Add a report/ { begun = 1 } /^\140\140\140$/ { inside = 0 }
        inside && count == wanted { print; found = 1 } begun && /^\140\140\140c$/ { inside = 1; count++ }
        END { exit !found }' "$repository/CONTRIBUTING.md"
}

# with_row N TABLE: the standard input, with that example as the table's first row.
with_row() {
    example "$1" >"row-$1"
    awk -v table="$2[] = {" -v row="row-$1" '{ print }
        index($0, table) { while ((getline line <row) > 0) print line; found = 1 } END { exit !found }'
}

the_examples_of_a_report_and_a_command_compile() {
    local flags
    read -ra flags < <("$repository/src/build/dependencies" cflags | xargs)
    example 1 >report.c
    with_row 2 chart_types <"$repository/render/charts/chart_types.c" >>report.c
    with_row 3 all_words <"$repository/src/cli/report_words.c" | with_row 4 meanings >words.c
    example 5 | cat "$repository/src/app/commands/window.c" - >command.c
    with_row 6 commands <"$repository/src/app/commands/commands.c" >>command.c
    example 7 | cat "$repository/tests/screen/test_screen_moving.c" - >test.c
    cc -std=c11 -D_GNU_SOURCE -iquote "$repository/src" -iquote "$repository" "${flags[@]}" \
        -Wall -Wextra -Wno-unused-function -Werror -fsyntax-only report.c words.c command.c test.c
}

for page in "${pages[@]}"; do
    run_test the_commands_work_in "$page"
done
run_test planted_faults_are_found
run_test every_exception_is_needed
run_test every_link_leads_somewhere
run_test every_page_is_linked_to
run_test the_man_page_has_all_options_and_reports
run_test the_example_config_is_read
run_test the_example_filter_file_is_read
run_test the_examples_of_a_report_and_a_command_compile
