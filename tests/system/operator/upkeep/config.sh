#!/usr/bin/env bash
# Checking, showing and reloading the settings.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

# write_config LINE...: after those that every case has.
write_config() {
    printf '%s\n' "dev: true" "listen: 127.0.0.1:0" "schema: game.yaml" "max_connections: 8" \
        "max_actors: 100" "$@" >throngd.yaml
}

start_from_file() {
    cp "$example_schema" game.yaml
    launch_daemon --config throngd.yaml "$@"
}

# setting NAME FILTER
setting() {
    throngctl config show --json | jq -c "select(.name == \"$1\") | $2"
}

setting_is() {
    [[ $(setting "$1" .value) == "$2" ]]
}

# names_in LIST: of the result in result.json.
names_in() {
    jq -r ".$1 | map(.name) | join(\" \")" result.json
}

has_logged() {
    grep -qF "$1" daemon.log
}

rate_is() {
    [[ $(throngctl client show "$1" --json | jq .rate_bytes_per_s) == "$2" ]]
}

test_a_file_is_checked_without_a_daemon() {
    cp "$example_schema" game.yaml
    write_config
    same "$(throngctl config check throngd.yaml --json)" '{"valid":true,"classes":4,"keys":0}'
    write_config "tick_hs: 20"
    fails 1 "throngd.yaml:6: unknown key 'tick_hs'; did you mean 'tick_hz'?" \
        throngctl config check throngd.yaml
    write_config "log_level: warn"
    fails 1 "throngd.yaml:6: log_level: unknown value 'warn'; did you mean 'warning'?" \
        throngctl config check throngd.yaml
    [[ ! -e $THRONG_RUN_DIR ]]
}

test_a_reload_applies_what_it_can_and_names_the_rest() {
    write_config "silence_s: 5"
    start_from_file --sight-m 50
    start_watcher seven 7
    same "$(setting silence_s '[.value, .source, .line, .reloads]')" '[5,"file",6,true]'
    same "$(setting sight_m '[.value, .source]')" '[50,"flag"]'
    same "$(setting tick_hz '[.value, .source, .reloads]')" '[30,"default",false]'

    write_config "rate_bytes_per_s: 3000" "tick_hz: 20" "sight_m: 60" "protocol_id: 9"
    sed -i 's/cull_distance: 100/cull_distance: 90/; s|/Game/Wallet|/Game/Purse|' game.yaml
    printf '  - %s\n' '{path: /Game/Sky, always_relevant: true}' \
        '{path: /Game/Box, extends: /Game/Crate}' >>game.yaml
    local live="rate_bytes_per_s silence_s /Game/Purse /Game/Sky"
    local left="protocol_id tick_hz /Game/Crate /Game/Wallet /Game/Box"

    throngctl config check --json >result.json
    same "$(names_in would_apply); $(names_in needs_restart)" "$live; $left"
    same "$(status_of .classes) $(setting silence_s .value)" "4 5"

    throngctl config reload --json >result.json
    same "$(names_in applied); $(names_in needs_restart)" "$live; $left"
    same "$(setting tick_hz '[.value, .after_restart]')" '[30,20]'
    same "$(setting silence_s '[.value, .source]')" '[1.5,"default"]'
    eventually rate_is 7 3000
    throngctl actor spawn /Game/Sky >/dev/null
    await_event seven '.class == "/Game/Sky"'
    start_watcher eight 8 # the random key and the protocol id have stayed

    throngctl config reload --json >result.json
    same "$(names_in applied); $(names_in needs_restart)" "; $left"
    eventually has_logged "warning: tick_hz needs a restart: from 30 to 20"
}

test_sighup_reloads_and_one_that_is_refused_changes_nothing() {
    throngctl key create --out first.key >/dev/null
    throngctl key create --out second.key >/dev/null
    write_config "key_file: first.key" "admin_timeout_s: 300"
    start_from_file
    state() {
        throngctl config show --json
        throngctl key list --json
        status_of .classes
    }
    local before
    before=$(state)

    echo "  - path: /Game/New" >>game.yaml
    write_config "log_level: debug" "key_file: third.key"
    fails 1 "throngd.yaml:7: cannot read third.key" throngctl config reload
    write_config "key_file: second.key" "silence_s: never"
    kill -HUP "$daemon"
    eventually has_logged "error: the reload is refused, and nothing has changed: throngd.yaml:7"
    contains "$(throngctl health)" "the last reload was refused: throngd.yaml:7: silence_s"
    rm throngd.yaml
    mkfifo throngd.yaml
    fails 1 "not a regular file" throngctl config reload
    same "$(state)" "$before"

    rm throngd.yaml
    write_config "key_file: second.key" "admin_timeout_s: 300"
    kill -HUP "$daemon"
    eventually status_is '.classes == 5'
    eventually status_is 'all(.warnings[]; .check != "reload_refused")'
    same "$(throngctl key list --json | jq -c .keys)" \
        "$(throngctl key list --key-file second.key --json | jq -c .keys)"

    write_config "key_file: second.key" "admin_timeout_s: 0.2"
    kill -HUP "$daemon"
    eventually has_logged "admin_timeout_s is applied"
    timeout "$patience_s" socat -u "UNIX-CONNECT:$THRONG_RUN_DIR/admin.sock" -
}

test_the_log_level_is_set_until_the_next_reload() {
    write_config "log_level: warning"
    start_from_file
    start_watcher seven 7
    same "$(throngctl log level --json)" '{"level":"warning"}'
    fails 2 "did you mean 'debug'?" throngctl log level debgu
    throngctl log level debug >/dev/null
    same "$(setting log_level '[.value, .source]')" '["debug","command"]'
    start_watcher eight 8
    eventually has_logged "debug: client 8 is ready in space 0"
    same "$(grep -o 'client . joined' daemon.log)" "client 8 joined"
    throngctl config reload >/dev/null
    setting_is log_level '"warning"'
}

test_the_sockets_are_for_owner_and_group_under_a_strict_umask_too() {
    umask 077
    start_daemon
    same "$(cd "$THRONG_RUN_DIR" && stat -c '%n %a' . -- * | xargs)" \
        ". 750 admin.sock 660 feed.sock 660"
}

run_cases "$@"
