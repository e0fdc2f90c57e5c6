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

# logged TEXT [TIMES]
logged() {
    (($(grep -cF -- "$1" daemon.log) >= ${2:-1}))
}

# says PART ARGUMENT...: throngctl does. It costs less than jq, for waiting.
says() {
    [[ $(throngctl "${@:2}") == *"$1"* ]]
}

# cluster_of FILTER
cluster_of() {
    throngctl cluster --json | jq -rc "$1"
}
