#!/usr/bin/env bash
# rehearse.sh PACKAGE_DIRECTORY IMAGE_DIRECTORY: deploys the packages on an emulated server, and
# takes the steps of steps.sh until one fails. It needs root, and leaves its logs with the image.
set -Eeuo pipefail

here=$(dirname "$(realpath "$0")")
packages=$(realpath "$1")
image=$(realpath "$2")

# The namespace has no name, so it ends with the last of these processes.
if [[ ${3:-} != --inside ]]; then
    "$here/image.sh" "$image" "$packages"/throng{,-bench}_*.deb
    exec unshare --net "$0" "$packages" "$image" --inside
fi
if [[ -n $(ip -o link show up) ]]; then
    echo "rehearse.sh: --inside is for its own network namespace" >&2
    exit 1
fi

source "$here/../system/lib.sh"
source "$here/guest.sh"
source "$here/steps.sh"

finish() {
    local status=$? log=$image/rehearsal.log
    trap - ERR
    set +e
    exec >&3 2>&3
    cat "$work"/step-*.out >"$log"
    if ((status)) && [[ $step ]]; then
        echo "not ok $number - ${step//_/ }"
        { tail -n 60 "step-$(printf %02d "$number").out" && show_guest_logs; } 2>&1 |
            tee -a "$log" | sed 's/^/# /'
    fi
    end_jobs
    rm -rf "$work"
    echo "# $SECONDS s. What the commands printed is in $log"
    ((status == 0)) || exit 1
}

work=$(mktemp -d /tmp/throng-rehearsal.XXXXXX) # short, because a socket's path is
number=0 step=
exec 3>&1 </dev/null
trap finish EXIT
trap 'step= && exit 1' INT TERM HUP
trap 'echo "failed in ${FUNCNAME[0]:-main}: $BASH_COMMAND" >&2' ERR
cd "$work"

# The clients are the packages' own programs, unpacked here and not installed.
for deb in "$packages"/throng{,-bench}_*.deb; do
    dpkg-deb --extract "$deb" unpacked
done
PATH=$work/unpacked/usr/bin:$PATH
export THRONG_RUN_DIR=$work/far
patience_s=300

lay_network
lay_disk "$image"
start_guest intel_iommu=off
echo "1..${#steps[@]}"
for step in "${steps[@]}"; do
    number=$((number + 1)) began=$SECONDS
    "$step" >"step-$(printf %02d "$number").out" 2>&1
    echo "ok $number - ${step//_/ } # $((SECONDS - began)) s"
done
