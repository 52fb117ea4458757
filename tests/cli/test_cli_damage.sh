#!/usr/bin/env bash
# What a killed job, a careless copy or a forger leaves, and what is no trace at all.
# shellcheck source=tests/support/indexes.sh
source tests/support/indexes.sh

copy_sample() {
    cp -r "$samples/${1:-jacobi-blocking}" run
    chmod -R u+w run
    "$TVIEW" report profile --format csv run >whole
}

# loses_nothing STATUS PATH: under --strict.
loses_nothing() {
    exits "$1" report profile --format csv --strict "$2"
    cmp out whole
}

# overwrite FILE OFFSET BYTES
overwrite() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

a_missing_anchor_loses_nothing() {
    copy_sample gpu-jacobi
    rm run/traces.otf2
    mkdir temporary
    export TMPDIR=$PWD/temporary
    local path
    for path in . run run/ run/traces run/traces/. run/traces.otf2 run/traces.def; do
        loses_nothing 3 "$path"
        contains err 'traces.otf2: the anchor file is missing'
    done
    exits 0 --export txt run
    contains out 'anchor lost'
    exits 0 cut run -o mended
    exits 0 report info --strict mended
    rmdir temporary
}

renamed_files_are_found() {
    copy_sample
    mv run/traces.otf2 run/best.otf2
    loses_nothing 3 run
    contains err 'the definitions from traces.def and the events from traces/'
    mv run/best.otf2 run/best
    loses_nothing 3 run/best
    mv run/best run/traces.otf2
    mv run/traces run/events
    loses_nothing 3 run
    contains err 'the events from events/'
    mv run/events run/traces
    mv run/traces.def run/other.def
    loses_nothing 3 run
}

the_files_of_another_trace_are_not_taken() {
    copy_sample
    cp -r run/traces run/other
    mv run/traces.def run/other.def
    exits 3 report profile --strict run/traces.otf2
    contains err 'traces.def: No such file'
    lacks out MPI_Recv
}

links_are_followed() {
    copy_sample
    ln -s run/traces.otf2 latest.otf2
    loses_nothing 0 latest.otf2
    ln -s run folder
    loses_nothing 0 folder
    cp -rs "$PWD/run" farm
    loses_nothing 0 farm
    loses_nothing 0 run/traces
    rm run/traces/1.evt
    exits 3 report health --strict farm
    contains out missing_file
    rm run/traces.otf2
    refuses 1 'the symbolic link leads nowhere' report info latest.otf2
}

