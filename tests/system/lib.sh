# shellcheck shell=bash
# What system tests share. A test file sources this, defines functions named test_*, and ends with
# `run_cases "$@"`, which speaks TAP. To run some cases by hand:
#
#   THRONG_BUILD_DIR=build tests/system/FILE.sh test_this test_that
#
# A case runs under `set -e` in an empty directory, with a THRONG_RUN_DIR of its own. Whatever it
# started in the background is ended after it. (`! command` does not trip `set -e`: use `fails`.)

source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build_dir=$(realpath "${THRONG_BUILD_DIR:-$source_dir/build}")
PATH=$build_dir/control/daemon:$build_dir/control/cli:$PATH
example_schema=$source_dir/docs/examples/schema.yaml
patience_s=30 # a bound for a loaded machine; nothing waits this long and passes
# Commands that the daemon and the watchers are started through. Each must end in an exec.
daemon_host=()
watcher_host=()
nats_starts=0

fail() {
    echo "failed: $*" >&2
    exit 1
}

skip() {
    echo "$*" >"$case_dir/.skipped"
    exit 0
}

# note TEXT: shown under the case's verdict, also when it passes.
note() {
    echo "$*" >>"$case_dir/.notes"
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || fail "expected '$2' in '$1'"
}

# fails STATUS PART COMMAND...: it exits with STATUS, and says PART on standard error.
fails() {
    local expected=$1 part=$2 status=0 said
    shift 2
    said=$(timeout "$patience_s" "$@" 2>&1 >/dev/null) || status=$?
    [[ $status == "$expected" ]] || fail "'$*' exited with $status, not $expected: $said"
    contains "$said" "$part"
}

# eventually COMMAND...: waits until it succeeds. A look starts processes, so in a long wait they
# come less often.
eventually() {
    local deadline=$((SECONDS + patience_s)) pauses_s=(0.02 0.02 0.03 0.04 0.05 0.07 0.1) looks=0
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep "${pauses_s[looks++]:-${pauses_s[-1]}}"
    done
}

has_ended() {
    ! kill -0 "$1" 2>/dev/null
}

