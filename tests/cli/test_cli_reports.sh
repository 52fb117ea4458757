#!/usr/bin/env bash
# The command line: charts, the rows of reports, filters, cut and Perfetto.
# test_cli_signals.c interrupts a cut, which takes a larger trace than the samples.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh
late=$traces/late-sender
jacobi=$samples/gpu-jacobi
skewed=$PWD/../shared/traces/eztrace/fortran-ring
shopt -s dotglob # What a cut leaves behind may be hidden.

# column NAME: its values in the CSV file out, on one line.
column() {
    awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) wanted = i; next }
        wanted { printf "%s%s", (NR > 2 ? " " : ""), $wanted }' out
}

csv() {
    exits 0 report "$@" --format csv
}

every_view_exports_in_every_format() {
    local view views
    views=$("$TVIEW" --help | sed -n 's/scaling//; s/\*//g; s/^  [A-Z].*? *//p')
    (($(wc -w <<<"$views") >= 18))
    for view in ${views/compare/}; do # test_cli_compare.sh has the one for two runs.
        exits 0 --export txt --view "$view" "$jacobi"
        grep -q "^$view" out
        exits 0 --export txt --view "$view" --size 40x6 --ascii "$jacobi"
        (($(wc -l <out) == 6 && $(wc -L <out) <= 40))
        lacks out '[^ -~]'
        exits 0 --export svg --view "$view" -o - "$jacobi"
        contains out ">$view<"
        equal "$(tail -n 1 out)" '</svg>'
        exits 0 --export png --view "$view" --size 320x160 -o chart.png "$jacobi"
        is_png chart.png 320 160
    done
}

a_chart_stands_alone_unless_it_is_placed() {
    exits 0 --export txt --view profile "$late"
    lacks out 'rank 1'
    equal "$(wc -l <out)" 10
    exits 0 --export txt --view profile --pane below "$late"
    contains out 'rank 1'
    exits 0 --export txt --view calls --top 100 "$jacobi"
    equal "$(grep -cE '^ +[0-3] ' out)" 100
    contains out '3,476 more rows'
    exits 0 --export txt --view flame --table "$late"
    contains out inclusive
}

rows_are_ordered_cut_and_split() {
    csv profile --top 2 "$late"
    equal "$(column region)" 'compute MPI_Recv'
    csv profile --order exclusive_s:asc --top 1 --only 'MPI_[RF]*' "$late"
    equal "$(column region)" MPI_Finalize
    csv profile --sort region:desc --top 2 --only 'MPI_*' "$late"
    equal "$(column region)" 'MPI_Send MPI_Recv'
    csv profile --by rank --only compute --order rank "$late"
    equal "$(column rank) $(column exclusive_s)" '0 1 0.078000000 0.040000000'
    csv calls --region MPI_Recv --top 1 "$late"
    equal "$(column rank) $(column start_s)" '1 0.029000000'
    exits 0 --export txt --by rank --order exclusive:asc --view profile --only compute "$late"
    equal "$(grep -o '[0-9]* ms' out | sed -n 2p)" '40 ms'
}

wrong_usage_gives_2() {
    refuses 2 "did you mean 'flame'" --export png --view flam "$late"
    refuses 2 "did you mean 'calls'" report profile --order cals "$late"
    refuses 2 "did you mean 'calls'" --export txt --order cals --view profile "$late"
    refuses 2 'cannot be split by time' report profile --by time "$late"
    refuses 2 'not a whole number' report profile --top 1:2 "$late"
    refuses 2 'no amount' --export txt --view profile --measure region "$late"
    refuses 2 'add --view' --export txt --top 3 "$late"
    refuses 2 'is for the viewer' report profile --view flame "$late"
    refuses 2 "did you mean 'duration'" report profile --where 'duraton > 1ms' "$late"
    refuses 2 'given once' report profile --where 'depth > 1' --where 'depth < 3' "$late"
    refuses 2 'needs a new folder' cut "$late"
    refuses 2 'cut takes --time' cut -o part --top 3 "$late"
    refuses 2 'is for the viewer and pictures' --export perfetto --size 800x600 "$late"
    equal "$(echo *)" 'err out'
}

