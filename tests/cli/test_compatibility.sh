#!/usr/bin/env bash
# Replays what each release has stored in tests/releases. docs/compatibility.md has the rules.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh
releases=$PWD/tests/releases

# agrees STORED TODAYS: columns are compared by name, so they may have moved, and new ones are left out.
# The names are in a command's first line of output, and in both lines of `columns`.
agrees() {
    awk "$(<"$releases/csv.awk")"'
        NR == FNR { stored[NR] = $0; next }
        /^\$ / { is_first = 1; lists_columns = $2 == "columns" }
        !/^  / || /^  \[[0-9]+\]$/ { print; next }
        is_first || lists_columns {
            has_moved = $0 != stored[FNR] && pick_columns(substr(stored[FNR], 3), substr($0, 3))
            is_first = 0
        }
        { print has_moved ? "  " picked(substr($0, 3)) : $0 }' "$1" "$2" |
        diff -U2 "$1" - >differences
}

# still_holds VERSION/TRANSCRIPT
still_holds() {
    local stored=$releases/$1 status=0
    "$releases/replay" "$stored" "$releases/${1%/*}" >todays 2>err || status=$?
    ((status != SKIPPED)) || skip "it needs: $(tail -n 1 todays)"
    ((status == 0)) || die "$(<err)"
    # A sanitizer's status may be the very one that is expected.
    lacks err 'Sanitizer|runtime error'
    agrees "$stored" todays || die "$(head -n 60 differences; tail -n 20 err)"
}

# transcript ROWS: of one command. Semicolons part the rows.
transcript() {
    echo '$ figures'
    tr ';' '\n' <<<"$1" | sed 's/^/  /'
}

columns_are_compared_by_name() {
    local rows
    transcript 'a,b;1,"2,3"' >stored
    for rows in 'a,b,c;1,"2,3",4' 'b,c,a;"2,3","4,""5",1'; do
        transcript "$rows" >todays
        agrees stored todays || die "$(<differences)"
    done
    for rows in 'a,bc;1,"2,3"' 'b,a;1,"2,3"' 'a,b,c;1,2,3' 'a;1' 'a,b' '' 'a,b;1,"2,3";[1]'; do
        transcript "$rows" >todays
        if agrees stored todays; then
            die "'$rows' passes"
        fi
    done
}

run_test columns_are_compared_by_name
for transcript in "$releases"/[0-9]*/*.txt; do
    run_test still_holds "${transcript#"$releases"/}"
done
echo "1..$test_number"
