#!/usr/bin/env bash
# Two runs on the command line: the view, `report compare`, --fail-if-slower, and docs/compare.md.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh
page=$PWD/docs/compare.md
late=$traces/late-sender
jacobi=$samples/gpu-jacobi

# Two synthetic runs whose lengths are known: fast has 40 ms, and slow 44 ms.
make_runs() {
    exits 0 cut -o fast --time 10ms:50ms "$jacobi"
    exits 0 cut -o slow --time 10ms:54ms "$jacobi"
}

without_a_terminal_the_picture_comes_first_and_then_the_comparison() {
    exits 0 "$late" "$jacobi"
    equal "$(grep -oE '^(A:|B:|The runs have|Regions:|Efficiency)' out | xargs)" \
        'A: B: The runs have Regions: Efficiency'
    sed '1,/^The runs have/d' out >below
    exits 0 report compare "$late" "$jacobi"
    sed 1d out | cmp - below
}

each_run_gets_the_lines_that_it_needs() {
    local small large
    exits 0 --export txt "$late"
    small=$(wc -l <out)
    exits 0 --export txt "$jacobi"
    large=$(wc -l <out)
    ((small < large))
    exits 0 --export txt "$late" "$jacobi"
    equal "$(grep -n '^B:' out | cut -d: -f1) $(wc -l <out)" "$((small + 1)) $((small + large))"
    exits 0 --export txt --size "100x$((small + large - 2))" "$jacobi" "$late"
    equal "$(grep -n '^B:' out | cut -d: -f1)" $((large - 1))
}

pictures_show_both_runs() {
    exits 0 --export svg "$late" "$jacobi"
    contains err 'wrote late-sender-vs-gpu-jacobi.svg'
    contains late-sender-vs-gpu-jacobi.svg '>late-sender<'
    contains late-sender-vs-gpu-jacobi.svg '>gpu-jacobi<'
    refuses 2 'one trace at a time' --export perfetto -o - "$late" "$jacobi"
    refuses 1 'has 3 calls of MPI_Recv' --export txt --align MPI_Recv:4 "$late" "$late"
}

the_chart_exports_in_every_split_and_format() {
    local split
    for split in none group path pattern traffic metric; do
        exits 0 --export txt --view compare --by "$split" --size 40x12 --ascii "$late" "$jacobi"
        (($(wc -L <out) <= 40))
        lacks out '[^ -~]'
        exits 0 --export png --view compare --by "$split" --size 320x320 -o c.png "$late" "$jacobi"
        is_png c.png 320 320
    done
    exits 0 --export svg --view compare -o - "$late" "$jacobi"
    contains out '>compare<'
    contains out '>MPI_Recv<'
}

the_chart_and_the_report_agree() {
    local runs=("$samples"/jacobi-{,non}blocking) window
    for window in 0: init:finalize; do
        exits 0 report compare --time "$window" "${runs[@]}"
        tr '\n' ' ' <out | grep -oE '[0-9.]+ m?s against [0-9.]+ m?s' | head -n 1 >lengths
        exits 0 --export txt --size 400x30 --view compare --time "$window" "${runs[@]}"
        contains out "$(<lengths)"
        [[ -s lengths ]]
    done
}

one_trace_is_not_enough() {
    refuses 2 'compare needs two traces' report compare "$late"
    refuses 2 'compare is for two runs' --export png --view compare "$late"
    refuses 2 'is a third' report compare "$late" "$late" "$late"
    refuses 2 'cannot be split by rank' report compare --by rank "$late" "$late"
    refuses 2 'add --view' --export txt --run b --top 3 "$late" "$late"
    refuses 1 nowhere report compare "$late" nowhere
}

# SETTING...: each as NAME=VALUE.
the_config_is_like_options_for_two_runs() {
    local runs=("$samples"/jacobi-{,non}blocking)
    exits 0 --export txt "${@/#/--}" "${runs[@]}"
    mv out wanted
    mkdir tview
    printf '%s\n' "$@" >tview/config
    XDG_CONFIG_HOME=$PWD exits 0 --export txt "${runs[@]}"
    equal "$(<err)" ''
    diff wanted out
    XDG_CONFIG_HOME=$PWD exits 0 --export txt "${runs[0]}"
    contains err 'is for two runs'
}

