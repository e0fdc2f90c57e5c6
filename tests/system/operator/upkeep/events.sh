#!/usr/bin/env bash
# The stream of events, and readers of it and of the log that stall.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

# past FILTER [FLAG...]
past() {
    throngctl events --no-follow --last 1000 --json "${@:2}" | jq -sc "map($1)"
}

# Each is an event of the kind `daemon`.
set_level_often() {
    for ((i = 0; i < $1; i++)); do
        echo '{"version":1,"command":"log level","level":"info"}'
    done | socat -t "$patience_s" - "UNIX-CONNECT:$THRONG_RUN_DIR/admin.sock" >/dev/null
}

test_events_are_streamed_and_kept_and_can_be_picked() {
    start_daemon --max-connections 1
    throngctl events --json >all.events &
    await_event all '.kind == "daemon"'
    start_watcher seven 7
    throngctl token create --client-id 8 --out eight.token >/dev/null
    fails 1 denied throngctl watch --token eight.token
    throngctl client kick 7
    printf '\x0b\0\0\0\x01THRONGFD\x01\0' |
        socat -t "$patience_s" - "UNIX-CONNECT:$THRONG_RUN_DIR/feed.sock" >/dev/null
    throngctl config reload >/dev/null
    throngctl drain >/dev/null

    await_event all '.message // "" | startswith("drained")'
    same "$(events_of all .kind | jq -r 'join(" ")')" \
        "daemon join denial leave feed feed reload drain drain"
    same "$(past .)" "$(events_of all .)"
    same "$(past '.time_unix_s - now | fabs < 600' | jq all)" true
    same "$(past '[.kind, .reason]' --client 7)" '[["join",null],["leave","kicked"]]'
    same "$(past '[.client_id, .reason]' --level warning)" '[[8,"full"]]'
    same "$(past .kind --kind reload,join --kind denial --last 2)" '["denial","reload"]'
    contains "$(throngctl events --no-follow --kind leave)" kicked
    fails 2 "did you mean 'leave'?" throngctl events --kind leaves
}

test_readers_that_stall_miss_some_and_hold_up_nobody() {
    local pipe
    mkfifo log.pipe
    exec {pipe}<>log.pipe
    throngd --dev --listen 127.0.0.1:0 --schema "$example_schema" --max-connections 8 \
        --max-actors 100 --admin-timeout-s 300 2>log.pipe &
    daemon=$!
    eventually daemon_is_ready
    throngctl events --json >slow.events &
    local reader=$!
    await_event slow '.kind == "daemon"'
    freeze "$reader"

    # More than the pipe and the log's queue hold together.
    set_level_often 3000
    start_watcher seven 7
    throngctl actor spawn /Game/Round >/dev/null
    await_event seven '.event == "spawn"'

    kill -CONT "$reader"
    await_event slow '.kind == "join"'
    # What it got and what it missed add up, but for the log's own word on its lost lines.
    same "$(events_of slow 'select(.kind == "gap" or .message == "the log level is now info")
        | .missed // 1' | jq -c '[add >= 3000, add < 3030, max > 1]')" "[true,true,true]"
    cat <&"$pipe" >daemon.log &
    eventually grep -q "lines were dropped, since the log was not read" daemon.log
}

run_cases "$@"