is_frozen() {
    ! grep -qs '^State:\s*[^TZ[:space:]]' /proc/"$1"/task/*/status
}

# freeze PID: one thread takes the signal, and the others run on until it has had a CPU.
freeze() {
    kill -STOP "$1"
    eventually is_frozen "$1"
}

# exits_with STATUS PID: waits for a background process.
exits_with() {
    local status=0
    eventually has_ended "$2"
    wait "$2" || status=$?
    [[ $status == "$1" ]] || fail "process $2 exited with $status, not $1"
}

# The daemon ---------------------------------------------------------------------------------------

# write_key_file FILE LINE...: closed to other users, as the daemon wants it.
write_key_file() {
    (umask 077 && printf '%s\n' "${@:2}" >"$1")
}

daemon_is_ready() {
    has_ended "$daemon" && fail "throngd has exited"
    throngctl status >/dev/null 2>&1
}

# launch_daemon FLAG...: exactly these flags. Sets $daemon to its pid, and logs to daemon.log.
launch_daemon() {
    "${daemon_host[@]}" throngd "$@" 2>>daemon.log &
    daemon=$!
    eventually daemon_is_ready
}

# start_daemon [FLAG...]: a small one on a free port, with the example schema. Later flags win.
# shellcheck disable=SC2120
start_daemon() {
    launch_daemon --dev --listen 127.0.0.1:0 --schema "$example_schema" \
        --max-connections 64 --max-actors 1000 "$@"
}

# stop_daemon [SIGNAL]: it must exit with 0, and leave no file.
# shellcheck disable=SC2120
stop_daemon() {
    kill -"${1:-TERM}" "$daemon"
    exits_with 0 "$daemon"
    daemon=
    same "$(ls -A "$THRONG_RUN_DIR" 2>/dev/null)" ""
}

# status_of FILTER: a part of the status, by jq.
status_of() {
    throngctl status --json | jq -rc "$1"
}

# status_is CONDITION: for `eventually status_is '.connections == 2'`.
status_is() {
    [[ $(status_of "$1") == true ]]
}

# NATS ---------------------------------------------------------------------------------------------

nats_is_ready() {
    has_ended "$nats" && fail "nats-server has exited"
    grep -qs 'Server is ready' "$1"
}

# launch_nats PORT [LINE...]. Debian has the program in a directory that is only on root's PATH.
launch_nats() {
    local stem=nats-$((++nats_starts))
    printf '%s\n' "listen: '127.0.0.1:$1'" "${@:2}" >"$stem.conf"
    PATH=$PATH:/usr/sbin nats-server --config "$stem.conf" 2>"$stem.log" &
    nats=$!
    nats_log=$stem.log
    eventually nats_is_ready "$nats_log"
    nats_url=nats://$(sed -n 's/.*Listening for client connections on //p' "$nats_log")
}

# start_nats [LINE...]: one more, on a free port of loopback, with these lines of configuration.
# Sets $nats to its pid, $nats_url and $nats_log.
# shellcheck disable=SC2120
start_nats() {
    launch_nats -1 "$@"
}

stop_nats() {
    kill -KILL "$nats"
    wait "$nats" 2>/dev/null || true
}

# restart_nats [LINE...]: on the port of the last one, which it stops if that still runs.
# shellcheck disable=SC2120
restart_nats() {
    has_ended "$nats" || stop_nats
    launch_nats "${nats_url##*:}" "$@"
}

# Clients ------------------------------------------------------------------------------------------

# has_event NAME CONDITION: one of the events in NAME.events meets it.
has_event() {
    jq -se "any(.[]; $2)" "$1.events" >/dev/null 2>&1
}

await_event() {
    eventually has_event "$@"
}

# rule_for CLIENT GUID: what `client why` says decides.
rule_for() {
    throngctl client why "$1" "$2" --json | jq -r .rule
}

# events_of NAME FILTER: what jq makes of its events, on one line.
events_of() {
    jq -sc "map($2)" "$1.events"
}

# start_watcher NAME CLIENT_ID [FLAG...]: connects it. Sets $watcher to its pid, and writes
# NAME.events.
start_watcher() {
    throngctl token create --client-id "$2" --out "$1.token" >/dev/null
    "${watcher_host[@]}" throngctl watch --token "$1.token" --json "${@:3}" \
        >"$1.events" 2>"$1.log" &
    # shellcheck disable=SC2034
    watcher=$!
    await_event "$1" '.event == "connected"'
}

# Running cases ------------------------------------------------------------------------------------

end_jobs() {
    local pid
    for pid in $(jobs -p); do
        kill -KILL "$pid" 2>/dev/null || true
    done
    wait 2>/dev/null
}

run_case() {
    trap end_jobs EXIT
    trap 'exit 1' TERM
    trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
    set -Eeuo pipefail
    cd "$case_dir"
    export THRONG_RUN_DIR=$case_dir/run
    daemon=
    "$1"
    # So every case also holds that the daemon lived, and under ASan that it leaked nothing.
    [[ -z $daemon ]] || stop_daemon
}

run_cases() {
    local cases=("$@") number=0 failures=0 name title
    (($#)) || mapfile -t cases < <(compgen -A function test_)
    trap 'kill $! 2>/dev/null; wait; rm -rf "$case_dir"; exit 1' INT TERM
    echo "1..${#cases[@]}"
    for name in "${cases[@]}"; do
        # Short, because a socket's path is.
        case_dir=$(mktemp -d /tmp/throng-test.XXXXXX)
        title="$((++number)) - $(tr _ ' ' <<<"${name#test_}")"
        run_case "$name" >"$case_dir/case.log" 2>&1 &
        if ! wait $!; then
            echo "not ok $title"
            find "$case_dir" -maxdepth 1 \( -name '*.log' -o -name '*.events' \) \
                -exec tail -v -n 30 {} + | sed 's/^/# /'
            failures=$((failures + 1))
        elif [[ -e $case_dir/.skipped ]]; then
            echo "ok $title # SKIP $(<"$case_dir/.skipped")"
        else
            echo "ok $title"
        fi
        [[ ! -e $case_dir/.notes ]] || sed 's/^/# /' "$case_dir/.notes"
        rm -rf "$case_dir"
    done
    ((failures == 0))
}
