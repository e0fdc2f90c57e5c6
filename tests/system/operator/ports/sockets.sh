#!/usr/bin/env bash
# The port's commands on kernel sockets.

# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/system/operator/ports/lib.sh
source "$(dirname "$0")/lib.sh"

start_on_two_shards() {
    start_daemon --shards 2
    udp_port=$(status_of .listen)
    udp_port=${udp_port##*:}
}

test_sockets_are_shown_with_the_kernels_drops_and_are_not_said_to_pass() {
    start_on_two_shards
    port_is '.kind == "sockets" and .counters == {rx_missed: 0} and (has("link") | not)'
    # More than a socket's buffer holds, while nothing reads it.
    freeze "$daemon"
    dd if=/dev/zero bs=60000 count=700 status=none >"/dev/udp/127.0.0.1/$udp_port"
    kill -CONT "$daemon"
    eventually port_is '.counters.rx_missed > 0 and ([.queues[] | .rx_packets, .rx_missed] | add) == 700'
    same "$(throngctl port list --json | jq -sc .)" "$(jq -c .queues show.log)"
    contains "$(throngctl port show --all)" "127.0.0.1:$udp_port"

    tested 0
    holds checks.log 'length == 5 and all(.verdict == "not tested")'
}

test_a_capture_has_the_port_or_one_client_in_both_directions() {
    local began=$EPOCHSECONDS
    start_on_two_shards
    start_watcher other 1
    echo "was here" >port.pcap
    chmod 644 port.pcap
    throngctl capture --out port.pcap --seconds 600 --json >port.log &
    capture=$!
    eventually port_is .capturing
    start_watcher chosen 2
    end_capture
    same "$(stat -c %a port.pcap)" 600
    holds port.log ".ended_by == \"signal\" and .made_up_headers and .dropped == 0 and
        .file_bytes == $(stat -c %s port.pcap)"
    dissect port "$udp_port"
    holds port.frames "all(.unix_s >= $began and .unix_s <= $EPOCHSECONDS + 1)"
    # A connection request is 1,078 bytes, of which the first is 0.
    local port
    port=$(jq 'first(.[] | select(.data | length == 2156 and startswith("00"))).ports[0]' port.frames)

    throngctl capture --client 2 --packets 12 --seconds 600 --out /dev/stdout --json 2>client.log |
        cat >client.pcap
    holds client.log '.ended_by == "packets" and .packets == 12'
    dissect client "$udp_port"
    holds client.frames "map(.ports) | unique == ([[$port, $udp_port], [$udp_port, $port]] | sort)"
}

has_grown_past() {
    (($(stat -c %s "$1") > $2))
}

test_a_capture_keeps_to_its_limits_and_follows_a_client_that_comes_back() {
    start_on_two_shards
    throngctl capture --out idle.pcap --seconds 0.05 --json >idle.log
    holds idle.log '.ended_by == "seconds" and .packets == 0 and .file_bytes == 24'

    begin_capture full --bytes 4096 --snap 100
    dd if=/dev/zero bs=500 count=40 status=none >"/dev/udp/127.0.0.1/$udp_port"
    exits_with 0 "$capture"
    holds full.log '.ended_by == "bytes" and .packets == 35'
    same "$(stat -c %s full.pcap)" $((24 + 35 * (16 + 100)))

    start_watcher first 1
    begin_capture client --client 1
    throngctl client kick 1
    eventually has_ended "$watcher"
    start_watcher second 1
    # More than was still on its way from the first connection.
    eventually has_grown_past client.pcap $(($(stat -c %s client.pcap) + 2000))
    end_capture
}

# It takes seconds, so look seldom.
capture_has_ended() {
    sleep 0.5
    port_is '.capturing == false'
}

test_a_capture_is_refused_for_a_reason_and_never_outlives_its_reader() {
    start_daemon
    echo "was here" >kept
    fails 4 "client 9 is not connected" throngctl capture --client 9 --out kept
    fails 2 "--out is missing" throngctl capture
    fails 2 "'0' is not from 1 to" throngctl capture --out kept --packets 0
    fails 1 "cannot write none/x: No such file" throngctl capture --out none/x
    fails 1 "cannot write /dev/full: No space" throngctl capture --out /dev/full
    port_is '.capturing == false'

    start_watcher client 1
    throngctl capture --out - --seconds 600 2>pipe.log | head -c 24 >/dev/null
    port_is '.capturing == false'

    begin_capture stalled 2>stalled-error.log
    fails 1 "another capture is running" throngctl capture --out kept
    same "$(<kept)" "was here"
    local stalled=$capture
    freeze "$stalled"
    eventually capture_has_ended
    begin_capture next
    kill -CONT "$stalled"
    exits_with 1 "$stalled"
    contains "$(<stalled-error.log)" "not read for 5 s"
    stop_daemon # with a capture under way
    exits_with 3 "$capture"
}

run_cases "$@"
