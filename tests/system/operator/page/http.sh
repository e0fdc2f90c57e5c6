#!/usr/bin/env bash
# The HTTP server: whom it answers, with what, and that no peer can hold it up.

# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

# start_server [FLAG...]: sets $http to its address.
start_server() {
    start_daemon --http 127.0.0.1:0 "$@"
    http=$(status_of .http)
}

# fetch PATH [CURL_FLAG...]: prints the status, and leaves the files `headers` and `body`.
fetch() {
    curl -s --noproxy '*' --max-time "$patience_s" -D headers -o body -w '%{http_code}' "${@:2}" \
        "http://$http$1"
}

# answers STATUS PART PATH [CURL_FLAG...]
answers() {
    same "$(fetch "${@:3}")" "$1"
    grep -qaF -- "$2" body || fail "expected '$2' from $3, got: $(head -c 300 body)"
}

is_healthy() {
    [[ $(fetch /health) == 200 ]]
}

# Sets $peer to a new connection.
dial() {
    exec {peer}<>"/dev/tcp/${http%:*}/${http#*:}"
}

# chart QUERY FILTER: what jq makes of the first line of a map.
chart() {
    same "$(fetch "/v1/map?$1")" 200
    head -n 1 body | jq -c "$2"
}

# The NetGUID, x and y of each mark in the last map.
marks() {
    paste <(tail -n +2 body | od -Anv -w20 -tu4 | awk '{print $1}') \
        <(tail -n +2 body | od -Anv -w20 -tf4 | awk '{print $3, $4}') | xargs
}

test_it_answers_only_its_own_hosts_and_only_reads() {
    local host method
    start_server --http-hosts game.example,ops.example
    for host in localhost LOCALHOST:8080 "$http" 192.0.2.7 '[::1]:9940' ops.example:443; do
        answers 200 '<title>Throng' / -H "Host: $host"
    done
    answers 200 healthy /health --http1.0 -H Host:
    for host in evil.example localhost.evil.example 127.0.0.1.evil.example game.exampl \
        game.example,ops.example localhost:80@evil.example '[::1].evil.example'; do
        answers 403 http_hosts /metrics -H "Host: $host"
    done
    answers 403 "other sites" /v1/map -H 'Sec-Fetch-Site: cross-site' -H 'Sec-Fetch-Dest: image'
    answers 200 '<title>' / -H 'Sec-Fetch-Site: cross-site' -H 'Sec-Fetch-Dest: document'

    for method in POST PUT DELETE OPTIONS TRACE; do
        answers 405 read-only /v1/status -X "$method"
    done
    contains "$(<headers)" "Allow: GET, HEAD"
    same "$(fetch / -H "X-Long: $(printf '%20000s' x | tr ' ' x)")" 400
    answers 404 "no such path" /../meson.build --path-as-is

    dial
    printf 'HEAD / HTTP/1.0\r\nOrigin: http://evil.example\r\n\r\n' >&"$peer"
    local said
    said=$(timeout "$patience_s" cat <&"$peer")
    contains "$said" "Content-Security-Policy: default-src 'none'; script-src 'self'"
    contains "$said" "X-Content-Type-Options: nosniff"
    [[ $said != *Access-Control* && $said != *'<html'* ]] || fail "it said too much: $said"
}

test_it_serves_the_figures_and_the_map() {
    local crate player
    start_server
    crate=$(throngctl actor spawn /Game/Crate position=10,-20,5 health=9)
    player=$(throngctl actor spawn /Game/Player position=300,40,0)
    throngctl actor spawn /Game/Crate position=1,2,3 --space 4 >/dev/null
    throngctl actor spawn /Game/Round >/dev/null

    answers 200 'throng_actors 4' /metrics
    contains "$(<headers)" "version=0.0.4"
    same "$(grep -c '^# TYPE' body)" "$(throngctl metrics | grep -c '^# TYPE')"
    answers 200 '"health":9' "/v1/actor?guid=$crate"
    answers 200 'throng_actors 4' '/metrics?verbose'
    answers 400 "NAME=VALUE" '/v1/map?space'
    answers 404 "no actor 999" '/v1/actor?guid=999'
    answers 404 "not connected" '/v1/channels?client_id=7'
    answers 400 "guid: it is missing" '/v1/why?client_id=7'
    answers 400 "client_id: " '/v1/client?client_id=%ff%1b'
    answers 200 '[{"space":0,"actors":2},{"space":4,"actors":1}]' /v1/spaces

    same "$(chart '' '[.bounds, [.classes[].class]]')" \
        '[[10,-20,300,40],["/Game/Crate","/Game/Player"]]'
    same "$(marks)" "$crate 10 -20 $player 300 40"
    same "$(chart within=100,0,400,50 .bounds)" '[300,40,300,40]'
    same "$(marks)" "$player 300 40"
    same "$(chart space=4 .bounds)" '[1,2,1,2]'
    same "$(chart space=5 .classes)" '[]'
    answers 400 "within: " '/v1/map?within=1,2,nan,4'
    answers 400 "the highest is 4294967295" '/v1/map?space=4294967296'
}

