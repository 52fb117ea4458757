#!/usr/bin/env bash
# The index file: where it is kept, that it changes nothing, and that a bad one is never used.
# shellcheck source=tests/support/indexes.sh
source tests/support/indexes.sh

files_in_cache() {
    find cache -type f ! -name '*.receipt' 2>/dev/null | wc -l
}

# rebuilds TRACE
rebuilds() {
    exits 0 index "$1"
    contains err 'wrote '
    agrees_with_its_index "$1"
}

samples_agree() {
    local trace
    for trace in "$samples"/*/traces.otf2 "$traces"/*/traces.otf2; do
        rebuilds "$trace"
    done
}

# Padding would hold what the writer had in its memory, which differs from run to run.
it_holds_no_stale_memory() {
    local trace
    for trace in gpu-jacobi omp-tasks jacobi-nonblocking; do
        XDG_CACHE_HOME=$PWD/one MALLOC_PERTURB_=1 exits 0 index --threads 1 "$samples/$trace"
        XDG_CACHE_HOME=$PWD/two MALLOC_PERTURB_=2 exits 0 index --threads 1 "$samples/$trace"
    done
    diff -r -x '*.receipt' one two
}

real_traces_agree() {
    needs_real_traces
    local trace count=0
    while read -r trace; do
        "$TVIEW" report info "$trace" >/dev/null 2>&1 || continue
        rebuilds "$trace"
        count=$((count + 1))
    done < <(find "$real_traces/" -name '*.otf2' -size -99M)
    ((count > 30))
}

one_index_serves_raw_clocks_too() {
    needs_real_traces
    own_cache
    local skewed=$real_traces/eztrace/fortran-ring
    exits 0 index --clocks raw "$skewed"
    diff <(everything --no-cache "$skewed") <(everything "$skewed")
    exits 0 index "$skewed"
    contains err 'shifted'
    contains err 'wrote '
    exits 0 index --clocks raw "$skewed"
    contains err 'up to date'
    agrees_with_its_index --clocks raw "$skewed"
    agrees_with_its_index "$skewed"
}

only_a_large_trace_is_kept_unasked() {
    own_cache
    make_large
    exits 0 report info "$samples/md"
    exits 0 report info --no-cache "$large"
    TVIEW_CACHE_SIZE=0 exits 0 report info "$large"
    equal "$(files_in_cache)" 0
    exits 0 report info "$large"
    [[ ! -s err ]]
    equal "$(stat -c %a cache/tview)" 700
    is_indexed "$large"
}

# bytes_read ARGUMENT...: by read, which a load does not use for events, but a comparison does.
bytes_read() {
    local shell=$BASHPID
    "$TVIEW" "$@" >out 2>err
    awk '$1 == "rchar:" { print $2 }' "/proc/$shell/io"
}

# Files that were written a moment ago are compared at each opening.
let_files_age() {
    sleep 0.05
    [[ $(stat -c %z "$1") != *.000000000* ]] || sleep 2
}

