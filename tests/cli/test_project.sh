#!/usr/bin/env bash
# Checks the project's own rules: the layering of folders, and a man page that matches the commands.
set -u

# A folder includes only itself and those before it.
rooms=(base model otf2 index load filters report analysis export record convert render app tui cli mpi)
# Each library is known to few folders.
declare -A users_of=([otf2/]='otf2 record convert cli' [png.h]='render cli' [curses.h]='tui' [ncurses.h]='cli'
    [mpi.h]='record mpi')

folder_of() {
    if [[ -d $1/src/$2 ]]; then echo "$1/src/$2"; else echo "$1/$2"; fi
}

# Prints each include under a source tree that breaks the rules.
layering_faults() {
    local root=$1 allowed='' room library
    for room in "${rooms[@]}"; do
        allowed+="${allowed:+|}$room"
        grep -rn '^#include "' "$(folder_of "$root" "$room")" | grep -vE "#include \"($allowed)/"
        for library in "${!users_of[@]}"; do
            if [[ " ${users_of[$library]} " != *" $room "* ]]; then
                grep -rnF "#include <$library" "$(folder_of "$root" "$room")"
            fi
        done
    done
    for room in "$root"/src/*/; do
        room=$(basename "$room")
        [[ " ${rooms[*]} build " == *" $room "* ]] || echo "src/$room has no place in the order"
    done
}

count=0
expect_equal() {
    if [[ $2 == "$3" ]]; then
        echo "ok $((++count)) - $1"
    else
        echo "not ok $((++count)) - $1"
        diff <(echo "$2") <(echo "$3")
    fi
}

expect_equal "folders include only those before them" "$(layering_faults .)" ""

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r src render filters "$scratch"
echo '#include "render/view.h"' >"$scratch/src/index/planted.c"
echo '#include <curses.h>' >"$scratch/render/planted.c"
expect_equal "the layering check finds planted faults" "$(layering_faults "$scratch" | grep -c planted)" 2

expect_equal "the man page lists today's commands (make man)" \
    "$("$(dirname "$TVIEW")/manual-commands" <man/tview.1)" "$(cat man/tview.1)"
