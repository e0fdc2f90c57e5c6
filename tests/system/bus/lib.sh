# shellcheck shell=bash
# What the tests of the bus share.
# shellcheck source=tests/system/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# at NAME COMMAND...: with that appliance's run directory. The origin has the case's own.
at() {
    THRONG_RUN_DIR=$case_dir/$1 "${@:2}"
}

# start_origin [FLAG...]
# shellcheck disable=SC2120
start_origin() {
    write_key_file throng.key "$(printf '%064d' 1)"
    start_daemon --key-file throng.key --role origin --nats "$nats_url" "$@"
}

# start_edge NAME [FLAG...]: sets $edge to its pid.
start_edge() {
    local origin=$daemon
    at "$1" start_daemon --key-file throng.key --role edge --name "$1" --nats "$nats_url" "${@:2}"
    # shellcheck disable=SC2034
    edge=$daemon
    daemon=$origin
}

# await_lines FILE TEXT [COUNT]: these waits are long, and polling would cost more than the rest.
await_lines() {
    local found count=${3:-1}
    found=$(timeout "$patience_s" grep -cF -m "$count" -- "$2" <(tail -Fn +1 -s 0.1 "$1")) || true
    [[ $found == "$count" ]] || fail "gave up waiting for '$2' in $1"
}

# await_log TEXT [COUNT]
await_log() {
    await_lines daemon.log "$@"
}

# says PART ARGUMENT...: throngctl does. It costs less than jq, for waiting.
says() {
    [[ $(throngctl "${@:2}") == *"$1"* ]]
}

# cluster_of FILTER
cluster_of() {
    throngctl cluster --json | jq -rc "$1"
}
