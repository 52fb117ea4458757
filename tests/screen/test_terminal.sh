#!/usr/bin/env bash
# The viewer in a real terminal: a shell in tmux, on a socket of this test's own.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh
# shellcheck source=tests/support/terminal.sh
source tests/support/terminal.sh
late=$traces/late-sender

works_with() {
    start_shell 80 24
    start_viewer "$* tview '$late'"
    keys Down Down Down # Past the two rows of rank 0's stack.
    eventually shows '^rank 1 .*MPI_Recv +42 ms'
    keys m
    eventually shows '^rank 0 .*MPI_Send +1 ms'
    tmux capture-pane -p -e >styled
    case $* in
    *NO_COLOR* | *vt100*) lacks styled $'\e\\[(3[0-8]|4[0-8])' ;;
    *kitty*) contains styled $'\e[48;2;' ;;
    *TERM=screen*) contains styled $'\e[42m' ;;
    *) contains styled $'\e[48;5;' ;;
    esac
    if [[ $* == *UTF-8* ]]; then
        contains screen 'main › MPI_Send'
    else
        lacks screen '[^ -~]'
    fi
    keys q
    eventually shows '^ready>'
    eventually modes_are '0 0 1 1 0'
}

resizing_redraws() {
    start_shell 80 24
    start_viewer "tview '$late'"
    tmux resize-window -x 30 -y 8
    eventually shows 'too small'
    tmux resize-window -x 150 -y 40
    eventually shows '^.{140,}100 ms$'
    eventually shows 'q quit'
    equal "$(grep -n 'q quit' screen | cut -d: -f1)" 40
}

a_trace_that_shrinks_does_not_end_the_viewer() {
    start_shell 120 24
    cp -r "$samples/md" run
    start_viewer 'tview run'
    eventually shows 'MPI_'
    truncate -s 0 run/traces/*.evt
    keys + + Down
    eventually shows 'files changed: reopen'
    keys q
    eventually shows '^ready>'
    eventually modes_are '0 0 1 1 0'
}

the_mouse_works_past_column_223() {
    start_shell 300 24
    start_viewer "tview '$late'"
    eventually modes_are '1 1 0 0 1'
    local row
    row=$(grep -n -m 1 'rank 1' screen | cut -d: -f1)
    keys -l $'\e'"[<0;257;${row}M"$'\e'"[<0;257;${row}m"
    eventually shows '^rank 1 .*compute +19 ms'
    keys -l $'\e'"[<64;257;${row}M"
    eventually shows '50 ms of 100 ms'
}

# report CODE COLUMN ROW LETTER
report() {
    printf '\e[<%s;%s;%s%s' "$@"
}

the_mouse_hovers_double_clicks_and_pans() {
    start_shell 120 24
    start_viewer "tview --expand none '$late'"
    equal "$(tmux display -p '#{mouse_all_flag}')" 1
    local row click
    row=$(grep -n -m 1 '^..rank 1' screen | cut -d: -f1)
    keys -l "$(report 35 60 "$row" M)"
    eventually shows '^pointer: rank 1 .*MPI_Recv +42 ms'
    click=$(report 0 60 "$row" M && report 0 60 "$row" m)
    keys -l "$click$click"
    eventually shows '45.4 ms of 100 ms'
    type_line ':time 40ms:60ms'
    keys -l "$(report 69 60 "$row" M && report 67 60 "$row" M)y"
    eventually shows '--time 0?\.?0?44'
    keys -l "$(report 2 20 "$row" M && report 34 120 "$row" M && report 34 400 "$row" M)y"
    eventually shows '--time 0[.0]*s?:'
}

# The tmux of the test stands for the user's terminal: it is white, and takes OSC 52.
# inside COMMAND...
inside() {
    type -P "$1" >/dev/null || skip "$1 is not installed"
    start_shell 100 24
    tmux set -w window-style 'bg=#ffffff'
    trap 'is_gone "$(<pid)" || kill "$(<pid)"; tmux kill-server' EXIT
    mkdir -m 700 screens
    # screen passes a claim of true colour on, and cannot keep it.
    printf '%s\n' "export COLORFGBG= COLORTERM=$([[ $1 == tmux ]] || echo truecolor); tview '$late'" >inner
    start_viewer "env -u TMUX SCREENDIR=\$PWD/screens $* sh inner"
}

in_a_multiplexer_the_theme_and_the_clipboard_work() {
    inside "$@"
    keys v
    eventually shows 'cannot show the picture'
    [[ $1 != tmux ]] || [[ $(command tmux -S inner-socket display -p '#{pane_title}') != *Gi=31* ]]
    lacks screen 'Gi=31'
    keys y
    eventually has_buffer
    contains copied "tview --"
    contains copied "$late"
    eventually shows 'if the terminal allows OSC 52'
    type_line ':theme dark'
    keys y
    eventually shows '--theme dark'
    top_colours >dark
    type_line ':theme auto'
    eventually top_colours_differ_from dark
    keys q
    eventually shows '^ready> *$'
}

top_colours() {
    tmux capture-pane -p -e | head -n 8 | grep -o '8;5;[0-9]*' | sort -u
}

top_colours_differ_from() {
    [[ $(top_colours) != "$(<"$1")" ]]
}

a_tmux_that_forbids_the_clipboard_is_obeyed() {
    inside tmux -S inner-socket -f /dev/null new
    command tmux -S inner-socket set -s set-clipboard off
    keys y
    eventually shows 'For the clipboard: tmux set -s set-clipboard on'
    command tmux -S inner-socket show-buffer >kept
    contains kept "$late"
    equal "$(tmux list-buffers)" ''
}

# bash mends the line settings after a job that a signal ended, so a plain sh reads them first.
start_watched_viewer() {
    cat >watch <<END
trap : INT
stty -g >before
tview '$late'
echo \$? >status
stty -g >after
echo ended
END
    start_shell 80 24
    start_viewer 'sh watch'
    eventually modes_are '1 1 0 0 1'
}

# leaves_the_terminal_usable STATUS KEY-OR-SIGNAL
leaves_the_terminal_usable() {
    local unhandled=handle_segv=0:handle_sigbus=0
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:$unhandled UBSAN_OPTIONS=${UBSAN_OPTIONS:-}:$unhandled
    start_watched_viewer
    if [[ $2 == SIG* ]]; then
        kill -s "${2#SIG}" "$(<pid)"
    else
        keys "$2"
    fi
    eventually shows ended
    equal "$(<status)" "$1"
    cmp before after
    modes_are '0 0 1 1 0'
}

suspending_gives_the_terminal_back_until_fg() {
    start_watched_viewer
    local tty
    tty=$(tmux display -p '#{pane_tty}')
    keys j j j C-z
    eventually shows Stopped
    eventually modes_are '0 0 1 1 0'
    eventually grep -q '^State:.*stopped' "/proc/$(<pid)/status"
    equal "$(stty -g -F "$tty")" "$(<before)"
    type_line fg
    eventually shows '^rank 1 .*MPI_Recv'
    eventually modes_are '1 1 0 0 1'
    keys Up Up Up
    eventually shows '^rank 0 .*compute'
    keys q
    eventually shows ended
    cmp before after
}

is_gone() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

closing_the_terminal_ends_the_viewer() {
    start_shell 80 24
    start_viewer "tview '$late'"
    tmux new-window \; kill-window -a
    eventually is_gone "$(<pid)"
}

the_editor_gets_the_line_and_the_file() {
    start_shell 80 24
    touch pingpong.c
    cat >editor <<'END'
echo "editing: $*"
read -r _
END
    start_viewer "EDITOR='sh editor --flag' tview '$late'"
    keys o
    eventually shows 'editing: --flag \+12 \./pingpong.c$'
    modes_are '0 0 1 1 0'
    keys Enter
    eventually shows 'q quit'
    keys Down Down Down
    eventually shows '^rank 1 .*MPI_Recv'
}

a_png_is_not_written_to_the_terminal() {
    start_shell 80 24
    type_line "tview --export png -o - '$late'; echo status \$?"
    eventually shows 'status 1'
    contains screen 'would garble'
}

# The CPU ticks and the context switches of all threads.
activity() {
    cut -d' ' -f14,15 "/proc/$(<pid)/stat"
    grep -h ctxt_switches "/proc/$(<pid)"/task/*/status
}

