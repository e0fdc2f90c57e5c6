#!/usr/bin/env bash
# fuzz.sh PROGRAMS CORPUS SECONDS TARGET...: runs each, and prints a line of figures for it.
# fuzz.sh --list: names the targets. `./run fuzz` builds them and calls this.
set -euo pipefail

# How many inputs each tries when SECONDS is 0.
declare -A brief_runs=(
    [frames]=100000 [handshake]=1500 [to_appliance]=700 [to_client]=10000 [feed]=2000 [admin]=1000
    [cluster]=400
)

if [[ $1 == --list ]]; then
    printf '%s\n' "${!brief_runs[@]}" | sort
    exit
fi
programs=$1 corpus=$2 seconds=$3
shift 3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}

# By name, since the order in a directory differs between machines.
list() {
    local IFS=, files=("$1"/*)
    echo "${files[*]}"
}

fuzz() {
    local target=$1 seeds=$scratch/$1 log=$corpus/$1.log began=$SECONDS
    # The entropic schedule would take half of the time, with so many edges on every path.
    local options=(-max_len=8192 -timeout=60 -print_funcs=0 -entropic=0
        -artifact_prefix="$corpus/$1-")
    mkdir -p "$seeds" "$corpus/$target"
    if ((seconds)); then
        options+=(-max_total_time="$seconds" "$corpus/$target")
    else
        # Compared values include addresses, and reloading goes by the clock: either would make one
        # run differ from the next.
        options+=(-seed=1 -runs="${brief_runs[$target]}" -use_cmp=0 -use_memmem=0 -reload=0)
    fi

    if ! { "$programs/$target" --write-seeds "$seeds" &&
        "$programs/$target" "${options[@]}" -seed_inputs="$(list "$seeds")"; } >"$log" 2>&1; then
        grep -av '^#[0-9]' "$log" | cut -c -300 | tail -n 100 >&2
        echo "fuzz: $target failed. To replay a saved input: $programs/$target FILE" >&2
        return 1
    fi
    awk -v target="$target" -v seconds=$((SECONDS - began)) '
        /^INFO: Loaded .* PC tables/ { all = substr($6, 2) }
        $2 == "DONE" { printf "%-13s %7d %11d %7d of %-6d %9d\n",
                              target, seconds, substr($1, 2), $4, all, $6 }' "$log"
}

printf '%-13s %7s %11s %17s %9s\n' target seconds executions 'edges reached' features
status=0 running=()
for target; do
    if ((seconds)); then
        fuzz "$target" || status=1 # with the machine to itself
    else
        fuzz "$target" &
        running+=($!)
    fi
done
for pid in "${running[@]}"; do
    wait "$pid" || status=1
done
exit "$status"
