#!/usr/bin/env bash
# Recording a real daemon, and playing that into another.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../lib.sh"

docks=$source_dir/docs/examples/level.yaml
# Never make it anew: it holds that format 1 is read. Frame 3 has the round and crate 4 with health
# 100, and client 7 in space 3 with them. Frame 4 sets that to 40, and frame 5 spawns crate 6.
first=$source_dir/tests/system/recording/format-1.rec

start_recorder() {
    throngctl record "$@" >recorded 2>recorder.log &
    recorder=$!
    eventually grep -qs "Recording from frame" recorder.log
}

shown() {
    throngctl recording show "$1" --json | jq -rc "$2"
}

replayed() {
    throngctl replay "${@:2}" --speed 0 --json | jq -rc "$1"
}

health_of() {
    throngctl actor show "$1" --json | jq .properties.health
}

# What a client holds in the end, and the calls that it has had.
view_of() {
    jq -sSc 'reduce .[] as $e ({};
        ($e.guid | tostring) as $g
        | if $e.event == "spawn" then .[$g] = ($e | del(.frame))
          elif $e.event == "update" then .[$g].properties += $e.properties
          elif $e.event == "despawn" then del(.[$g])
          elif $e.event == "call" then .calls += [$e | del(.frame)]
          elif $e.event == "placement_destroyed" then .razed += [$e.placement]
          else . end)' "$1.events"
}

sees() {
    [[ $(view_of "$1") == "$2" ]]
}

test_a_client_of_the_replay_sees_what_the_player_saw() {
    start_daemon
    player=$(throngctl actor spawn /Game/Player --owner 7 ammo=30 name=Ada)
    gone=$(throngctl actor spawn /Game/Crate)
    throngctl actor destroy "$gone"
    read -r pier warehouse < <(throngctl level add "$docks" | cut -d ' ' -f 1 | xargs)
    throngctl actor destroy "$warehouse"
    throngctl client view 7 --actor "$player"
    start_watcher live 7 --level "$docks"
    start_recorder match.rec
    crate=$(throngctl actor spawn /Game/Crate position=5,0,0 health=9)
    throngctl actor spawn /Game/Wallet --owner 8 coins=1
    throngctl actor set "$pier" health=40
    throngctl actor call "$player" hurt by="$crate" damage=3
    throngctl actor set "$player" ammo=29 target="$crate"
    await_event live '.properties.ammo == 29'
    await_event live '.properties.health == 40'
    await_event live '.event == "placement_destroyed"'
    await_event live '.event == "call"'
    await_event live ".event == \"spawn\" and .guid == $crate"
    kill -INT "$recorder"
    exits_with 0 "$recorder"
    same "$(stat -c %a match.rec)" 600
    same "$(shown match.rec '[.cut_short, .first_actors, .later_spawns]')" "[false,3,2]"
    same "$(throngctl recording clients match.rec --json | jq .client_id | xargs)" "7 8"
    stop_daemon

    launch_daemon --dev --listen 127.0.0.1:0 --max-connections 64 --max-actors 1000
    start_watcher again 7 --level "$docks"
    await_event again '.event == "synced"'
    throngctl replay match.rec --speed 2
    eventually sees again "$(view_of live)"
    contains "$(view_of again)" "\"target\":$crate"
}

test_format_1_plays_stops_plays_twice_and_loops() {
    same "$(shown "$first" '[.format, .frames, .first_frame, .last_frame, .classes[1]]')" \
        '[1,3,3,5,"/Game/Crate"]'
    start_daemon --await-admission
    same "$(replayed '[.frames, .last_frame, .applied_per_s > 0]' "$first" --until 4)" "[2,4,true]"
    same "$(health_of 4) $(status_of .actors)" "40 2"
    fails 4 "begins at frame 3" throngctl replay "$first" --until 1
    same "$(replayed '[.frames, .lost_spawns]' "$first") $(status_of .actors)" "[3,0] 3"
    fails 4 "no actor" throngctl actor show 4

    throngctl replay "$first" --loop --json >looped &
    looper=$!
    start_watcher seven 7
    await_event seven '.event == "entered" and .space == 3'
    await_event seven '.event == "despawn"'
    fails 1 "replay is attached already" throngctl replay "$first"
    kill -TERM "$looper"
    exits_with 0 "$looper"
    same "$(jq '.passes > 1' looped)" true
}

test_a_replay_warns_of_actors_that_it_will_not_replace() {
    start_daemon
    same "$(throngctl replay "$first" --speed 0 2>&1 >/dev/null)" ""
    same "$(replayed .other_actors "$first")" 0
    throngctl actor spawn /Game/Crate
    fails 0 "has 1 other actors, which stay" throngctl replay "$first" --speed 0
    same "$(replayed .other_actors "$first" --name second)" 4
    throngctl simulation forget second
    throngctl simulation forget replay
    same "$(status_of .actors)" 1
}

test_a_file_that_is_cut_damaged_later_or_none_says_so() {
    size=$(stat -c %s "$first")
    head -c $((size - 20)) "$first" >cut.rec
    cp "$first" damaged.rec
    printf '\377' | dd of=damaged.rec bs=1 seek=$((size - 30)) conv=notrunc status=none
    cp "$first" later.rec
    printf '\2' | dd of=later.rec bs=1 seek=8 conv=notrunc status=none
    fails 1 "has format 2" throngctl replay later.rec
    fails 1 "is not a recording" throngctl replay "$example_schema"
    fails 1 "Is a directory" throngctl recording show .
    fails 3 "no throngd listens" throngctl replay "$first"
    same "$(shown cut.rec '[.cut_short, .frames]')" "[true,2]"

    start_daemon --max-actors 2
    fails 0 "cut short after 2 whole frames, and has played to the last of them, frame 4" \
        throngctl replay cut.rec --speed 0
    same "$(health_of 4)" 40
    fails 1 "played to frame 4: damaged.rec is damaged" throngctl replay damaged.rec --speed 0
    fails 0 "1 actors were not spawned" throngctl replay "$first" --speed 0
}

test_a_recorder_ends_at_its_limits_and_says_why_it_cannot_go_on() {
    echo mine >old.rec
    fails 3 "no throngd listens" throngctl record old.rec --force
    start_daemon
    fails 1 "old.rec exists" throngctl record old.rec
    same "$(<old.rec)" mine
    throngctl record old.rec --force --frames 1
    same "$(stat -c %a old.rec) $(shown old.rec .frames)" "600 1"
    throngctl record timed.rec --seconds 0.05
    fails 1 "No space left on device" throngctl record /dev/full --force

    start_recorder orphan.rec
    throngctl actor spawn /Game/Crate
    stop_daemon
    exits_with 3 "$recorder"
    contains "$(<recorder.log)" "orphan.rec is whole, but ends early"
    same "$(shown orphan.rec .cut_short)" false
}

test_a_recording_goes_through_pipes() {
    start_daemon
    throngctl actor spawn /Game/Crate
    throngctl record /dev/stdout --force --frames 1 >redirected.rec
    throngctl record - --frames 1 --json | cat >piped.rec
    same "$(shown redirected.rec .first_actors) $(shown - .first_actors <piped.rec)" "1 1"
    same "$(replayed .frames - < <(cat piped.rec))" 1
    fails 1 "a loop needs a file" throngctl replay - --loop < <(cat piped.rec)
}

run_cases "$@"
