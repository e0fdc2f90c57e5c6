#!/usr/bin/env bash
# few_drivers.sh COMMAND...: runs it where DPDK has only the drivers that the tests use.
#
# DPDK loads every driver that is installed, and libdpdk-dev brings over a hundred. That is half of
# the time that throngd takes to start. To hide them takes root: anyone else runs with them all.
set -euo pipefail

folders=(/usr/lib/*/dpdk/pmds-*)
if [[ ${1:-} != --inside ]]; then
    if [[ -d ${folders[0]} ]] && unshare --mount true 2>/dev/null; then
        exec unshare --mount "$0" --inside "$@"
    fi
    exec "$@"
fi

# The working directory stays on the folder that the mount covers. It is the mount of this process
# and its children alone.
(cd "${folders[0]}" && mount -t tmpfs -o mode=755 none "$PWD" &&
    cp -a -t "$PWD" librte_{bus_{pci,vdev},mempool_ring}.so* \
        librte_net_{af_packet,af_xdp,memif,null,ring,tap}.so*)
exec "${@:2}"