scripts_get_only_rows() {
    exits 0 report compare --format csv --only compute "$late" "$late"
    equal "$(cut -d, -f1-4 out | xargs)" 'region,a_s,b_s,change_s compute,0.059000000,0.059000000,0.000000000'
    exits 0 report compare --format json --top 1 "$late" "$jacobi"
    equal "$(head -n 1 out) $(wc -l <out)" '{"report": "compare", "rows": [ 3'
}

a_slower_run_gives_4() {
    make_runs
    exits 4 report compare --fail-if-slower 5% --format csv fast slow
    contains err 'slow takes 10.00% longer than fast (44 ms against 40 ms); the limit is 5%'
    contains out region,a_s
    exits 4 report compare --fail-if-slower 9.9% fast slow
    exits 0 report compare --fail-if-slower 10.1% fast slow
    [[ ! -s err ]]
    exits 0 report compare --fail-if-slower 0% slow fast
    exits 0 report compare --fail-if-slower 0% fast fast
    exits 0 report compare fast slow
}

the_limit_is_on_the_selected_window() {
    make_runs
    exits 0 report compare --fail-if-slower 50% fast slow
    exits 4 report compare --fail-if-slower 50% --time 36ms: fast slow
    contains err '(8 ms against 4 ms)'
    exits 0 report compare --fail-if-slower 0% --time init:finalize "$late" "$late"
    refuses 2 'ends at a fixed time' report compare --fail-if-slower 5% --time 0:9ms fast slow
}

a_broken_run_never_passes() {
    cp -r "$jacobi" broken
    find broken -name 0.evt -exec truncate -s 3000 {} +
    exits 4 report compare --fail-if-slower 900% "$jacobi" broken
    contains err 'broken is damaged, so it cannot pass'
    contains out 'B is damaged'
    exits 3 report compare --strict --fail-if-slower 900% "$jacobi" broken
    exits 1 report compare --fail-if-slower 900% broken "$jacobi"
    contains err 'broken is damaged, so it is no baseline'
    exits 4 report compare --fail-if-slower 1000000% "$samples/md" "$samples/deadlock"
    contains err 'deadlock was killed'
    exits 0 cut -o start --time :50ms "$jacobi"
    exits 4 report compare --fail-if-slower 5% "$jacobi" start
    contains err 'start never reaches MPI_Finalize'
}

the_limit_must_be_a_percentage() {
    local limit
    for limit in 5 -5% 5s nan% %; do
        refuses 2 'not a percentage' report compare --fail-if-slower "$limit" "$late" "$late"
    done
    refuses 2 'report compare' report profile --fail-if-slower 5% "$late"
    refuses 2 'report compare' --fail-if-slower 5% "$late" "$late"
}

# In its blocks, a command starts with $ and goes on in lines that are indented further. The other
# lines are what it prints.
the_studies_print_what_the_page_says() {
    sed -n '/^## Two studies/,$p' "$page" >studies
    sed -nE 's/^    (\$ |  +)//p' studies >commands
    sed -nE 's/^    ([^ $])/\1/p' studies >expected
    (($(grep -c tview commands) == 9))
    mkdir docs bin
    ln -s "$samples" sample-traces
    ln -s "$TVIEW" bin/tview
    PATH=$PWD/bin:$PATH bash -euo pipefail commands >printed
    diff expected printed
    local folder
    for folder in docs "$(dirname "$page")"; do
        is_png "$folder/compare-barrier.png" 1000 560
        is_png "$folder/compare-jacobi.png" 1000 620
    done
}

run_test without_a_terminal_the_picture_comes_first_and_then_the_comparison
run_test each_run_gets_the_lines_that_it_needs
run_test pictures_show_both_runs
run_test the_chart_exports_in_every_split_and_format
run_test the_chart_and_the_report_agree
run_test one_trace_is_not_enough
run_test the_config_is_like_options_for_two_runs view=compare by=path 'hide=MPI_Init'
run_test the_config_is_like_options_for_two_runs together=off run=b align=start
run_test scripts_get_only_rows
run_test a_slower_run_gives_4
run_test the_limit_is_on_the_selected_window
run_test a_broken_run_never_passes
run_test the_limit_must_be_a_percentage
run_test the_studies_print_what_the_page_says
