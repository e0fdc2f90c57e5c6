#!/usr/bin/env bash
# `throngctl schema gen`, games on what it writes, and the minimal pair.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../lib.sh"

every=$source_dir/tests/system/examples/every.yaml
typed=$build_dir/tests/system/examples/typed
strict=(-pedantic -Wall -Wextra -Wconversion -Werror
    -I "$source_dir/protocol/include" -I "$source_dir/sdk/include")

# The header ---------------------------------------------------------------------------------------

test_a_header_is_c99_and_cpp17_needs_no_library_and_has_nothing_writable() {
    throngctl schema gen "$every" --out every.h
    throngctl schema gen "$source_dir/docs/examples/rpg.yaml" --out rpg.h
    cat >game.c <<'EOF'
#include "every.h"
#include "every.h"
#include "rpg.h"
int odd(struct every_odd *it, enum every_red_door_state_type state, struct every_blue_door *door)
{
    return it->class_ + it->errno_ + it->uint8_t_ + it->null + it->eof + it->_2nd + it->maxHP +
           it->gr_u00f6_u00df_e + (it->a_n_m == EVERY_ODD_A_N_M_Z) + !door +
           (state == EVERY_RED_DOOR_STATE_OPEN);
}
EOF
    cc -std=c99 "${strict[@]}" -fno-pic -c game.c
    same "$(nm game.o | grep -v ' r ' | cut -d ' ' -f 2-)" "T odd"
    c++ -std=c++17 "${strict[@]}" -fsyntax-only -x c++ game.c
    sed -i 's/maxHP/maxHp/' game.c
    fails 1 maxHp cc "${strict[@]}" -fsyntax-only game.c
}

test_the_same_schema_gives_the_same_header_which_replaces_the_old_one_whole() {
    mkdir include
    echo old >include/every.h
    ln include/every.h old.h
    ln -s include/every.h link.h
    cp "$every" .
    (umask 027 && throngctl schema gen every.yaml --out link.h)
    throngctl schema gen "$every" | cmp - include/every.h
    throngctl schema gen "$every" --json | jq -j .header | cmp - include/every.h
    same "$(<old.h) $(stat -c %a include/every.h) $(ls include)" "old 640 every.h"
    [[ -L link.h ]] || fail "the link is gone"

    echo 'classes: [{path: /A, colour: red}]' >bad.yaml
    fails 1 "bad.yaml:1" throngctl schema gen bad.yaml --out old.h
    (
        trap '' XFSZ
        ulimit -f 1
        fails 1 "cannot write old.h" throngctl schema gen every.yaml --out old.h
    )
    same "$(echo old.h*) $(<old.h)" "old.h old"
    fails 1 "is the schema itself" throngctl schema gen every.yaml --out ./every.yaml
    fails 1 "not a regular file" throngctl schema gen every.yaml --out include
    fails 1 "cannot write" throngctl schema gen every.yaml --out nowhere/every.h
}

# refused PART CLASSES [FLAG...]
refused() {
    printf 'classes: [\n%b]\n' "$2" >game.yaml
    fails 1 "$1" throngctl schema gen game.yaml --out game.h "${@:3}"
    [[ ! -e game.h ]] || fail "it wrote a header"
}

test_names_that_cannot_be_told_apart_in_c_are_refused_with_their_lines() {
    refused "game.yaml:3: 'a-b' and 'a_b' on line 2 would both be a_b in C" \
        '{path: /A, properties: [{name: a_b, type: bool},\n{name: a-b, type: bool}]}'
    refused "game.yaml:2: 'x+' and 'x' on line 3" \
        '{path: /B, extends: /A, properties: [{name: x+, type: bool}]},
        {path: /A, properties: [{name: x, type: bool}]}'
    refused "would both be game_a_b" '{path: /A-B}, {path: /a_b}'
    refused "would both be GAME_A_E_UP" \
        '{path: /A, properties: [{name: e, type: enum, values: [up, Up]}]}'
    refused "would both be game_a_go_call" \
        '{path: /A, rpcs: [{name: go, to: owner}, {name: Go, to: owner}]}'
    refused "'*/' has no letter or digit" '{path: /A, properties: [{name: "*/", type: bool}]}'
    refused "would be static_cast, which C or C++ reserves" '{path: /Cast}' --prefix static
    local prefix
    for prefix in _ 9 'a*/' Game a__b throng; do
        refused "makes no prefix" '{path: /A}' --prefix "$prefix"
    done
}

