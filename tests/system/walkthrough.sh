#!/usr/bin/env bash
# The first command lines that anyone types, and what they print.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

has_started_or_ended() {
    has_ended "$daemon" || throngctl status >/dev/null 2>&1
}

start_as_typed() {
    cp "$1" game.yaml
    THRONG_RUN_DIR=$(TMPDIR=$PWD mktemp -d)
    throngd --dev --listen 127.0.0.1:40000 --schema game.yaml 2>daemon.log &
    daemon=$!
    eventually has_started_or_ended
    if has_ended "$daemon"; then
        contains "$(<daemon.log)" "in use"
        launch_daemon --dev --listen 127.0.0.1:0 --schema game.yaml
    fi
}

# type_lines PAUSE: runs `PAUSE seven CONDITION` where a person would see an event.
type_lines() {
    throngctl status --wait 10 --json >status.json
    crate=$(throngctl actor spawn /Game/Crate position=10,0,0 health=100)
    throngctl token create --client-id 7 --out seven.token
    throngctl watch --token seven.token --json >seven.events &
    watcher=$!
    "$1" seven '.event == "synced"'
    throngctl client view 7 --at 0,0,0
    "$1" seven '.event == "spawn"'
    throngctl actor set "$crate" health=40
    "$1" seven '.event == "update"'
    throngctl actor spawn /Game/Player --owner 7 ammo=30 target="$crate"
    "$1" seven '.class == "/Game/Player"'
    throngctl client why 7 "$crate" >why.txt
    throngctl actor destroy "$crate"
    "$1" seven '.event == "despawn"'
}

# walk_through SCHEMA PLAYER_PROPERTIES
walk_through() {
    start_as_typed "$1"
    type_lines await_event
    throngctl client kick 7
    exits_with 1 "$watcher"

    same "$(jq -c '[.actors, .connections, (.shards | length)]' status.json)" "[0,0,1]"
    same "$crate" 2
    contains "$(<why.txt)" "is relevant to client 7: it is within its cull distance (10 away"
    diff - seven.events <<END
{"event":"connected"}
{"event":"entered","space":0}
{"event":"synced"}
{"event":"spawn","guid":2,"class":"/Game/Crate","properties":{"position":[10,0,0],"health":100}}
{"event":"update","guid":2,"properties":{"health":40}}
{"event":"spawn","guid":4,"class":"/Game/Player","properties":{"position":[0,0,0],"yaw":0,$2}}
{"event":"resolved","guid":4,"property":"target","target":2}
{"event":"despawn","guid":2,"reason":"destroyed"}
{"event":"resolved","guid":4,"property":"target","target":null}
{"event":"disconnected","reason":"kicked"}
END
}

test_the_command_lines_work_with_the_example_schema() {
    walk_through "$example_schema" '"stance":"standing","health":0,"ammo":30,"name":"","target":2'
}

test_the_command_lines_work_with_a_games_own_schema() {
    local schema=$source_dir/../shared/game.yaml
    [[ -r $schema ]] || skip "there is no $schema"
    walk_through "$schema" '"health":0,"ammo":30,"name":"","target":2'
}

holds_only_the_player() {
    jq -se 'map(select(.event == "spawn").guid) - map(select(.event == "despawn").guid) == [4]' \
        seven.events >/dev/null
}

test_the_command_lines_work_when_pasted_all_at_once() {
    start_as_typed "$example_schema"
    type_lines true
    eventually holds_only_the_player
}

run_cases "$@"
