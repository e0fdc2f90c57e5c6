#!/usr/bin/env bash
# A cluster as its operator and its backend see it.
# shellcheck source=tests/system/bus/lib.sh
source "$(dirname "$0")/lib.sh"

# await_serving NAME: by the table that the origin has sent to that edge.
await_serving() {
    eventually at "$1" says '"role":"edge","state":"serving","address"' cluster --json
}

test_an_edge_gets_more_than_max_payload_and_is_shown_and_sends_editors_to_the_origin() {
    cat >game.yaml <<END
classes:
  - {path: /Sign, always_relevant: true, properties: [{name: text, type: string, max_bytes: 9000}]}
END
    local first second sign
    printf -v first '%09000d' 1
    printf -v second '%09000d' 2
    start_nats 'max_payload: 1024'
    start_origin --schema game.yaml
    sign=$(throngctl actor spawn /Sign text="$first")
    start_edge e1 --schema game.yaml
    await_serving e1
    at e1 start_watcher seven 7
    await_lines seven.events "$first"
    throngctl actor set "$sign" text="$second"
    await_lines seven.events "$second"

    eventually says 'throng_edge_connections{edge="e1"} 1' metrics
    same "$(cluster_of '[.nats.max_payload, .counters.nats_connects, .counters.frame_bytes > 9000,
        (.appliances[] | [.name, .state, .clients, .address])]')" \
        "[1024,1,true,[\"origin\",\"serving\",0,\"$(status_of .public)\"],\
[\"e1\",\"serving\",1,\"$(at e1 status_of .public)\"]]"
    throngctl cluster | grep -E '^ +e1 +edge +serving +127.0.0.1:[0-9]+ +1 '
    same "$(at e1 throngctl health)" healthy
    ! command -v promtool >/dev/null || throngctl metrics | promtool check metrics

    at e1 fails 1 "takes no edits: go to the origin, origin," throngctl actor destroy "$sign"
    contains "$(socat -u "UNIX-CONNECT:e1/feed.sock" - | tr -d '\0')" \
        "e1 is an edge, and takes no feeds: go to the origin"
    at e1 fails 4 "client 8 is not connected to this edge" throngctl client show 8
    fails 4 "client 7 is on appliance e1" throngctl client show 7
    contains "$(throngctl client why 7 "$sign" --json)" '"relevant":true'
    throngctl client kick 7
    await_event seven '.reason == "kicked"'

    stop_daemon
    eventually at e1 says "this edge hears no origin" status
    at e1 fails 1 "not healthy" throngctl health
    daemon=$edge at e1 stop_daemon
}

# joins_by CLIENT ADDRESS...
joins_by() {
    local addresses=("${@:2}")
    throngctl token create --client-id "$1" --out "$1.token" --timeout 2 \
        "${addresses[@]/#/--address=}"
    throngctl watch --token "$1.token" --json >"$1.events" &
    await_lines "$1.events" '"connected"'
}

test_a_client_goes_past_an_appliance_that_is_full_or_draining_or_dead() {
    start_nats
    start_origin --name e1 # which takes nothing from the edge of that name
    start_edge e1 --max-connections 1
    await_serving e1
    local origin e1
    origin=$(status_of .public) e1=$(at e1 status_of .public)
    contains "$(at e1 throngctl token create --client-id 1 --out 1.token)" \
        "may connect to $e1 or $origin once"

    joins_by 1 "$e1" "$origin"
    joins_by 2 "$e1" "$origin"
    await_log "client 2 was denied: full"
    throngctl client kick 2
    at e1 throngctl drain --deadline 0
    joins_by 3 "$e1" "$origin"
    await_log "client 3 was denied: drained"
    kill -KILL "$edge"
    joins_by 4 "$e1" "$origin"
    eventually says "edge e1 has been silent" health
    contains "$(throngctl token create --client-id 5 --out 5.token)" "may connect to $origin once"
}

