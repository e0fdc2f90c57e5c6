#!/usr/bin/env bash
# What goes wrong around the programs: their streams, their files' permissions and their sockets.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

test_what_is_printed_to_a_closed_stream_gets_into_no_file() {
    start_daemon
    throngctl actor spawn /Game/Crate
    throngctl record match.rec --seconds 0.05 <&- 2>&-
    same "$(throngctl recording show match.rec --json | jq -c '[.cut_short, .first_actors]')" \
        "[false,1]"
    fails 1 "Bad file descriptor" bash -c 'exec throngctl status >&-'
    fails 1 "No space left on device" bash -c 'exec throngd --dev --check >/dev/full'
}

test_a_daemon_without_streams_gives_their_numbers_to_nothing_else() {
    throngd --dev --listen 127.0.0.1:0 --max-connections 8 --max-actors 8 <&- >&- 2>&- &
    daemon=$!
    eventually daemon_is_ready
    same "$(readlink "/proc/$daemon/fd/"{0,1,2} | sort -u)" /dev/null
}

test_a_log_that_can_take_no_more_ends_nothing_and_the_events_stay() {
    head -c 4096 /dev/zero >daemon.log
    daemon_host=(prlimit --fsize=4096)
    start_daemon
    start_watcher seven 7
    contains "$(throngctl events --no-follow --kind join --json)" '"client_id":7'
    stop_daemon
    same "$(stat -c %s daemon.log)" 4096
}

test_a_file_that_is_not_for_this_user_says_whose_it_is() {
    local humbly=() rights=-dac_override,-dac_read_search me
    ((EUID != 0)) || humbly=(setpriv --bounding-set "$rights" --inh-caps "$rights")
    "${humbly[@]}" true || skip "root cannot give up its capabilities here"
    me=$(id -un) || skip "this user has no name"
    mkdir etc
    throngctl key create --out etc/throng.key
    start_daemon --key-file etc/throng.key
    local check=("${humbly[@]}" throngd --key-file etc/throng.key --check)

    chmod 200 etc/throng.key
    fails 1 "Permission denied to user $me; it has owner $me, group" "${check[@]}"
    fails 1 "and mode 200" "${check[@]}"
    chmod 600 etc/throng.key etc
    fails 1 "; etc has owner $me" "${check[@]}"
    chmod 500 etc
    fails 1 "/etc has owner $me" "${humbly[@]}" throngctl key rotate
    chmod 700 etc
}

run_cases "$@"
