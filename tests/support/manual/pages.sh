#!/usr/bin/env bash
# Sourced by test_manual.sh: takes the commands out of a page, and runs each or finds its exception.
: "${tmp:?}"
repository=$PWD
shopt -s extglob
mapfile -t exceptions < <(sed -nE 's/^([^#].*) # .+/\1/p' tests/support/manual/exceptions)
# Without one of these, the rest of its block is left out, and the page counts as skipped.
OPTIONAL_TOOLS='clang dot eztrace man'
# What tview says of a command that is right as far as it goes.
STOPS_SHORT='^tview: (which trace\?|which report\?|record what\?|--[a-z-]+ needs a value)'

# Line for line. Examples become blocks, and commands in bold become spans.
man_as_markdown() {
    sed -E -e 's/\\-/-/g' -e "s/\\\\\(aq/'/g" \
        -e '/^\.EX/,/^\.EE/ { s/^\.E[XE]//; s/^./    &/; b; }' \
        -e 's/^\.B (tview .*)/\\fB\1\\fR/' -e 's/^\..*//' \
        -e 's/`//g' -e 's/\\fB(tview [^\\]*)\\fR/\x60\1\x60/g' "$1"
}

items_of() {
    if [[ $1 == *.md ]]; then cat "$1"; else man_as_markdown "$1"; fi |
        awk -f "$repository/tests/support/manual/commands.awk"
}

# exception_for COMMAND: prints the glob, or fails.
exception_for() {
    local glob
    for glob in "${exceptions[@]}"; do
        # shellcheck disable=SC2053 # It is a glob.
        [[ $1 == $glob ]] && echo "$glob" && return
    done
    return 1
}

unused_exceptions() {
    local page kind text
    for page; do items_of "$page"; done | while IFS=$'\t' read -r _ kind text; do
        case $kind in command | shown | mention) exception_for "${text%%+( )#\ *}" || true ;; esac
    done | grep -vxFf - <(printf '%s\n' "${exceptions[@]}") || true
}

# Of the command at hand, which follow_page names in `place`.
fails() {
    die "$place: $1"
}

check_targets() {
    local word
    # With -q, make builds nothing, and fails since there is work to do.
    [[ -e $tmp/rules ]] || env -u MAKEFLAGS -u BUILD make -C "$repository" -pq >"$tmp/rules" || true
    for word in ${1#make}; do
        [[ $word == -* || $word == *=* ]] || grep -q "^$word:" "$tmp/rules" || fails "no target $word"
    done
}

opens_the_viewer() {
    [[ $1 =~ ^(build/)?tview\  && ! $1 =~ tview\ (report|cut|index|record|flags) ]] &&
        [[ ! $1 =~ \ (--export|--help|--version|\||\>\ [^0-9]) ]]
}

view_in_a_terminal() {
    [[ -d bin ]] || start_shell 120 40
    type_line "clear; $1; echo \"ended with \$?\""
    eventually shows ' events'
    keys q
    eventually shows '^ended with'
    shows '^ended with 0' || fails "the viewer: $(<screen)"
}

# In this shell, so that variables last. A recording needs its folder to be new.
execute() {
    if [[ $1 =~ tview\ record\ -o\ ([a-z0-9]+) ]]; then
        rm -rf "${BASH_REMATCH[1]}"
    fi
    eval "$1" </dev/null >printed 2>&1
}

# A comment "writes FILE" is held to its word.
check_written() {
    [[ $1 =~ \#\ writes\ ([^ ]+) ]] || return 0
    [[ -s ${BASH_REMATCH[1]} ]] || fails 'it wrote no such file'
    rm "${BASH_REMATCH[1]}"
}

# run_command KIND TEXT
run_command() {
    local command=${2%%+( )#\ *}
    if exception_for "$command" >/dev/null; then
        [[ $command != make* ]] || check_targets "$command"
        return
    fi
    [[ $command != "\$("* ]] || command=${command:2:-1}
    if ! execute "$command"; then
        [[ $1 == mention ]] && grep -qE "$STOPS_SHORT" printed && return
        fails "it failed, and has no exception: $(<printed)"
    fi
    [[ $1 != shown ]] || diff expected printed >&2 || fails 'it prints something else'
    check_written "$2"
    if opens_the_viewer "$command"; then
        view_in_a_terminal "$command"
    fi
}

lacking_tool() {
    local tool
    for tool in $OPTIONAL_TOOLS; do
        [[ " $1 " != *" $tool "* ]] || type -P "$tool" >/dev/null || echo "$tool"
    done
}

# follow_page FILE: in the current folder, from top to bottom.
follow_page() {
    local line kind text place lacking='' skipped=''
    set -o pipefail
    items_of "$1" >items
    : >expected
    while IFS=$'\t' read -ru 3 line kind text; do
        place="${1#"$repository/"}:$line: $text"
        case $kind in
        output) echo "$text" >>expected ;;
        file) [[ -e $repository/$text || -e $repository/$text.c ]] || fails 'no such file' ;;
        end) lacking='' ;;
        *)
            lacking=${lacking:-$(lacking_tool "$text")}
            [[ -n $lacking ]] || run_command "$kind" "$text"
            skipped=${lacking:-$skipped}
            [[ $kind != mention ]] || lacking=''
            : >expected
            ;;
        esac
    done 3<items
    [[ -z $skipped ]] || skip "$skipped is not installed; the other commands ran"
}