test_a_token_names_the_other_appliances_from_the_least_loaded() {
    start_nats
    start_origin
    start_edge e1
    await_serving e1
    start_edge e2
    local origin e1 e2
    origin=$(status_of .public) e1=$(at e1 status_of .public) e2=$(at e2 status_of .public)
    joins_by 1 "$e1"
    eventually says "may connect to $origin or $e2 or $e1 once" \
        token create --client-id 2 --out 2.token
}

# checks_at NAME: its state, problems and warnings, but for having no simulation.
checks_at() {
    at "$1" status_of '[.cluster.state, [.problems[].check],
        [.warnings[].check] - ["no_simulation"]]'
}

token_lists() {
    says "may connect to $1 once" token create --client-id 9 --out 9.token
}

test_an_edge_with_another_key_is_unhealthy_and_in_no_token_until_it_has_the_origins() {
    start_nats
    start_origin
    throngctl key create --out e1.key
    start_edge e1 --key-file e1.key
    local own theirs origin e1 cause
    own=$(at e1 throngctl key list --json | jq -r '.keys[0].fingerprint')
    theirs=$(throngctl key list --json | jq -r '.keys[0].fingerprint')
    origin=$(status_of .public) e1=$(at e1 status_of .public)
    cause="edge e1 ignores the origin's tokens: its key is $own and the origin's $theirs;"
    await_log "$cause" 2
    eventually says '"role":"edge","state":"mismatched"' cluster --json
    same "$(checks_at e1)" '["mismatched",["ignores_tokens"],[]]'
    same "$(status_of '[.healthy, .warnings[-1].check]')" '[true,"edge_mismatched"]'
    contains "$(throngctl health)" "$cause"
    contains "$(at e1 throngctl status)" "$cause"
    at e1 fails 1 "not healthy" throngctl health
    token_lists "$origin"

    at e1 throngctl key rotate --from throng.key
    await_log "edge e1 takes the origin's tokens" 2
    same "$(checks_at e1)" '["serving",[],[]]'
    token_lists "$origin or $e1"
    joins_by 1 "$e1"
}

test_an_edge_stays_healthy_through_a_rotation_and_gets_only_tokens_that_it_opens() {
    start_nats
    start_origin
    cp -p throng.key e1.key
    start_edge e1 --key-file e1.key
    await_serving e1
    local origin e1
    origin=$(status_of .public) e1=$(at e1 status_of .public)
    throngctl key create --out new.key
    throngctl key rotate --from new.key
    token_lists "$origin"
    await_log "edge e1 lacks the origin's new key" 2
    same "$(checks_at e1)" '["serving",[],["edge_mismatched"]]'
    at e1 token_lists "$e1 or $origin"

    at e1 throngctl key rotate --from new.key
    await_log "edge e1 takes the origin's tokens" 2
    throngctl key retire
    joins_by 1 "$e1"
    token_lists "$origin or $e1"
    same "$(checks_at e1)" '["serving",[],[]]'
}

test_a_kick_succeeds_only_once_the_edge_has_it() {
    start_nats
    start_origin
    start_edge e1
    await_serving e1
    at e1 start_watcher seven 7
    at e1 start_watcher eight 8
    eventually says 'throng_edge_connections{edge="e1"} 2' metrics
    throngctl client refuse 8 --reason late --json | jq -e '.client_id == 8 and .frame > 0'
    await_event eight '.reason == "refused"'

    kill -STOP "$edge"
    fails 1 "edge e1 has not answered for 3 s, so client 7 may still be" throngctl client kick 7
    kill -CONT "$edge"
    await_event seven '.event == "disconnected"'
}

test_a_displaced_edge_is_drained_and_cannot_be_told_to_serve() {
    start_nats
    start_origin
    start_edge e1
    await_serving e1
    at e1 start_watcher seven 7
    start_edge newer --name e1
    await_event seven '.reason == "drained"'
    eventually at e1 says "drained: " drain --status
    at e1 fails 1 "a newer process has the name e1" throngctl drain --cancel
    same "$(at e1 status_of '[.draining, .cluster.state]')" '[true,"out"]'
}

run_cases "$@"
