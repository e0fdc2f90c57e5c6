#!/usr/bin/env bash
# What throngctl prints, and how it ends.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

# error_of COMMAND...: the status of its error in JSON.
error_of() {
    { "$@" --json 2>&1 >/dev/null || true; } | jq -r .error.status
}

test_a_long_list_is_one_table_or_a_line_of_json_an_item() {
    start_daemon --max-actors 4000
    same "$(throngctl actors)" "no actors"
    same "$(throngctl actors --json)" ""
    {
        printf 'name: Yard\nplacements:\n'
        seq -f '  - {path: P%g, class: /Game/Crate}' 3000
    } >yard.yaml
    throngctl level add yard.yaml | cut -d ' ' -f 1 | sort -n >guids
    throngctl actors --json | jq .guid | sort -n | cmp - guids
    throngctl actors list >table
    grep -E '^ *GUID +CLASS' <(head -n 1 table)
    awk 'NR > 1 { print $1 }' table | sort -n | cmp - guids

    # There is more than a pipe holds, and pipefail is on.
    throngctl actors --json 2>said | head -n 1 >/dev/null
    same "$(<said)" ""
    fails 1 "cannot write to standard output: No space" sh -c 'throngctl actors >/dev/full'
}

test_a_stream_comes_line_by_line_and_ends_with_its_reader() {
    start_daemon
    mkfifo pipe
    throngctl events >pipe 2>said &
    local stream=$!
    grep -m 1 'join' <pipe >line &
    local reader=$!
    start_watcher seven 7
    exits_with 0 "$reader"
    grep -E '^[0-9-]{10} [0-9:]{8} ' line
    throngctl client kick 7
    exits_with 0 "$stream"
    same "$(<said)" ""
}

test_why_goes_on_after_its_sentence_and_a_games_text_is_inert() {
    start_daemon
    player=$(throngctl actor spawn /Game/Player --owner 7 name=$'\e[2J\xc2\x9b\xe2\x80\xae')
    start_watcher seven 7
    await_event seven '.event == "synced"'
    throngctl client why 7 "$player" >said
    same "$(head -n 1 said)" \
        "actor $player (/Game/Player) is relevant to client 7: the client owns it"
    grep -E '^channel +open' said
    contains "$(throngctl actor show "$player")" '"\u001B[2J\u009B\u202E"'
    contains "$(<seven.events)" '"\u001B[2J\u009B\u202E"'
}

test_each_kind_of_failure_has_its_status_and_its_json() {
    fails 3 "start one, or name its directory with --run-dir" throngctl status
    same "$(error_of throngctl status)" unreachable
    same "$(error_of throngctl stauts)" usage
    start_daemon
    fails 4 "there is no actor 98" throngctl actor show 98
    same "$(error_of throngctl actor show 98)" not_found
    fails 1 '"message":"' throngctl actor spawn /Game/Crate health=256 --json
    THRONG_RUN_DIR=elsewhere throngctl --run-dir run status
    THRONG_RUN_DIR=elsewhere throngctl actors --run-dir=run

    freeze "$daemon"
    fails 3 "throngd did not answer in 3 s" throngctl top
    kill -KILL "$daemon"
    exits_with 137 "$daemon"
    daemon=
    fails 3 "was killed, or has crashed" throngctl status
}

test_a_socket_that_is_not_for_this_user_says_who_may_use_it() {
    local humbly=()
    ((EUID != 0)) || humbly=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    "${humbly[@]}" true || skip "root cannot give up its capabilities here"
    start_daemon
    chmod 0 run/admin.sock
    fails 3 "for throngd's user and group only" "${humbly[@]}" throngctl status
}

test_top_prints_plainly_and_reads_only_what_it_shows() {
    start_daemon
    throngctl actor spawn /Game/Player --owner 7
    throngctl actor spawn /Game/Crate
    throngctl actor spawn /Game/Crate
    start_watcher eight 8
    start_watcher seven 7
    await_event seven '.event == "spawn"'
    throngctl top --sort channels >plain
    grep -E "^throngd $(status_of .listen) .* clients 2  actors 3" plain
    grep -E '^ +0  \[[| ]{10}\] +[0-9.<]+% +2 ' plain
    same "$(grep -A 3 '^clients by channels' plain | awk '{ print $1 }' | xargs)" \
        "clients CLIENT_ID 7 8"
    same "$(throngctl top --json --count 2 --interval 0.1 --view classes --sort actors |
        jq -c '[.classes[0].class, .clients]' | xargs)" "[/Game/Crate,null] [/Game/Crate,null]"
    throngctl top --count 0 --interval 0.1 | head -n 1
}

run_cases "$@"
