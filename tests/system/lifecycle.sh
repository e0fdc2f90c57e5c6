#!/usr/bin/env bash
# Starting and stopping throngd: its settings, its files and its secrets.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

key=00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff

test_the_sockets_are_for_owner_and_group_and_go_with_the_daemon() {
    THRONG_RUN_DIR=$PWD/made/on/demand
    umask 0
    start_daemon
    same "$(cd "$THRONG_RUN_DIR" && stat -c '%n %a' . -- * | xargs)" \
        ". 750 admin.sock 660 feed.sock 660"
    stop_daemon
    [[ ! -e $THRONG_RUN_DIR ]]
    fails 3 "no throngd listens at $THRONG_RUN_DIR/admin.sock" throngctl status
}

test_a_second_daemon_is_refused_and_harms_nothing() {
    start_daemon
    fails 1 "another throngd is running" throngd --dev --listen 127.0.0.1:0
    fails 1 "in use" env THRONG_RUN_DIR="$PWD/other" throngd --dev --listen "$(status_of .listen)"
    [[ ! -e other ]]
    start_watcher seven 7
}

test_a_daemon_starts_over_the_sockets_of_one_that_was_killed() {
    start_daemon
    local first
    first=$(status_of .world_id)
    kill -KILL "$daemon"
    exits_with 137 "$daemon"
    [[ -S $THRONG_RUN_DIR/admin.sock ]]
    start_daemon
    [[ $(status_of .world_id) != "$first" ]]
}

test_a_run_directory_that_will_not_do_is_explained() {
    mkdir run
    echo precious >run/admin.sock
    fails 1 "is in the way" throngd --dev --listen 127.0.0.1:0 --max-connections 1
    same "$(ls run) $(<run/admin.sock)" "admin.sock precious"
    fails 1 "set THRONG_RUN_DIR" env THRONG_RUN_DIR="$PWD/run/admin.sock/below" throngd --dev
    fails 1 "at most 107 bytes" env THRONG_RUN_DIR="$PWD/$key$key" throngd --dev
}

test_status_waits_for_a_daemon_that_is_yet_to_start() {
    throngctl status --wait "$patience_s" >status.txt &
    local waiter=$!
    start_daemon
    exits_with 0 "$waiter"
    grep -q "^listen  *$(status_of .listen)$" status.txt
}

test_a_config_file_and_a_key_serve_without_dev_and_the_key_stays_secret() {
    mkdir etc
    write_key_file etc/throng.key "$key"
    printf '%s\r\n' "listen: 127.0.0.1:0" "key_file: throng.key" "tick_hz: 10" "shards: 2" \
        "max_connections: 8" >etc/throngd.yaml
    launch_daemon --config etc/throngd.yaml --tick-hz 50
    same "$(status_of '[.tick_hz, (.shards | length), .classes]')" "[50,2,0]"
    start_watcher seven 7
    throngctl status --json >>daemon.log
    throngctl status >>daemon.log
    stop_daemon
    same "$(grep -ci "${key:0:16}" daemon.log)" 0
}

test_a_token_outlives_a_restart_with_the_same_key() {
    write_key_file throng.key "$key"
    start_daemon --key-file throng.key
    local address
    address=$(status_of .listen)
    throngctl token create --client-id 7 --out seven.token
    stop_daemon
    start_daemon --key-file throng.key --listen "$address"
    throngctl watch --token seven.token --json >seven.events &
    await_event seven '.event == "connected"'
}

test_a_token_carries_the_public_address_and_is_private() {
    start_daemon --public 127.0.0.2:0
    local port now
    port=$(status_of '.listen | split(":")[1]')
    same "$(status_of .public)" "127.0.0.2:$port"

    install -m 644 /dev/null seven.token
    now=$(date +%s)
    throngctl token create --client-id 7 --out seven.token --expire 5000 --json >token.json
    same "$(stat -c '%a %s' seven.token)" "600 2048"
    same "$(jq -c '[.addresses[], has("token")]' token.json)" "[\"127.0.0.2:$port\",false]"
    jq -e ".expire_unix_s - $now | . > 4990 and . < 5100" token.json
}

test_a_spinning_shard_serves_from_the_cpu_that_it_is_given() {
    local cpu
    cpu=$(grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*$')
    start_daemon --cpus "$cpu" --spin
    start_watcher seven 7
    grep -x "Cpus_allowed_list:.$cpu" "/proc/$daemon"/task/*/status
}

test_check_reads_everything_and_starts_nothing() {
    write_key_file throng.key "$key"
    contains "$(throngd --check --config "$source_dir/docs/examples/throngd.yaml" \
        --key-file throng.key --device 0000:ff:1f.7 --listen 192.0.2.10:40000)" "4 classes"
    sed 's/type: angle/type: angel/' "$example_schema" >bad.yaml
    fails 1 "bad.yaml:14: type: unknown value 'angel'; did you mean 'angle'?" \
        throngd --check --dev --schema bad.yaml
    [[ ! -e $THRONG_RUN_DIR ]]
}

test_a_daemon_that_cannot_start_says_why_and_leaves_nothing() {
    fails 2 "did you mean '--shards'?" throngd --dev --shard 2
    fails 1 "a key is needed" throngd --listen 127.0.0.1:0
    fails 1 "needs --public" throngd --dev --listen 0.0.0.0:0
    fails 1 "cannot read nowhere.yaml" throngd --dev --schema nowhere.yaml
    fails 1 net_nonesuch throngd --dev --device net_nonesuch0 --listen 192.0.2.1:40000
    fails 1 1023 throngd --dev --listen 127.0.0.1:0 --cpus 1023
    [[ ! -e $THRONG_RUN_DIR ]]
}

test_help_comes_from_the_tables() {
    throngd --help | grep -e '--tick-hz X .*\[30\]'
    throngd --help | grep -e '--no-hugepages  '
    contains "$(throngctl actor --help)" "throngctl actor set GUID [NAME=VALUE...] [--file NAME=FILE]"
    throngctl token create --help | grep -e '--expire SECONDS .*\[600\]'
    same "$(throngctl help client why)" "$(throngctl client why -h)"
    same "$(throngctl --version | cut -d ' ' -f 2)" "$(throngd --version | cut -d ' ' -f 2)"
}

run_cases "$@"
