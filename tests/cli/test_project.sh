#!/usr/bin/env bash
# Checks the project's own rules: the layering of folders, and a man page that matches the commands.
set -u

# A folder includes only itself and those before it.
rooms=(base model otf2 index load filters report analysis export record convert render app tui cli mpi)
# Each library is known to few folders.
declare -A users_of=([otf2/]='otf2 record convert cli' [png.h]='render cli' [curses.h]='tui' [ncurses.h]='cli'
    [mpi.h]='record mpi' [elfutils/]='convert cli')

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
    # A header of src/otf2 may say that it is private.
    grep -rlzE 'Private[ *[:space:]]+to[ *[:space:]]+(this|src/otf2)' "$root/src/otf2" --include='*.h' |
        sed "s|^$root/src/\(.*\)|#include \"\1\"|" |
        grep -rnFf - "$root/src" "$root/render" "$root/filters" --exclude-dir=otf2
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
echo '#include "otf2/archive/foreign.h"' >"$scratch/src/load/planted.c"
expect_equal "the layering check finds planted faults" "$(layering_faults "$scratch" | grep -c planted)" 3

index_version() {
    make -C "$scratch" -n V=1 BUILD=build build/src/load/cache/index_format.o | grep -o 'INDEX_SOURCES=[0-9]*'
}
cp -r Makefile "$scratch"
ln -s "$PWD/.ci" "$PWD/tests" "$PWD/sample-traces" "$scratch"
before=$(index_version)
mkdir -p "$scratch/src/index/new/deeper"
echo 'int planted;' >"$scratch/src/index/new/deeper/file.c"
expect_equal "a file at any depth changes the index file's version" \
    "$(printf '%s\n' "$before" "$(index_version)" | grep . | sort -u | wc -l)" 2

expect_equal "no folder holds more than 36 files" \
    "$(find src render filters tests -name '*.[ch]' -printf '%h\n' | sort | uniq -c | awk '$1 > 36')" ""

expect_equal "the man page lists today's commands and views (make man)" \
    "$("$(dirname "$TVIEW")/manual-commands" <man/tview.1)" "$(cat man/tview.1)"
