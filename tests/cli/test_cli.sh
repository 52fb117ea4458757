#!/usr/bin/env bash
# The command line: exit statuses, options, and each export format.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh
late=$traces/late-sender
real_traces=$PWD/../shared/traces

help_and_version() {
    exits 0 --help
    contains out --export
    exits 0 --version
    contains out tview
}

wrong_usage_gives_2() {
    refuses 2 'which trace'
    refuses 2 'did you mean --export' --exprot png "$late"
    refuses 2 "did you mean 'png'" --export pgn "$late"
    refuses 2 "did you mean 'profile'" report profil "$late"
    refuses 2 'needs a value' "$late" --time
    refuses 2 'needs a value' --export png -o '' "$late"
    refuses 2 'not a time' --time soon: "$late"
    refuses 2 --ranks --ranks 3-x "$late"
    refuses 2 'not a size' --export png --size big "$late"
    refuses 2 'size must be' --export png --size 1x1 "$late"
    refuses 2 --threads --threads 0 "$late"
    refuses 2 'needs --export' -o x.png "$late"
}

what_cannot_be_done_gives_1() {
    refuses 1 nowhere nowhere
    echo 'not a trace' >text.otf2
    refuses 1 text.otf2 text.otf2
    refuses 1 "after the trace's end" --export png --time 5s: "$late"
    refuses 1 rank --export png --ranks 9 "$late"
    refuses 1 no/such.png --export png -o no/such.png "$late"
    [[ ! -e late-sender.png ]]
}

