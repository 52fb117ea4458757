#!/usr/bin/env bash
# --help, --version, and the completions, each in its own shell.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh
# shellcheck source=tests/support/terminal.sh
source tests/support/terminal.sh
completions=$(dirname "$TVIEW")/completions
repository=$PWD
late=$repository/tests/traces/late-sender

help_fits_a_screen() {
    exits 0 "$@"
    (($(wc -l <out) < 24 && $(wc -L <out) <= 80))
    [[ $(head -n 1 out) == 'tview '* ]]
}

# known PLACE: its words in the table that the completions are made from.
known() {
    awk -F '\t' -v place="$1" '$1 == place && $2 != "" { print $2 }' "$completions/table" | sort
}

help_lists_each_report_and_chart_under_one_question() {
    exits 0 --help
    sed -n 's/^  [A-Z].*? *//p' out | tr ' ' '\n' >listed
    diff <(grep -vF '*' listed | sort) <(known reports)
    diff <(tr -d '*' <listed | sort) <(known --view | grep -vx timeline)
    grep -qE '^  Where does the time go\? +profile .*flame\*' out
}

# A place of the completions offers an option if, and only if, its subcommand takes it.
each_subcommand_is_offered_what_it_takes() {
    local job option
    for job in report cut index; do
        for option in '--time 0:' '--top 3' '--size 80x24' '--format csv' --beside --no-cache --strict; do
            # shellcheck disable=SC2046,SC2086 # These are several words, or none.
            "$TVIEW" "$job" $([[ $job != report ]] || echo info) $option missing >out 2>err || true
            if known "$job" | grep -qx -- "${option% *}"; then lacks err ' is for '; else contains err ' is for '; fi
        done
    done
    exits 0 record --help
    for option in $(known record | grep -vxE -- '--(help|output)') $(known flags | grep -vx -- --help); do
        contains out "  $option "
    done
    refuses 2 'unknown option --sample' --sample 100 "$late"
    refuses 2 'unknown option --time' record --time 1s: true
    refuses 2 '--output needs a value' record -o -- true
    refuses 2 'did you mean --libs' flags --lib
    refuses 2 'takes only options' flags libs
}

a_report_describes_itself() {
    exits 0 report profile --help
    contains out 'Where does the time go? Calls and time per region.'
    grep -qE '^  exclusive_s +seconds +Time in the calls, without' out
    grep -qE '^  --by rank .*leaves out min_s' out
    lacks out '--threshold|--region|--bins|dot'
    exits 0 report dataflow -h
    contains out --threshold
    lacks out --time
    refuses 2 "did you mean 'profile'" report profil --help
}

# Its help has the columns that it prints, with each split, and only options that it takes.
each_report_has_true_help() {
    local report split column option runs
    for report in $(known reports); do
        exits 0 report "$report" --help
        mv out help
        (($(wc -L <help) <= 80))
        lacks help 'not described|null'
        [[ -e $repository/$(sed -n 's/^Manual: *//p' help) ]]
        [[ $report != scaling ]] || continue # It needs runs of several sizes.
        runs=("$late")
        [[ $report != compare ]] || runs+=("$late")
        for split in none $(sed -n 's/^  --by \([a-z]*\).*/\1/p' help | xargs); do
            exits 0 report "$report" --by "$split" --format csv "${runs[@]}"
            for column in $(head -n 1 out | tr , ' '); do
                grep -qE "^ {2,4}(\w+ )*$column( |$)" help || die "$report lacks $column"
            done
        done
        for option in '--region main' '--threshold 1%'; do
            # shellcheck disable=SC2086 # An option and its value.
            if "$TVIEW" report "$report" $option "${runs[@]}" >out 2>err; then
                contains help "${option% *}"
            else
                lacks help "^  ${option% *}"
            fi
        done
    done
}

version_names_the_libraries() {
    exits 0 --version
    grep -qE '^tview [0-9]+\.[0-9]' out
    grep -qE 'OTF2 [0-9].*libpng [0-9].*libdw [0-9].*ncurses [0-9]' out
    grep -q '^Recorder: .*functions' out
}

# completes TYPED ARGUMENTS: after a Tab, the shell runs tview with these.
completes() {
    rm -f arguments
    keys -l -- "tview $1"
    keys Tab Enter
    eventually test -s arguments
    equal "$(<arguments)" "$2"
    type_line "echo done-$((++lines))"
    eventually shows "^done-$lines"
}

start_with_completion() {
    case $1 in
    bash) type_line "exec bash --norc" && type_line "source '$completions/tview.bash'" ;;
    zsh)
        cp "$completions/tview.zsh" bin/_tview
        type_line 'exec zsh -f'
        type_line "fpath+=('$PWD/bin'); autoload compinit; compinit -u -D"
        ;;
    fish) type_line "exec fish --no-config --private -C 'source \"$completions/tview.fish\"'" ;;
    esac
}

completion_works_in() {
    type -P "$1" >/dev/null || skip "$1 is not installed"
    local lines=0
    export HOME=$PWD XDG_DATA_HOME=$PWD/data
    start_shell 120 40
    printf '#!/bin/sh\necho "$*" >arguments\n' >bin/tview
    touch trace.otf2 bin/solver-of-ours
    chmod +x bin/solver-of-ours
    start_with_completion "$1"
    type_line "printf 'is-%s\\n' ready"
    eventually shows '^is-ready'
    completes 'rep' 'report'
    completes 'trac' 'trace.otf2'
    completes 'report critic' 'report critical-path'
    completes '--top 3 report stand' '--top 3 report standstill'
    completes 'report calls --strict trac' 'report calls --strict trace.otf2'
    completes 'report calls --form' 'report calls --format'
    completes 'report calls --format js' 'report calls --format json'
    completes '--view fla' '--view flame'
    completes '--expand au' '--expand auto'
    completes '--color-by f' '--color-by function'
    completes '--title rep --source-m' '--title rep --source-map'
    completes '--export=perf' '--export=perfetto'
    completes '--time 1s:2s --theme colorb' '--time 1s:2s --theme colorblind'
    completes '--filter-file trac' '--filter-file trace.otf2'
    completes 'record --max' 'record --max-size'
    completes 'record -o run -- solver-of' 'record -o run -- solver-of-ours'
    completes 'flags --fun' 'flags --functions'
}

run_test help_fits_a_screen --help
run_test help_fits_a_screen record --help
run_test help_lists_each_report_and_chart_under_one_question
run_test each_subcommand_is_offered_what_it_takes
run_test a_report_describes_itself
run_test each_report_has_true_help
run_test version_names_the_libraries
run_test completion_works_in bash
run_test completion_works_in zsh
run_test completion_works_in fish
