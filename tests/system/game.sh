#!/bin/bash
# Plays the example game in tmux, and reads its screen.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

game_dir=$source_dir/sdk/examples/game
PATH=$build_dir/sdk/examples/game:$PATH

terminal() {
    tmux -S "$case_dir/tmux" -f /dev/null "$@"
}

# open_terminal NAME COMMAND...: as a job of this case, so that it ends with it.
open_terminal() {
    if [[ ! -S $case_dir/tmux ]]; then
        tmux -S "$case_dir/tmux" -f /dev/null -D &
        eventually test -S "$case_dir/tmux"
    fi
    terminal new-session -d -x 80 -y 24 -s "$@"
}

is_shown() {
    terminal capture-pane -p -t "$1" >"$1.log" && grep -qE -- "$2" "$1.log"
}

# shows NAME PATTERN
shows() {
    eventually is_shown "$@"
}

has_fighters() {
    (($(terminal capture-pane -p -t "$1" | grep '^##' | tr -cd '<>^v' | wc -c) >= $2))
}

press() {
    terminal send-keys -t "$@"
}

join() {
    throngctl token create --client-id "$2" --out "$1.token" >/dev/null
    open_terminal "$1" skirmish "$PWD/$1.token"
    shows "$1" "player$2  health 100  ammo 10 "
}

start_simulation() {
    skirmish-server 0 2>>simulation.log &
    simulation=$!
}

test_players_shoot_walk_ahead_pick_up_and_outlive_the_simulation() {
    start_daemon --schema "$game_dir/game.yaml"
    start_simulation
    join ann 1
    join bob 2
    shows bob '^## +\+ +> += +> +\+ +##'

    press ann Space
    shows bob 'player1 hit player2'
    shows bob 'health 75 '
    shows ann 'ammo 9 '

    # With nobody to confirm them, the steps can only have been predicted.
    freeze "$simulation"
    press bob Up
    shows bob 'predicted 23.00,[1-8]\.[0-9]+  confirmed 23.00,9.00'
    kill -CONT "$simulation"
    shows bob 'predicted (23.00,[678]\.[0-9]+)  confirmed \1'
    shows ann '^## .*\^ .*##'

    kill -KILL "$simulation"
    exits_with 137 "$simulation"
    start_simulation
    press ann Right
    shows ann 'ammo 19 '
    press ann x
    shows ann 'predicted ([0-9.]+),9.00  confirmed \1,9.00'
    shows bob 'health 75 '
    same "$(status_of .connections)" 2
}

test_one_command_starts_a_match_with_bots_and_clears_it_away() {
    mkdir temporary
    # shellcheck disable=SC2016
    open_terminal ann bash -c 'TMPDIR=$1/temporary "$2/play.sh" "$3" 5 100; echo $? >"$1/status"' \
        - "$PWD" "$game_dir" "$build_dir"
    shows ann 'player1  health'
    eventually has_fighters ann 4
    shows ann 'round trip [1-9][0-9]+ ms'
    press ann q
    eventually test -s status
    same "$(<status)" 0
    same "$(ls temporary)" ""
}

run_cases "$@"
