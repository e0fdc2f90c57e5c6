#!/usr/bin/env bash
# Changing the key of tokens under a running daemon.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

old=00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff
new=f0e1d2c3b4a5968778695a4b3c2d1e0ff0e1d2c3b4a5968778695a4b3c2d1e0f

write_keys() {
    printf '%s\n' "$@" >throng.key
}

# issue NAME CLIENT_ID
issue() {
    throngctl token create --client-id "$2" --out "$1.token" >>said.log
}

connects() {
    throngctl watch --token "$1.token" --json >"$1.events" &
    await_event "$1" '.event == "connected"'
}

is_taken_for_forged() {
    local before
    before=$(status_of .counters.drop_token_forged)
    throngctl watch --token "$1.token" --json >"$1.events" &
    eventually status_is ".counters.drop_token_forged > $before"
    kill $!
    same "$(events_of "$1" 'select(.event == "connected")')" "[]"
}

no_key_was_printed() {
    throngctl status --json >>said.log
    same "$(cat said.log daemon.log | grep -ci -e "${old:8:16}" -e "${new:8:16}")" 0
}

test_a_whole_rotation_loses_no_connection() {
    write_keys "$old"
    start_daemon --key-file throng.key --shards 2
    start_watcher seven 7
    issue in_time 8
    issue too_late 9

    write_keys "$new" "$old"
    same "$(throngctl key reload --json | tee -a said.log)" '{"keys":2}'
    issue during 10
    issue after 11
    connects in_time
    connects during

    write_keys "$new"
    same "$(throngctl key reload | tee -a said.log)" "keys that open tokens: 1"
    connects after
    is_taken_for_forged too_late

    throngctl actor spawn /Game/Player --owner 7 >/dev/null
    await_event seven '.event == "spawn"'
    same "$(status_of '[.connections, .control.joins]')" "[4,4]"
    no_key_was_printed
}

# refused PART: a reload fails so.
refused() {
    fails 1 "$1" throngctl key reload
    throngctl key reload 2>>said.log || true
}

test_a_bad_file_is_refused_and_changes_nothing() {
    write_keys "$old"
    start_daemon --key-file throng.key
    issue before 7

    write_keys "$new" "${old:2}"
    refused "throng.key: line 2 is not a key of 64 hex digits"
    write_keys "$new" "$old" "$old"
    refused "one or two keys"
    write_keys
    refused "one or two keys"
    rm throng.key
    refused "cannot read throng.key: No such file"
    mkfifo throng.key
    refused "not a regular file"

    connects before
    start_watcher later 8
    no_key_was_printed
}

test_a_random_key_cannot_be_reloaded() {
    start_daemon
    fails 1 "started without --key-file" throngctl key reload
}

run_cases "$@"