test_health_fails_in_a_drain_and_while_control_is_silent() {
    start_server --no-http-page
    eventually is_healthy
    answers 404 "http_page is off" /
    answers 404 "http_page is off" /v1/map

    # A socket that takes calls and never answers stands in for a control thread that hangs.
    mv run/admin.sock run/real.sock
    socat -u UNIX-LISTEN:run/admin.sock,fork,unlink-close=0 OPEN:asked,creat,append &
    eventually socat -u /dev/null UNIX-CONNECT:run/admin.sock
    answers 503 "the control thread did not answer in 1 s" /health
    mv run/real.sock run/admin.sock
    eventually is_healthy

    start_watcher seven 7
    throngctl drain --no-wait >/dev/null
    answers 503 '"check":"draining"' /health
}

add_forest() {
    awk 'BEGIN {
        print "name: forest\nplacements:"
        for (i = 0; i < 24000; i++)
            printf "- {path: t%d, class: /Game/Crate, values: {position: \"%d,%d,0\"}}\n",
                i, i % 200, i / 200
    }' >forest.yaml
    throngctl level add forest.yaml >/dev/null
}

is_hung_up_on() {
    local status=0
    timeout "$patience_s" cat <&"$1" >/dev/null 2>&1 || status=$?
    ((status != 124))
}

test_health_is_answered_while_others_have_every_admin_connection() {
    local idlers=()
    start_server --admin-timeout-s 3600
    until [[ $(throngctl status 2>&1) == *"at most 32 connections"* ]]; do
        ((${#idlers[@]} < 200)) || fail "there seems to be no limit"
        for _ in {1..8}; do
            socat -u "UNIX-CONNECT:$THRONG_RUN_DIR/admin.sock" - &
            idlers+=($!)
        done
    done
    eventually is_healthy
    answers 200 'throng_healthy 1' /metrics
    fails 1 "at most 32 connections" throngctl status
}

test_a_large_world_is_sampled_and_stalled_peers_hold_up_nothing() {
    local player first i
    start_server --max-actors 30000
    add_forest
    player=$(throngctl actor spawn /Game/Player --owner 7 position=-500,0,0)
    same "$(chart '' '.classes | map([.actors, .marks > 15000 and .marks < 20000, .marks == 1])')" \
        '[[24000,true,false],[1,false,true]]'
    same "$(tail -n +2 body | wc -c)" "$(head -n 1 body | jq '[.classes[].marks] | add * 20')"
    same "$(chart within=0,0,99.5,99.5 '.classes[] | [.actors, .marks]')" '[10000,10000]'

    # socat closes its own half once it has asked.
    same "$(fetch /v1/map)" 200
    printf 'GET /v1/map HTTP/1.0\r\n\r\n' | socat -t "$patience_s" - "TCP:$http" >whole
    cmp <(tail -c 100000 body) <(tail -c 100000 whole)

    # It asks for more than the sockets' buffers hold, and reads nothing.
    dial
    first=$peer
    printf 'GET /v1/map HTTP/1.1\r\nHost: localhost\r\n\r\n%.0s' {1..60} >&"$first"
    start_watcher seven 7
    throngctl actor set "$player" health=33
    await_event seven '.properties.health == 33'
    eventually is_healthy

    dial
    first=$peer
    for ((i = 0; i < 70; i++)); do
        dial
        printf 'GET / HT' >&"$peer"
    done
    answers 200 '<title>' / # at once, and not when they have timed out
    is_hung_up_on "$first"
}

test_dev_serves_none_and_a_taken_port_is_refused() {
    start_server
    THRONG_RUN_DIR=$PWD/other fails 1 "cannot serve HTTP at $http: Address already in use" \
        throngd --dev --listen 127.0.0.1:0 --max-connections 64 --max-actors 1000 --http "$http"
    stop_daemon
    start_daemon
    same "$(status_of .http)" null
}

test_the_demo_names_its_page_and_keeps_running() {
    TMPDIR=$PWD "$build_dir/bench/throng-bench" demo --clients 10 --port socket --keep-running \
        >demo.log 2>&1 &
    local demo=$!
    eventually grep -q mismatches demo.log
    http=$(sed -n 's|.*http://\([^/]*\)/.*|\1|p' demo.log)
    same "$(chart '' '.classes[0].actors')" 10
    kill -INT "$demo"
    exits_with 0 "$demo"
}

run_cases "$@"