the_file_is_really_used() {
    own_cache
    make_large
    exits 0 report profile "$large"
    local file inode
    file=$(echo cache/tview/*.tview-index)
    inode=$(stat -c %i "$file")
    touch -d '2 hours ago' "$file"
    exits 0 report info "$large"
    equal "$(find "$file" -mmin -60 -inum "$inode")" "$file"
}

a_trace_from_tar_keeps_its_index_and_is_compared_once() {
    [[ -r /proc/$$/io ]] || skip 'the kernel does not count reads'
    own_cache
    make_large
    cp -r "$large" run
    let_files_age run/traces/0.evt
    exits 0 index --beside run
    local size
    size=$(cat run/traces/*.evt | wc -c)
    (($(bytes_read report info run) < size / 10))
    mkdir unpacked
    tar -c run | tar -x -C unpacked
    let_files_age unpacked/run/traces/0.evt
    (($(bytes_read report info unpacked/run) >= size))
    (($(bytes_read report info unpacked/run) < size / 10))
    is_indexed unpacked/run
    equal "$(files_in_cache)" 0
}

equal_sizes_and_times_do_not_fool_it() {
    own_cache
    cp -r "$samples/md" run
    rebuilds run
    local file
    for file in traces/1.evt traces.def traces.otf2; do
        cp -p "run/$file" before
        cp before after
        case $file in
        *.evt) flip after $(($(stat -c %s after) / 2)) ;;
        *) flip after "$(grep -abo -m 1 -e tview -e MPI_Init after | head -n 1 | cut -d: -f1)" ;;
        esac
        touch -r before after
        cp -p after "run/$file" # In place.
        rebuilds run
        mv before "run/$file"
        rebuilds run
    done
}

beside_serves_a_copy_and_its_reader() {
    own_cache
    cp -r "$samples/gpu-jacobi" run
    truncate -s 5000 run/traces/0.evt
    exits 0 index --beside run
    contains err 'run/traces.tview-index'
    exits 3 index --beside --strict run
    cp -a run colleague
    agrees_with_its_index colleague
    contains err 'colleague/traces/0.evt'
    equal "$(files_in_cache)" 0
}

a_changed_trace_is_indexed_again() {
    own_cache
    cp -r "$samples/md" run
    rebuilds run
    touch -d '1 hour ago' run/traces.* run/traces/*
    is_indexed run
    cp -p run/traces/0.evt whole
    truncate -s 2000 run/traces/0.evt
    touch -r whole run/traces/0.evt
    rebuilds run
    rm run/traces/0.evt
    rebuilds run
    cp -p whole run/traces/0.evt
    rebuilds run
    equal "$(files_in_cache)" 1
}

# flip FILE OFFSET
flip() {
    printf '%b' "\\x$(printf %02x $((0x$(hex "$1" "$2" 1) ^ 4)))" |
        dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

a_damaged_file_is_replaced() {
    own_cache
    local trace=$traces/task-tiles file size offset
    exits 0 index "$trace"
    file=$(echo cache/tview/*.tview-index)
    size=$(stat -c %s "$file")
    RANDOM=${TVIEW_TEST_SEED:-1}
    # Each word of the header, of which the third is the version; then anywhere.
    for offset in $(seq 0 8 120) $(for _ in {1..30}; do echo $((RANDOM * size / 32768)); done); do
        flip "$file" "$offset"
        exits 0 index "$trace"
        contains err 'wrote '
    done
    for size in $((size - 1)) $((size / 2)) 100 0; do
        truncate -s "$size" "$file"
        rebuilds "$trace"
    done
}

the_least_recently_used_makes_room() {
    own_cache
    local name
    for name in a b c; do
        cp -r "$samples/gpu-jacobi" "$name"
    done
    exits 0 index a
    export TVIEW_CACHE_SIZE=$(($(stat -c %s cache/tview/*.tview-index) * 5 / 2))
    exits 0 index b
    touch -d '2 hours ago' cache/tview/* cache/tview/{0.tview-index.0.part,notes.txt}
    exits 0 report info a
    exits 0 index c
    equal "$(files_in_cache)" 3
    [[ -e cache/tview/notes.txt ]]
    is_indexed a
    is_indexed c
}

# costs_a_note CAUSE
costs_a_note() {
    exits 0 report info "$large"
    cmp out wanted
    equal "$(wc -l <err)" 1
    contains err 'the index is not kept: '
    contains err "$1"
    refuses 1 "$1" index "$large"
    equal "$(files_in_cache)" 0
}

no_room_costs_a_note() {
    own_cache
    make_large
    "$TVIEW" report info --no-cache "$large" >wanted
    touch plain-file
    XDG_CACHE_HOME=$PWD/plain-file costs_a_note 'Not a directory'
    TVIEW_CACHE_SIZE='100 kB' costs_a_note 'raise TVIEW_CACHE_SIZE'
    ulimit -f 100
    costs_a_note 'File too large'
}

many_at_once_are_safe() {
    own_cache
    make_large
    local number jobs=()
    for number in 1 2 3 4; do
        "$TVIEW" report matrix "$large" >"matrix$number" 2>&1 &
        jobs+=($!)
    done
    for number in 1 2 3 4; do
        wait "${jobs[number - 1]}"
    done
    exits 0 report matrix --no-cache "$large"
    for number in 1 2 3 4; do
        cmp out "matrix$number"
    done
    equal "$(files_in_cache)" 1
    is_indexed "$large"
}

a_closed_pipe_leaves_a_whole_file() {
    own_cache
    make_large
    { "$TVIEW" report calls --format csv "$large" || true; } | true
    equal "$(files_in_cache)" 1
    is_indexed "$large"
}

wrong_usage_is_refused() {
    own_cache
    refuses 2 'index takes --beside' index --time 1s: "$samples/md"
    refuses 2 '--no-cache is for' index --no-cache "$samples/md"
    refuses 2 '--beside is for' report info --beside "$samples/md"
    TVIEW_CACHE_SIZE=lots refuses 2 "'lots' is not a size" index "$samples/md"
    refuses 1 'No such file' index nowhere
    cp -r "$samples/md" empty
    rm empty/traces/*.evt
    refuses 1 'no events to show' index empty
    equal "$(files_in_cache)" 0
}

# 600 files with 72 MB are more than it may hold open, or keep mapped.
a_login_nodes_limits_are_enough() {
    if ldd "$TVIEW" | grep -q libasan; then
        skip 'AddressSanitizer needs terabytes of addresses'
    fi
    own_cache
    "$halo" run 300 6e6
    "$TVIEW" report profile --time 20%:70% --no-cache run >wanted
    (
        ulimit -n 32 -v 90000
        for _ in building mapping; do
            exits 0 report profile --time 20%:70% --threads 8 run
            cmp out wanted
        done
    )
    is_indexed run
    ulimit -v 45000
    refuses 1 'out of memory; try' report causes --threads 8 --no-cache run
    equal "$(wc -l <err)" 1
}

run_test samples_agree
run_test it_holds_no_stale_memory
run_test real_traces_agree
run_test one_index_serves_raw_clocks_too
run_test only_a_large_trace_is_kept_unasked
run_test the_file_is_really_used
run_test a_trace_from_tar_keeps_its_index_and_is_compared_once
run_test equal_sizes_and_times_do_not_fool_it
run_test beside_serves_a_copy_and_its_reader
run_test a_changed_trace_is_indexed_again
run_test a_damaged_file_is_replaced
run_test the_least_recently_used_makes_room
run_test no_room_costs_a_note
run_test many_at_once_are_safe
run_test a_closed_pipe_leaves_a_whole_file
run_test wrong_usage_is_refused
run_test a_login_nodes_limits_are_enough