damage_warns_and_gives_3_under_strict() {
    cp -r "$late" damaged
    truncate -s 100 damaged/traces/1.evt
    exits 0 --export txt damaged
    contains err 1.evt
    contains out 'data missing'
    exits 3 --strict --export txt damaged
    exits 3 report profile damaged --strict
    exits 0 --strict --export txt "$late"
    rm damaged/traces.def
    exits 3 --strict damaged
    contains err traces.def
    rm damaged/traces/*.evt
    refuses 1 traces.def damaged
}

options_stand_before_or_after_the_trace() {
    exits 0 --export txt --time 30ms:60ms --ranks 1 --size 70x12 "$late"
    mv out before
    exits 0 "$late/traces.otf2" --size=70x12 --ranks=1 --time=30ms:60ms --export=txt -o -
    cmp before out
    contains out MPI_Recv
    lacks out 'rank 0|compute'
    equal "$(wc -l <out) $(wc -L <out)" '12 70'
}

# Only the viewer has an inspector, so there the two forms can only be accepted.
a_switch_takes_on_or_off_in_either_form() {
    local switch
    for switch in --inspect --critical-path; do
        exits 0 --export txt "$switch" "$late"
        mv out on
        exits 0 --export txt "$switch" on "$late"
        cmp on out
        exits 0 --export txt "$switch=off" "$late"
        mv out off
        exits 0 --export txt "$switch" off "$late"
        cmp off out
    done
    ! cmp -s on off || die '--critical-path does nothing'
}

a_mistyped_command_gets_a_suggestion() {
    refuses 2 'unknown option -strict; did you mean --strict' -strict "$late"
    refuses 2 'tview report' reprot info "$late"
    refuses 2 'tview report health' health "$late"
    refuses 1 'No such file' nowhere "$late"
}

pictures_are_named_after_the_trace() {
    exits 0 --export png "$late/"
    is_png late-sender.png 1600 900
    exits 0 --export png -o - "$late"
    cmp out late-sender.png
    exits 0 --export png --size 641x333 -o small.png "$late"
    is_png small.png 641 333
    exits 0 --export svg "$late"
    [[ -s late-sender.svg && ! -s out ]]
}

svg_is_one_whole_element_to_a_line() {
    exits 0 --export svg --size 800x400 -o - "$late"
    contains out 'width="800" height="400"'
    contains out '>MPI_Recv</text>'
    equal "$(tail -n 1 out)" '</svg>'
    local attributes='( [a-zA-Z0-9:-]+="[^"<&]*")*' text='([^<&]|&#[0-9]+;)*'
    sed '1,2d;$d' out | sed -E "s,<[a-z]+$attributes/>|<(text|style)$attributes>$text</(text|style)>,,g" >rest
    lacks rest .
}

ansi_is_the_text_in_colour() {
    exits 0 --export ansi "$late"
    contains out $'\e[48;5;'
    sed -E $'s/\e\\[[0-9;]*m//g' out >plain
    lacks plain $'\e'
    contains plain MPI_Recv
    NO_COLOR=1 exits 0 --export ansi "$late"
    lacks out '[34]8;[25];'
    LC_ALL=C exits 0 --export txt "$late"
    lacks out '[^ -~]'
    mv out in_c_locale
    exits 0 --export txt --ascii "$late"
    cmp out in_c_locale
}

sixel_has_a_band_for_every_six_rows() {
    exits 0 --export sixel --size 400x240 "$late"
    equal "$(hex out 0 2)" 1b50
    contains out 'q"1;1;400;240#'
    equal "$(tr -d '\n' <out | tail -c 2)" $'\e\x5c'
    local breaks
    breaks=$(tr -cd - <out | wc -c)
    ((breaks == 39 || breaks == 40))
}

kitty_carries_the_png_in_chunks() {
    exits 0 --export kitty --size 800x400 "$late"
    tr '\033' '\n' <out | grep '^_G' >chunks
    (($(wc -l <chunks) > 1 && $(cut -d';' -f2 chunks | wc -L) <= 4096))
    equal "$(grep -n 'm=0' chunks | cut -d: -f1)" "$(wc -l <chunks)"
    cut -d';' -f2 chunks | base64 -d >carried.png
    is_png carried.png 800 400
}

a_pipe_gets_the_picture_and_the_summary() {
    exits 0 "$late"
    contains out 'rank 1'
    contains out MPI_Finalize
    contains out inclusive
    lacks out $'\e'
    lacks err .
}

threads_do_not_change_the_result() {
    local sample format
    for sample in "$samples/gpu-jacobi" "$traces/hybrid-stencil"; do
        for format in png svg ansi; do
            exits 0 --export "$format" -o one --threads 1 "$sample"
            exits 0 --export "$format" -o three --threads 3 "$sample"
            cmp one three
        done
    done
}

# fails_on_full_disk ARGUMENT...
fails_on_full_disk() {
    local status=0
    "$TVIEW" "$@" >/dev/full 2>err || status=$?
    equal "$*: $status" "$*: 1"
    contains err 'No space left'
}

a_full_disk_gives_1() {
    [[ -c /dev/full ]] || skip 'there is no /dev/full'
    local format
    for format in png svg txt ansi sixel kitty; do
        fails_on_full_disk --export "$format" -o - "$late"
    done
    fails_on_full_disk report info "$late"
    fails_on_full_disk --help
    fails_on_full_disk --version
}

a_mistake_in_the_config_only_warns() {
    mkdir tview
    printf 'theem dark\nranks 1\n' >tview/config
    XDG_CONFIG_HOME=$PWD exits 0 --export txt "$late"
    contains err "config:1: unknown command 'theem'"
    lacks out 'rank 0'
    XDG_CONFIG_HOME=$PWD exits 0 --export txt --ranks all "$late"
    contains out 'rank 0'
}

real_archives_export_or_say_what_is_missing() {
    [[ -d $real_traces ]] || skip 'there is no ../shared/traces'
    local anchor shown=0
    while IFS= read -r anchor; do
        if "$TVIEW" --export png --size 640x360 -o real.png "$anchor" 2>err; then
            is_png real.png 640 360
            ((++shown))
        else
            equal "$anchor: $?" "$anchor: 1"
            grep -qE 'no events|missing|No such file' err || die "$anchor: $(<err)"
        fi
        lacks err '\[OTF2\]'
    done < <(find "$real_traces/" -name '*.otf2' -type f)
    ((shown > 0))
}

run_test help_and_version
run_test wrong_usage_gives_2
run_test what_cannot_be_done_gives_1
run_test damage_warns_and_gives_3_under_strict
run_test options_stand_before_or_after_the_trace
run_test a_switch_takes_on_or_off_in_either_form
run_test a_mistyped_command_gets_a_suggestion
run_test pictures_are_named_after_the_trace
run_test svg_is_one_whole_element_to_a_line
run_test ansi_is_the_text_in_colour
run_test sixel_has_a_band_for_every_six_rows
run_test kitty_carries_the_png_in_chunks
run_test a_pipe_gets_the_picture_and_the_summary
run_test threads_do_not_change_the_result
run_test a_full_disk_gives_1
run_test a_mistake_in_the_config_only_warns
run_test real_archives_export_or_say_what_is_missing