# Sets $name to a few pieces, as a YAML string.
draw_name() {
    local count pieces=(a B if int _ _ _t 9 - '*/' '/*' '"' "\\" '??/' '%s' "\$M" é / spawn item)
    name=
    for ((count = 1 + RANDOM % 3; count >= 0; count--)); do
        name+=${pieces[RANDOM % ${#pieces[@]}]}
    done
    name="'$name'"
}

test_a_schema_of_random_names_compiles_or_is_refused_in_words() {
    local round text name written=0
    RANDOM=8
    for round in {1..25}; do
        text='{structs: [{name: &s @, fields: [{name: @, type: enum, values: [@, x]}]}], classes: [
            {path: @, properties: [{name: @, type: *s}, {name: @, type: array, max_count: 2,
                element: *s}, {name: @, type: collection, key: bool, max_count: 2}],
             rpcs: [{name: @, to: owner, args: [{name: @, type: bytes, max_bytes: 1}]}]},
            {path: /a/spawn}]}'
        while [[ $text == *@* ]]; do
            draw_name
            text=${text%%@*}$name${text#*@}
        done
        echo "$text" >"g$round.yaml"
        if throngctl schema gen "g$round.yaml" >>all.c 2>said; then
            written=$((written + 1))
        else
            grep -E "^throngctl: g$round.yaml:[0-9]+: .*(rename|twice|already)" said ||
                fail "$text: $(<said)"
        fi
    done
    ((written)) || fail "all were refused"
    note "$written of $round were written"
    cc -std=c99 "${strict[@]}" -fsyntax-only all.c
    c++ -std=c++17 "${strict[@]}" -fsyntax-only -x c++ all.c
}

# Games on it --------------------------------------------------------------------------------------

# hero_is PART SED_SCRIPT: what the header's hero says of a schema that was edited so.
hero_is() {
    sed "$2" "$every" >other.yaml
    fails 1 "" cmp -s other.yaml "$every"
    contains "$("$typed" check other.yaml)" "$1"
}

test_each_way_that_a_class_can_differ_is_named_or_does_no_harm() {
    hero_is fits 's/precision: 0.25/precision: 1/; s/bits: 8/bits: 9/; s/max: 99/max: 50/'
    hero_is fits 's/, condition: never//; s/multicast, reliable: true/multicast/'
    hero_is "the appliance lacks property 'story'" 's/name: story/name: tale/'
    hero_is "property 'level': its type is 'uint16' at the appliance, and 'uint8' in the header" \
        's/level, type: uint8/level, type: uint16/'
    hero_is "field 'mood': the appliance has value 'angry' where the header has 'calm'" \
        's/calm, angry/angry, calm/'
    hero_is "the header lacks value 'glad'" 's/asleep/asleep, glad/'
    hero_is "the appliance lacks field 'mesh'" '/name: mesh/d'
    hero_is "the appliance has field 'j8' where the header has 'i8'" 's/name: i8/name: j8/'
    hero_is "its max_bytes is 2001 at the appliance, and 2000" 's/2000/2001/'
    hero_is "field 'grid': element: its count is 4" 's/3, element: int16/4, element: int16/'
    hero_is "field 'paths': element: its max_count is 21" 's/max_count: 20/max_count: 21/'
    hero_is "property 'bag': key: its type is 'int32'" 's/key: int16/key: int32/'
    hero_is "property 'prices': element: its type is 'int32'" 's/element: uint32/element: int32/'
    hero_is "property 'prices': it is a set only at the appliance" 's/element: uint32, //'
    hero_is "the appliance lacks RPC 'wave'" 's/name: wave/name: bow/'
    hero_is "RPC 'answer': its to is 'server'" 's/to: owner/to: server/'
    hero_is "RPC 'offer': the appliance lacks argument 'shapes'" 's/, {name: shapes, [^]]*//'
}

# Every number of a property and of an RPC has moved, /Test/Stale differs, and /Test/Empty is gone.
test_a_game_plays_every_type_on_an_appliance_whose_schema_has_grown() {
    sed -e '/# of the pawn/a\      - {name: added, type: uint8}' \
        -e '/# of the hero/a\      - {name: added, to: owner}' \
        -e 's/health, type: uint8/health, type: uint16/; s/max_count: 5/max_count: 6/' \
        -e 's/points, type: uint8/points, type: int8/; /Test.Empty/d' "$every" >grown.yaml
    write_key_file zeros.key "$(printf '%064d' 0)"
    start_daemon --schema grown.yaml --key-file zeros.key --protocol-id 5 --tick-hz 120
    "$typed" play "$(status_of .listen)" >said
    local stale="class /Test/Stale is not as in the generated header"
    local types="at the appliance, and 'uint8' in the header"
    diff - said <<EOF
a /Test/Flat is no /Test/Pawn
value: paths: element: its length is at most 20, not 21
$stale: property 'health': its type is 'uint16' $types
the appliance has no class /Test/Empty: give throngd the header's schema
$stale: property 'marks': its max_count is 6 at the appliance, and 5 in the header
$stale: RPC 'hurt': argument 'points': its type is 'int8' $types
EOF
}

test_a_careful_process_drops_the_one_call_that_crashes_the_game() {
    write_key_file zeros.key "$(printf '%064d' 0)"
    start_daemon --key-file zeros.key
    "$build_dir/tests/system/examples/poison" "$(status_of .listen)" >said
    diff - said <<EOF
plain: crashed
plain: crashed
careful: crashed
plain: finished
1110111111111111
EOF
}

test_a_token_that_could_not_work_is_not_issued() {
    "$typed" tokens >said
    local line part parts=(key reserved '1 to 32' '1 to 32' 'address 2' 0.0.0.0:1 127.0.0.1:0
        timeout_s 'not 257' NULL)
    for part in "${parts[@]}"; do
        read -r line
        contains "$line" "$part"
    done <said
}

test_the_minimal_pair_plays_in_under_80_lines_each() {
    local from=$source_dir/sdk/examples/minimal built=$build_dir/sdk/examples/minimal
    (($(wc -l <"$from/client.c") < 80 && $(wc -l <"$from/simulation.c") < 80)) || fail "too long"
    start_daemon --schema "$from/demo.yaml"
    "$built/minimal-simulation" 2>simulation.log &
    throngctl token create --client-id 7 --out seven.token
    same "$(timeout "$patience_s" "$built/minimal-client" seven.token | xargs)" \
        "kicks: 0, x: 0.0 kicks: 1, x: 2.0 kicks: 2, x: 4.0 kicks: 3, x: 6.0"
    throngctl token create --client-id 100 --out hundred.token
    fails 1 refused "$built/minimal-client" hundred.token
}

run_cases "$@"
