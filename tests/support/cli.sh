#!/usr/bin/env bash
# Sourced by the tests of the command line: runs tview, and checks what it leaves.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

# exits STATUS ARGUMENT...: leaves the output in the files out and err.
exits() {
    local wanted=$1 status=0
    shift
    "$TVIEW" "$@" >out 2>err || status=$?
    ((status == wanted)) || die "tview $* gave $status, not $wanted: $(<err)"
    lacks err '\[OTF2\]'
}

# refuses STATUS MESSAGE ARGUMENT...
refuses() {
    exits "$1" "${@:3}"
    contains err "$2"
    [[ ! -s out ]] || die "tview ${*:3} failed, but printed a result"
}

# hex FILE OFFSET COUNT
hex() {
    od -An -v -tx1 -j "$2" -N "$3" "$1" | tr -d ' \n'
}

# is_png FILE WIDTH HEIGHT
is_png() {
    equal "$(hex "$1" 0 8)" 89504e470d0a1a0a
    equal "$(hex "$1" 16 8)" "$(printf '%08x%08x' "$2" "$3")"
    equal "$(tail -c 8 "$1" | head -c 4)" IEND
}

# is_healthy RECORDING: on a busy machine, extending a log may take long enough to count as a
# buffer flush. Nothing else may be odd.
is_healthy() {
    "$TVIEW" report health --strict --format csv "$1" >anomalies
    equal "$(head -n 1 anomalies | cut -d, -f1)" kind
    equal "$(sed -e 1d -e '/^buffer_flush,/d' anomalies)" ''
}

# holds_only_the_archive RECORDING
holds_only_the_archive() {
    equal "$(ls -A "$1")" $'traces\ntraces.def\ntraces.otf2'
}
