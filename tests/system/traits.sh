#!/usr/bin/env bash
# Each trait, hiding and viewer, set with throngctl and seen by real clients.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

# start_scene: client 7 watches from the origin, and holds $thing.
start_scene() {
    cat >game.yaml <<'END'
classes:
  - path: /Thing
    relevant_timeout_s: 0
    properties: &properties
      - {name: position, type: vec3, role: location}
      - {name: count, type: uint8}
      - {name: target, type: actor}
      - {name: aim, type: uint8, condition: autonomous_only}
      - {name: spin, type: uint8, condition: simulated_or_physics}
      - {name: extra, type: uint8, condition: custom}
      - {name: plan, type: uint8, condition: group_only}
  - {path: /Slow, update_hz: 0.001, properties: *properties}
END
    start_daemon --schema game.yaml
    start_watcher seven 7
    throngctl client view 7 --at 0,0,0
    thing=$(throngctl actor spawn /Thing position=10,0,0 aim=1 spin=2 extra=3 plan=4)
    held "$thing" in_range
}

last_lifecycle_event_is() {
    jq -se "map(select(.guid == $1).event | select(endswith(\"spawn\"))) | last == \"$2\"" \
        seven.events >/dev/null 2>&1
}

# held GUID RULE, and dropped GUID RULE: by that rule, and the client comes to agree.
held() {
    same "$(rule_for 7 "$1")" "$2"
    eventually last_lifecycle_event_is "$1" spawn
}

dropped() {
    same "$(rule_for 7 "$1")" "$2"
    eventually last_lifecycle_event_is "$1" despawn
}

test_spaces_groups_and_hiding_each_keep_an_actor_from_a_client() {
    start_scene
    throngctl actor set "$thing" --space 4294967295
    dropped "$thing" other_space
    throngctl client set 7 --space 4294967295
    held "$thing" in_range
    throngctl actor set "$thing" --groups 0x8000000000000001
    dropped "$thing" other_groups
    throngctl client set 7 --groups 0x8000000000000000
    held "$thing" in_range
    throngctl actor hide "$thing" 7
    dropped "$thing" hidden_from_client
    throngctl actor unhide "$thing" 7
    held "$thing" in_range
    throngctl actor set "$thing" --hidden
    dropped "$thing" hidden
    throngctl actor set "$thing" --no-hidden
    held "$thing" in_range
}

test_a_cull_distance_or_a_second_viewer_brings_a_far_actor_near() {
    start_scene
    far=$(throngctl actor spawn /Thing position=900,0,0 --cull-distance 1000)
    held "$far" in_range
    throngctl actor set "$far" --cull-distance 0
    dropped "$far" out_of_range
    throngctl client view 7 --at 890,0,0 --viewer 3
    held "$far" in_range
    held "$thing" in_range
    throngctl client view 7 --actor none --viewer 3
    dropped "$far" out_of_range
}

test_links_carry_relevancy_and_why_names_the_actor_that_decided() {
    start_scene
    far=$(throngctl actor spawn /Thing position=900,0,0 --parent "$thing")
    held "$far" in_range
    same "$(throngctl client why 7 "$far" --json | jq .decided_by)" "$thing"
    same "$(throngctl client why 7 "$thing" --json | jq .decided_by)" null
    contains "$(throngctl client why 7 "$far")" "client 7, by the answer for actor $thing: it is within"
    throngctl actor set "$far" --parent none --owner-actor "$thing"
    dropped "$far" out_of_range
    throngctl actor set "$far" --uses-owner-relevancy
    held "$far" in_range
    throngctl actor set "$thing" --owner 7
    held "$far" owned
    throngctl client view 7 --actor "$thing"
    throngctl actor set "$far" --owner-actor none --instigator "$thing"
    held "$far" instigated
}

test_a_loop_through_both_kinds_of_link_is_refused() {
    start_scene
    child=$(throngctl actor spawn /Thing --parent "$thing")
    last=$(throngctl actor spawn /Thing --owner-actor "$child")
    fails 1 "parent: actor $last would close a loop" throngctl actor set "$thing" --hidden --parent "$last"
    same "$(rule_for 7 "$thing")" in_range
    throngctl actor set "$thing" --instigator "$last"
    throngctl actor destroy "$child"
    throngctl actor set "$thing" --parent "$last"
}

test_traits_switch_proxies_and_conditions() {
    start_scene
    has_event seven '.event == "spawn" and .proxy == null and (.properties | keys) == ["count", "position", "spin", "target"]'
    throngctl actor set "$thing" --owner 7 --autonomous
    await_event seven ".event == \"proxy\" and .guid == $thing and .proxy == \"autonomous\""
    await_event seven '.properties == {aim: 1, spin: null}'
    throngctl actor set "$thing" --physics
    await_event seven '.properties == {spin: 2}'
    throngctl actor set "$thing" --custom
    await_event seven '.properties == {extra: 3}'
    throngctl client set 7 --groups 6
    throngctl actor set "$thing" --secret-groups 2
    await_event seven '.properties == {plan: 4}'
    throngctl actor set "$thing" --no-autonomous
    await_event seven '.event == "proxy" and .proxy == "simulated"'
    throngctl actor spawn /Thing --owner 7 --autonomous
    await_event seven '.event == "spawn" and .proxy == "autonomous"'
}

test_a_reference_resolves_when_its_target_comes_and_not_after_it_goes() {
    start_scene
    late=$(throngctl actor spawn /Thing --hidden)
    throngctl actor set "$thing" target="$late"
    await_event seven ".properties.target == $late"
    same "$(grep -c resolved seven.events)" 0
    throngctl actor set "$late" --no-hidden
    await_event seven ". == {event: \"resolved\", guid: $thing, property: \"target\", target: $late}"
    throngctl actor hide "$late" 7
    await_event seven '.event == "resolved" and .target == null'
}

test_force_and_sleep_send_a_slow_actor_at_once() {
    start_scene
    slow=$(throngctl actor spawn /Slow)
    held "$slow" in_range
    throngctl actor set "$slow" count=1 --force
    await_event seven '.properties.count == 1'
    throngctl actor set "$slow" count=2
    throngctl actor set "$slow" --sleep
    await_event seven '.properties.count == 2'
}

test_a_clients_own_rate_limits_what_it_is_sent() {
    cat >game.yaml <<'END'
classes: [{path: /Page, properties: [{name: text, type: string, max_bytes: 900}], only_relevant_to_owner: true}]
END
    start_daemon --schema game.yaml --rate-bytes-per-s 2000000
    for _ in 1 2 3 4; do
        throngctl actor spawn /Page --owner 7 text="$(printf '%900s' '')"
    done
    throngctl client set 7 --rate-bytes-per-s 2000
    start_watcher seven 7
    eventually status_is '.counters.saturated > 0'
}

run_cases "$@"
