#!/usr/bin/env bash
# The values of options mean what they say, or are refused.
# shellcheck source=tests/support/cli.sh
source tests/support/cli.sh
late=$PWD/tests/traces/late-sender

make_home() {
    export HOME=$PWD/home
    mkdir home
    printf 'SCOREP_REGION_NAMES_BEGIN EXCLUDE main SCOREP_REGION_NAMES_END\n' >home/filter
}

a_tilde_is_the_home_folder() {
    make_home
    exits 0 report profile --format csv --output=~/table --filter-file=~/filter "$late"
    contains home/table MPI_Recv
    equal "$(grep -c ^main, home/table)" 0
    exits 0 --export svg -o~/picture.svg "$late"
    exits 0 cut --output=~/part "$late"
    [[ -s home/picture.svg && -s home/part/traces.otf2 && ! -e ./~ ]]
}

a_tilde_is_the_home_folder_in_the_config_file() {
    make_home
    unset XDG_CONFIG_HOME
    mkdir -p home/.config/tview
    echo 'filter-file = ~/filter' >home/.config/tview/config
    exits 0 --export txt --size 200x30 "$late"
    contains out 'filter-file filter'
    equal "$(<err)" ''
}

record_takes_units_and_the_home_folder() {
    make_home
    # shellcheck disable=SC2016
    exits 0 record --output=~/run --filter-file=~/filter --max-size 2G --sample 0.1kHz -- \
        sh -c 'env | grep ^TVIEW_RECORD_'
    contains out '=2147483648'
    contains out "=$(realpath home)/run"
    grep -q '=100$' out
    exits 0 record -o other --sample 100Hz -- true
    local rate
    for rate in 100ms 0.5Hz 1.5 11kHz Hz; do
        refuses 2 'samples per second' record -o run --sample "$rate" -- true
    done
}

half_a_unit_is_refused() {
    refuses 2 "'10:20%' is ambiguous: only one end has a unit" report profile --time 10:20% "$late"
}

run_test a_tilde_is_the_home_folder
run_test a_tilde_is_the_home_folder_in_the_config_file
run_test record_takes_units_and_the_home_folder
run_test half_a_unit_is_refused
echo "1..$test_number"