what_the_trace_lacks_gives_1() {
    refuses 1 "the nearest is 'compute'" report calls --region compte "$late"
    refuses 1 'no counters' --export txt --counter power "$late"
    refuses 1 'use --order' --export txt --view profile --sort calls "$late"
    refuses 1 no.filt report profile --filter-file no.filt "$late"
}

a_filter_that_matches_nothing_warns() {
    csv profile --only compte "$late"
    contains err "the nearest is 'compute'"
    equal "$(wc -l <out)" 1
    exits 0 --export txt --messages 'bytes > 1GiB' "$late"
    contains err 'no message matches'
    contains out 'messages bytes > 1GiB'
}

# The regions of a report, of a chart, of a cut archive and of a Perfetto file.
a_filter_means_the_same_everywhere() {
    local wanted=$1
    printf '%s\n' SCOREP_REGION_NAMES_BEGIN 'EXCLUDE c*' SCOREP_REGION_NAMES_END >c.filt
    shift
    csv profile --order region "$@" "$late"
    equal "$(column region)" "$wanted"
    cut -d, -f1,3-5 out >original.csv

    exits 0 --export txt --view profile --order region "$@" "$late"
    equal "$(sed '1,/^region/d; s/ .*//' out | xargs)" "$wanted"

    exits 0 cut -o part "$@" "$late"
    csv profile --order region part
    cut -d, -f1,3-5 out | cmp - original.csv

    exits 0 --export perfetto -o - "$@" "$late"
    grep -E '"ph": ?"[XB]"' out | sed -E 's/.*"name": ?"([^"]*)".*/\1/' | sort -u >slices
    # A message outside any call gets a slice of its own.
    equal "$(grep -vx message slices | xargs)" "$wanted"
}

perfetto_is_named_after_the_trace_and_has_the_kept_messages() {
    exits 0 --export perfetto "$late"
    contains err 'wrote late-sender.json'
    equal "$(grep -cE '"ph": ?"s"' late-sender.json)" 6
    exits 0 --export perfetto -o - --messages 'sender == 0' "$late"
    equal "$(grep -cE '"ph": ?"s"' out)" 3
}

cut_never_overwrites() {
    exits 0 cut -o part --ranks 0-1 --time 60ms:70ms "$jacobi"
    cp -r part copy
    refuses 1 part cut -o part "$late"
    diff -r part copy
    refuses 1 no/such cut -o no/such/part "$late"
    equal "$(echo *)" 'copy err out part'
}

a_cut_that_runs_out_of_room_leaves_nothing() {
    (
        ulimit -f 4
        refuses 1 part cut -o part "$jacobi"
    )
    equal "$(echo *)" 'err out'
}

clocks_are_shifted_unless_raw_is_asked_for() {
    refuses 2 --clocks report info --clocks true "$late"
    exits 0 report info --clocks auto "$late"
    lacks err clocks
    [[ -d $skewed ]] || skip 'there is no ../shared/traces'
    exits 0 report health --strict --format csv "$skewed"
    contains err 'clocks were 41 ms apart'
    contains out 'clock_shift,3,'
    lacks out receive_before_send
    exits 0 report health --clocks raw --format csv "$skewed"
    lacks err clocks
    contains out receive_before_send
}

run_test every_view_exports_in_every_format
run_test a_chart_stands_alone_unless_it_is_placed
run_test rows_are_ordered_cut_and_split
run_test wrong_usage_gives_2
run_test what_the_trace_lacks_gives_1
run_test a_filter_that_matches_nothing_warns
run_test a_filter_means_the_same_everywhere 'MPI_Recv MPI_Send' --only 'MPI_[RS]*'
run_test a_filter_means_the_same_everywhere 'compute main' --hide 'MPI_*'
run_test a_filter_means_the_same_everywhere 'MPI_Recv main' --time 30ms:60ms --ranks 1
run_test a_filter_means_the_same_everywhere MPI_Recv --where 'duration > 30ms and group == MPI'
run_test a_filter_means_the_same_everywhere main --filter-file c.filt --hide 'MPI_*'
run_test perfetto_is_named_after_the_trace_and_has_the_kept_messages
run_test clocks_are_shifted_unless_raw_is_asked_for
run_test cut_never_overwrites
run_test a_cut_that_runs_out_of_room_leaves_nothing
