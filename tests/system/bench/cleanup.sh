#!/usr/bin/env bash
# However the demo ends, it says so and leaves no process or file.

# shellcheck source=tests/system/bench/lib.sh
source "$(dirname "$0")/lib.sh"

# start_demo OUTPUT [FLAG...]: sets $demo to its pid.
start_demo() {
    mkdir tmp
    TMPDIR=$PWD/tmp throng-bench demo --clients 10 --seconds 600 "${@:2}" >"$1" 2>demo.log &
    demo=$!
}

# Sets $children to the pids of throngd, the simulation and the swarm.
has_three_children() {
    read -ra children <"/proc/$demo/task/$demo/children" || true
    ((${#children[@]} == 3))
}

start_running_demo() {
    start_demo out.log "$@"
    eventually has_three_children
    eventually grep -q 'mismatches' out.log
}

# Nobody may be there to reap an orphan.
is_dead() {
    [[ $(cut -d' ' -f3 "/proc/$1/stat" 2>/dev/null) != [^Z] ]]
}

# ends_with STATUS PART
ends_with() {
    local child
    exits_with "$1" "$demo"
    contains "$(<demo.log)" "$2"
    for child in "${children[@]}"; do
        has_ended "$child" || fail "process $child is left"
    done
    same "$(ls -A tmp)" ""
}

test_it_stops_by_itself_with_a_summary_in_plain_lines() {
    start_running_demo --seconds 1
    ends_with 0 ""
    grep -qE '^ +1 +10 +[0-9.]+%' out.log
    grep -qE '10 clients verified, .* 0 mismatches' out.log
    [[ $(<out.log) != *[$'\033\r']* ]] || fail "it wrote for a terminal"
}

test_ctrl_c() {
    start_running_demo
    kill -INT "$demo"
    ends_with 1 "stopped by SIGINT"
}

test_sigterm_while_it_starts() {
    start_demo out.log
    eventually has_three_children
    kill -TERM "$demo"
    ends_with 1 "stopped by SIGTERM"
}

test_a_closed_pipe() {
    mkfifo pipe
    start_demo pipe
    {
        eventually has_three_children
    } <pipe
    ends_with 1 "cannot write to standard output"
}

test_closed_streams_give_their_numbers_to_nothing_else() {
    mkdir tmp
    TMPDIR=$PWD/tmp throng-bench demo --clients 10 --seconds 600 <&- >out.log 2>&- &
    demo=$!
    eventually has_three_children
    same "$(readlink "/proc/$demo/fd/"{0,2} | xargs)" "/dev/null /dev/null"
    kill -TERM "$demo"
    exits_with 1 "$demo"
    fails 1 "cannot write to standard output" bash -c 'exec throng-bench --version >&-'
}

test_throngd_dies() {
    start_running_demo
    kill -KILL "${children[0]}"
    ends_with 1 "throngd was ended by signal 9"
}

test_the_simulation_dies() {
    start_running_demo
    kill -KILL "${children[1]}"
    ends_with 1 "the simulation was ended by signal 9"
}

test_the_swarm_dies() {
    start_running_demo --port socket
    kill -KILL "${children[2]}"
    ends_with 1 "the swarm was ended by signal 9"
}

test_the_children_die_with_their_parent() {
    local child
    start_running_demo --port socket
    kill -KILL "$demo"
    for child in "${children[@]}"; do
        eventually is_dead "$child"
    done
}

run_cases "$@"
