#!/usr/bin/env bash
# What follows from the table of commands without a daemon: hints, help, completion and manuals.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../lib.sh"

manuals=$build_dir/control/cli/manual

# offers LINE EXPECTED: for a line whose last word has no quotes.
offers() {
    same "$(throngctl --complete "throngctl $1" "${1##*[ =]}" | xargs)" "$2"
}

test_a_mistake_is_answered_with_what_was_meant() {
    fails 2 "did you mean 'client kick'?" throngctl cleint kick 7
    fails 2 "did you mean 'client kick'?" throngctl clients kik 7
    fails 2 "did you mean 'client kick'?" throngctl kick 7
    fails 2 "did you mean 'actor list'?" throngctl list actors
    fails 2 "did you mean 'drain --cancel'?" throngctl undrain
    fails 2 "systemctl restart throng" throngctl restart
    fails 2 "did you mean 'events'?" throngctl logs
    fails 2 "did you mean 'classes'?" throngctl clases
    fails 2 "did you mean 'status'?" throngctl help statsu
    fails 2 "'client' needs one of: list, show" throngctl client 7
    fails 2 "did you mean '--json'?" throngctl --jsno status
    fails 2 "did you mean '--run-dir'?" throngctl status --rundir .
    fails 2 "did you mean 'clients'?" throngctl top --view client
    fails 2 "unknown flag '--cursor'" throngctl actor list --cursor 1
    fails 2 "unknown command '?[2J'" throngctl $'\e[2J'
    fails 2 "unknown command ''" throngctl ''
}

test_help_goes_from_nouns_to_verbs_to_flags() {
    throngctl help >all
    grep -E '^  client +list, show, ' all
    (($(wc -l <all) < 50))
    same "$(throngctl help client)" "$(throngctl client --help)"
    same "$(throngctl help clients)" "$(throngctl client help)"
    contains "$(throngctl help client)" "throngctl client why CLIENT GUID"
    same "$(throngctl actors --help)" "$(throngctl help actor list)"
    contains "$(throngctl help drain)" "[--no-wait]"
    throngctl top --interval none --help >said
    grep -e '--view VIEW .*: overview, shards' said
    grep -A 1 '^Example:' said | grep 'throngctl top --view'
}

test_every_example_in_the_manual_is_well_typed() {
    "$manuals/throng-manual" "$source_dir/docs/cli.md" cli.md
    grep -A 2 'For example:$' cli.md | sed -n 's/^    throngctl //p' | sed 's/ [|>].*//' >examples
    grep -q '^top ' examples
    # With --version the words are read, and nothing is run.
    sed 's/$/ --version/' examples | xargs -L 1 throngctl
}

test_completion_knows_nouns_verbs_flags_choices_and_files() {
    offers "cli" "words client"
    offers "--json help cla" "words class"
    offers "actors sp" "words spawn"
    offers "actor set 2 --hi" "words --hidden"
    offers "actor set 2 --no-hi" "words --no-hidden"
    offers "actor list --cu" "words"
    offers "top --view cl" "words classes clients"
    offers "top --json --sort=ban" "words bandwidth"
    offers "events --kind join,lea" "words join,leave"
    offers "drain --n" "words --no-wait"
    offers "level add " "files"
    offers "--run-dir " "directories"
    offers "client kick " "words"
}

test_the_reference_is_as_the_tables_have_it() {
    "$manuals/throng-manual" "$source_dir/docs/cli.md" cli.md
    diff "$source_dir/docs/cli.md" cli.md || fail "run: ninja -C build update-cli-docs"
    sed '/^### top$/d' cli.md >stale.md
    "$manuals/throng-manual" stale.md stale.md
    cmp cli.md stale.md
}

test_the_man_pages_are_good_roff_and_follow_the_tables() {
    command -v groff >/dev/null || skip "there is no groff"
    for page in throngctl.1 throngd.8; do
        same "$(groff -man -ww -Tascii -P-cbou "$manuals/$page" 2>&1 >"$page")" ""
    done
    grep -F 'throngctl client why CLIENT GUID' throngctl.1
    grep -A 2 -e '--tick-hz X' throngd.8 | grep -F '[30]'
}

run_cases "$@"
