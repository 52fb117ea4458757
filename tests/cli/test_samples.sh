#!/usr/bin/env bash
# The recorded samples are sound, and show what sample-traces/README.md says of them.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh

# findings SAMPLE: leaves them in the file out, a line each.
findings() {
    exits 0 report findings --format json "$samples/$1"
    sed -i '/"kind"/!d' out
}

all_are_sound() {
    local anchor
    for anchor in "$samples"/*/traces.otf2; do
        exits 0 report info --strict "$anchor"
        otf2-print --silent "$anchor" >printed 2>&1
        lacks printed '[Ww]arning|[Ee]rror'
        lacks "${anchor%.otf2}.def" '/(home|tmp|root|work)/'
    done
    (($(du -sk --apparent-size "$samples" | cut -f 1) < 5000))
}

the_deadlock_is_all_that_is_told() {
    findings deadlock
    contains <(head -n 1 out) 'Deadlock: rank 1 waits for rank 2 in MPI_Recv'
    contains out "MPI_Recv at deadlock.c:$(grep -n MPI_Recv "$samples/programs/deadlock.c" | sed 's/:.*//; q')"
    lacks out '"kind": "(slow_iterations|communication)"'
    equal "$(grep -c '"share": 1[,.]' out)" 1
}

the_imbalance_of_md_is_on_rank_0() {
    findings md
    grep -E '"kind": "(imbalance|odd_rank)", "rank": 0' out >found
    contains found '"source": "sample-traces/programs/md-forces.c:'
    lacks out 'MPI_(Init|Finalize)'
}

run_test all_are_sound
run_test the_deadlock_is_all_that_is_told
run_test the_imbalance_of_md_is_on_rank_0
