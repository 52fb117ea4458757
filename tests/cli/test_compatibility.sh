#!/usr/bin/env bash
# Replays what each release has stored in tests/releases. docs/compatibility.md has the rules.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh
releases=$PWD/tests/releases

# agrees STORED TODAYS: a line of output may have grown by columns at its end.
agrees() {
    awk 'NR == FNR { stored[NR] = $0; next }
         { print /^  / && index($0, stored[FNR] ",") == 1 ? stored[FNR] : $0 }' "$1" "$2" |
        diff -U2 "$1" - >differences
}

# still_holds VERSION/TRANSCRIPT
still_holds() {
    local stored=$releases/$1 status=0
    [[ ! -e $releases/corrections/$1 ]] || stored=$releases/corrections/$1
    "$releases/replay" "$stored" "$releases/${1%/*}" >todays 2>err || status=$?
    ((status != SKIPPED)) || skip "it needs: $(tail -n 1 todays)"
    ((status == 0)) || die "$(<err)"
    # A sanitizer's status may be the very one that is expected.
    lacks err 'Sanitizer|runtime error'
    agrees "$stored" todays || die "$(head -n 60 differences; tail -n 20 err)"
}

only_new_columns_at_the_end_are_no_break() {
    local output
    printf '%s\n' '$ figures' '  a,b' >stored
    printf '%s\n' '$ figures' '  a,b,c' >todays
    agrees stored todays
    for output in '  a,bc' '  a,c,b' '  a' '' $'  a,b\n  [1]'; do
        printf '%s\n' '$ figures' "$output" >todays
        if agrees stored todays; then
            die "'$output' passes for '  a,b'"
        fi
    done
}

run_test only_new_columns_at_the_end_are_no_break
for transcript in "$releases"/[0-9]*/*.txt; do
    run_test still_holds "${transcript#"$releases"/}"
done
echo "1..$test_number"
