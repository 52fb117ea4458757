#!/usr/bin/env bash
# No result depends on the number of workers. `make races` runs this under ThreadSanitizer.
# shellcheck source=tests/support/indexes.sh
source tests/support/indexes.sh
repository=$PWD

# The names in --help that have no star.
listed_reports() {
    "$TVIEW" --help | sed -n 's/^  [A-Z].*? *//p' | tr ' ' '\n' | grep -vF '*'
}

# same_with_any_threads ARGUMENT...
same_with_any_threads() {
    exits 0 "$@" --threads 1 --no-cache
    mv out alone
    exits 0 "$@" --threads 4 --no-cache
    cmp alone out
}

reports_agree_on() {
    local trace=$repository/$1 report count=0
    for report in $(listed_reports); do
        [[ $report != compare && $report != scaling ]] || continue
        same_with_any_threads report "$report" --format csv "$trace"
        ((++count))
    done
    ((count > 30))
    same_with_any_threads report compare --format csv "$trace" "$trace"
    same_with_any_threads report calltree --where 'duration > 5us' --hide 'MPI_W*' "$trace"
    same_with_any_threads --export svg -o - --critical-path on "$trace"
    same_with_any_threads --export perfetto -o - "$trace"
}

cuts_agree() {
    local threads
    for threads in 1 4; do
        exits 0 cut -o "$threads" --threads "$threads" --time 20%:70% "$traces/hybrid-stencil"
    done
    diff -r 1/traces 4/traces
}

series_agree() {
    "$halo" 2 2 2e4
    "$halo" 4 4 4e4
    "$halo" 8 8 8e4
    same_with_any_threads report scaling --weak --format csv 2 4 8
}

an_index_is_kept_while_workers_ask_it() {
    own_cache
    make_large
    exits 0 report findings --format csv --threads 4 "$large"
    mv out built
    is_indexed "$large"
    exits 0 report findings --format csv --threads 4 "$large"
    cmp built out
}

for trace in sample-traces/{gpu-jacobi,jacobi-nonblocking,omp-tasks,deadlock,pipeline} \
    tests/traces/hybrid-stencil; do
    run_test reports_agree_on "$trace"
done
run_test cuts_agree
run_test series_agree
run_test an_index_is_kept_while_workers_ask_it