is_still_for_a_second() {
    local before
    before=$(activity)
    sleep 1
    [[ -n $before && $(activity) == "$before" ]]
}

an_idle_viewer_never_wakes() {
    start_shell 80 24
    start_viewer "tview '$late'"
    keys + j j j
    eventually shows '^rank 1 .*MPI_Recv'
    eventually is_still_for_a_second
}

has_buffer() {
    tmux show-buffer >copied 2>/dev/null
}

# With colours, and without the hints, which depend on what there is to undo.
picture_is() {
    tmux capture-pane -p -e | sed '$d' | cmp -s - "$1"
}

the_copied_command_gives_the_same_screen_and_png() {
    start_shell 120 20
    cp -r "$samples/gpu-jacobi" "it's a"$'\a'trace
    start_viewer 'tview it*trace'
    type_line /MPI_Wait
    keys L f - - b e r 1 Enter z r 3 Enter p c R l l G k k
    type_line ':theme light'
    keys P
    eventually shows 'saved '
    keys y
    eventually has_buffer
    contains copied ' --rows '
    lacks copied ' --rows 0'
    keys C-l
    eventually shows 'q quit'
    tmux capture-pane -p -e | sed '$d' >first
    keys q
    eventually shows '^tview --time'
    start_viewer "$(<copied)"
    eventually picture_is first
    PATH=$PWD/bin:$PATH bash -c "$(<copied) --export png -o exported"
    cmp exported ./*.png
}

run_test works_with TERM=xterm-256color LC_ALL=C.UTF-8
run_test works_with TERM=xterm-256color LC_ALL=C
run_test works_with TERM=xterm-256color LC_ALL=C.UTF-8 NO_COLOR=1
run_test works_with TERM=screen LC_ALL=C.UTF-8
run_test works_with TERM=vt100 LC_ALL=C
run_test works_with TERM=xterm-kitty LC_ALL=C.UTF-8
run_test works_with TERM=no-such-terminal LC_ALL=C.UTF-8
run_test resizing_redraws
run_test a_trace_that_shrinks_does_not_end_the_viewer
run_test the_mouse_works_past_column_223
run_test the_mouse_hovers_double_clicks_and_pans
run_test in_a_multiplexer_the_theme_and_the_clipboard_work tmux -S inner-socket -f /dev/null new
run_test in_a_multiplexer_the_theme_and_the_clipboard_work screen -U -c /dev/null -T screen-256color
run_test a_tmux_that_forbids_the_clipboard_is_obeyed
run_test leaves_the_terminal_usable 0 q
run_test leaves_the_terminal_usable 130 C-c
run_test leaves_the_terminal_usable 129 SIGHUP
run_test leaves_the_terminal_usable 143 SIGTERM
run_test leaves_the_terminal_usable 139 SIGSEGV
run_test leaves_the_terminal_usable 135 SIGBUS
run_test suspending_gives_the_terminal_back_until_fg
run_test closing_the_terminal_ends_the_viewer
run_test the_editor_gets_the_line_and_the_file
run_test a_png_is_not_written_to_the_terminal
run_test an_idle_viewer_never_wakes
run_test the_copied_command_gives_the_same_screen_and_png