a_killed_job_shows_numbered_regions() {
    copy_sample
    "$TVIEW" report messages --format csv run | cut -d, -f1,2,4,5 >sent
    rm run/traces.otf2 run/traces.def run/traces/*.def
    exits 3 report profile --format csv --strict run
    contains err 'the timer is guessed'
    contains err 'are guessed from file names'
    contains out 'region 1,'
    diff <(cut -d, -f3 out | sort) <(cut -d, -f3 whole | sort)
    "$TVIEW" report messages --format csv run | cut -d, -f1,2,4,5 | cmp - sent
    refuses 1 'cannot be cut' cut run -o part
    rm run/traces/1.evt
    exits 0 report health --format csv run
    contains out 'lost_global_definitions,,,1,,'
    contains out 'missing_file,1,1,1,'
    contains out 'Likely reason: the job was killed'
    exits 0 report health run
    contains out "missing_file: the lane's event file is missing"
    exits 0 --export txt run
    contains out 'definitions guessed'
    contains out 'data missing'
}

an_index_follows_the_damage() {
    own_cache
    copy_sample
    mkdir aside
    local file
    for file in traces.otf2 traces.def traces/1.evt; do
        exits 0 index --beside run
        mv "run/$file" aside
        diff <(everything --no-cache run) <(everything run)
        exits 0 index run
        contains err 'wrote '
        agrees_with_its_index run
        exits 3 report info --strict run
    done
    mv aside/traces.* run
    mv aside/1.evt run/traces
    loses_nothing 0 run
}

untrue_statements_are_listed() {
    copy_sample
    cp "$samples/pipeline/traces/0.evt" run/traces/0.evt
    exits 0 report health --clocks raw --format csv run
    contains out 'untrue_event_count,0,0,1,'
    contains out 'untrue_length,,,1,'
}

a_bad_timestamp_is_marked() {
    copy_sample
    exits 0 --export txt run
    lacks out anomaly
    overwrite run/traces/0.evt 20 '\xff\xff\xff'
    exits 3 --export txt --strict --size 200x20 --clocks raw run
    contains err 'lies far from the run'
    contains out anomaly
}

lost_events_are_never_idle() {
    copy_sample
    truncate -s 900 run/traces/1.evt
    exits 0 report summary --format csv --time 60%:70% --bins 1 run
    equal "$(awk -F, 'NR == 2 { print $(NF - 2) + 0, ($(NF - 1) > 0) }' out)" '0 1'
    exits 0 --export txt --view summary run
    contains out 'data missing'
    exits 0 --export perfetto -o - run
    equal "$(grep -c '"name":"data missing"' out)" 1
    exits 0 report ranks --format csv run
    equal "$(awk -F, '$3 == "" { print $1 }' out)" 1
    exits 0 cut -o part run
    exits 3 --export txt --strict part
    contains out 'data missing'
    exits 0 cut -o early --time :1us part
    exits 0 report info --strict early
}

outputs_past_a_size_limit_leave_nothing() {
    ulimit -f 4
    refuses 1 'cannot write' --export png -o large.png "$samples/md"
    refuses 1 'cannot write' report calls --format csv -o large.csv "$samples/md"
    equal "$(find . -name 'large.*')" ''
}

a_forged_rank_count_makes_few_lanes() {
    cp -r "$samples/../tests/releases/0.1/logs/mpi" run
    truncate -s %64KiB run/logs/*/{definitions,thread-*}
    local headers=(run/logs/*/process)
    overwrite "${headers[0]}" 724 '\xff\xff\xff\x7f'
    exits 0 report info --format csv run
    equal "$(awk -F, 'NR == 2 { print $1 }' out)" $((${#headers[@]} * 1024))
}

# is_named FILE TEXT: by itself, and in its folder.
is_named() {
    mkdir folder
    echo '1:1' >"folder/$1"
    refuses 1 "$2" report info "folder/$1"
    refuses 1 "$2" report info folder
}

ranks_without_a_record_are_not_in_the_median() {
    "$(dirname "$TVIEW")/tests/bench/halo" halo 8 1e5
    rm halo/traces/[3-7].evt
    exits 0 report findings halo
    contains out 'Rank 1 spends 4.0 times the median'
}

foreign_content_is_named() {
    tar cf first -C "$samples" md
    refuses 1 'this is a tarball; unpack it' report info first
    gzip <first >second
    refuses 1 'this is a compressed file' report info second
    printf 'sion\1\0\0\0' >third
    refuses 1 SIONlib report info third
    printf 'NVIDIA Tegra Profiler Report 2024' >fourth
    refuses 1 'Nsight Systems' report info fourth
    copy_sample
    overwrite run/traces.otf2 28 '\2'
    refuses 1 SCOREP_TRACING_USE_SION report info run
}

# A sanitizer reserves terabytes of address space.
cap_resources() {
    ulimit -t 20
    grep -qa __asan_init "$TVIEW" || ulimit -v 1000000
}

# define: its input becomes the records of the global definitions, in one chunk.
define() {
    { head -c 18 "$samples/md/traces.def" && cat && printf '\2\1'; } >run/traces.def
    overwrite run/traces.otf2 20 '\0\0\0\1'
}

letters() {
    head -c "$1" /dev/zero | tr '\0' x
}

forged_counts_allocate_nothing() {
    copy_sample
    cap_resources
    printf '\x12\x08\0\0\4\4\xf0\xff\xff\xff' | define
    exits 3 report info --strict run
    contains err 'traces.def: corrupt record at byte 0'
    cp "$samples/jacobi-blocking/traces.def" run
    overwrite run/traces.otf2 30 '\xff\xff\xff\xff\xff\xff\xff\x0f\xff\xff\xff\xff\xff\xff\xff\x0f'
    loses_nothing 0 run
    overwrite run/traces/0.def 18 '\x05\x0b\3\x08\xff\xff\xff\xff\xff\xff\xff\x0f\0\2\1'
    exits 3 report info --strict run
    contains err '0.def: a record is corrupt'
    rm run/traces.def
    touch run/traces/4000000000.evt
    exits 3 report info --strict run
}

definitions_past_the_limits_are_refused() {
    copy_sample
    cap_resources
    { printf '\x0a\xff\3\0\x10\0\0\0\0\0\0' && letters $((2 ** 20 + 1)) && printf '\0'; } | define
    refuses 1 'a name is longer than the limit of 1048576 bytes' report info run
    {
        printf '\x0a\xff\2\0\x10\0\0\0\0\0\0' && letters $((2 ** 20)) && printf '\0'
        printf '\x0e\x06\1\1\0\1\0\0%.0s' {1..5000}
    } | define
    refuses 1 'repeat long names past the limit' report info run
    head -c $((3 * (2 ** 25 + 1))) /dev/zero | tr '\0' '\1' | define
    refuses 1 'more definitions than the limit of 33554432' report info run
}

definitions_that_libotf2_rejects_end_in_a_message() {
    copy_sample
    printf '\x0e\x02\x09\x09' | define
    refuses 1 'traces.def: corrupt definitions' report info run
}

requests_past_the_limits_are_refused() {
    cap_resources
    refuses 2 8192 --export png --size 100000x100000 -o large.png "$samples/md"
    refuses 2 2000 --export txt --size 100000x100000 "$samples/md"
    refuses 2 64 report profile --where "$(letters 500 | tr x '(')" "$samples/md"
}

run_test a_missing_anchor_loses_nothing
run_test renamed_files_are_found
run_test the_files_of_another_trace_are_not_taken
run_test links_are_followed
run_test a_killed_job_shows_numbered_regions
run_test an_index_follows_the_damage
run_test untrue_statements_are_listed
run_test a_bad_timestamp_is_marked
run_test lost_events_are_never_idle
run_test outputs_past_a_size_limit_leave_nothing
run_test a_forged_rank_count_makes_few_lanes
run_test is_named run.otf OTF1
run_test is_named profile.cubex SCOREP_ENABLE_TRACING
run_test is_named run.tar.gz 'tar xf'
run_test is_named evt.sion SIONlib
run_test is_named report1.nsys-rep nsys-ui
run_test ranks_without_a_record_are_not_in_the_median
run_test foreign_content_is_named
run_test forged_counts_allocate_nothing
run_test definitions_past_the_limits_are_refused
run_test definitions_that_libotf2_rejects_end_in_a_message
run_test requests_past_the_limits_are_refused
