#!/usr/bin/env bash
# Shows that layout.sh catches each kind of violation, and lets pass what the layout allows.
set -euo pipefail

check=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/layout.sh
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
status=0

put() {
    mkdir -p "$tree/$(dirname "$1")"
    echo "$2" >"$tree/$1"
}

# expect passes|fails FILE TEXT
expect() {
    local said outcome=passes
    put "$2" "$3"
    said=$("$check" "$tree") || outcome=fails
    rm "$tree/$2"
    if [[ $outcome != "$1" || ($outcome == fails && $said != "$2:"*) ]]; then
        echo "layout.sh $outcome on '$3' in $2: $said"
        status=1
    fi
}

for header in protocol/feed.h sdk/server/{server,state/roster}.h \
    control/world/{world,builder/draft}.h \
    dataplane/{shard,port/port,connection/fast_cipher,connection/table,replication/pack}.h; do
    put "$header" ''
done

put sdk/game.yaml ''
put sdk/examples/rules.h ''

expect passes sdk/examples/a.c '#include "rules.h"'
expect fails sdk/server/a.c '#include "core.h"'
expect passes sdk/a.c '#include "game.h"'
expect fails sdk/server/a.c '#include "game.h"'
expect passes sdk/server/api/a.c '#include "sdk/server/state/roster.h"'
expect fails sdk/server/state/a.c '#include "sdk/server/server.h"'
expect fails sdk/server/socket/a.c '#include "sdk/server/state/roster.h"'
expect passes protocol/a.c '#include <throng/types.h>'
expect fails protocol/a.c '#include <throng/client.h>'
expect fails protocol/a.c '#include "dataplane/shard.h"'
expect fails protocol/a.c '#include <unistd.h>'
expect passes dataplane/a.c '#include "protocol/feed.h"'
expect fails dataplane/a.c '#include "control/world/world.h"'
expect fails dataplane/a.c '  #  include <control/world/world.h>'
expect fails dataplane/a.c '#include "protocol/../control/world/world.h"'
expect fails dataplane/a.c '#include "shard.h"'
expect passes control/world/a.c '#include "dataplane/shard.h"'
expect passes control/daemon/a.c '#include "dataplane/port/port.h"'
expect passes control/daemon/a.c '#include "dataplane/connection/fast_cipher.h"'
expect fails control/world/a.c '#include "dataplane/connection/table.h"'
expect fails control/world/a.c '#include <throng/server.h>'
expect passes control/cli/a.c '#include <throng/client.h>'
expect fails control/cli/a.c '#include "sdk/server/server.h"'
expect fails sdk/server/a.c '#include "dataplane/shard.h"'
expect passes bench/a.c '#include "control/world/world.h"'
expect fails bench/a.c '#include "control/world/builder/draft.h"'
expect fails bench/a.c '#include "dataplane/replication/pack.h"'
expect passes hugepage-setup/a.c '#include "dataplane/port/port.h"'
expect fails hugepage-setup/a.c '#include "dataplane/replication/pack.h"'
expect passes tests/a.c '#include "dataplane/replication/pack.h"'
expect fails elsewhere/a.c ''

expect passes dataplane/port/a.c '#include <rte_ethdev.h>'
expect passes dataplane/loop.c 'rte_pause();'
expect fails dataplane/replication/a.c 'rte_prefetch0(next);'
expect fails control/world/a.c 'RTE_DIM(items)'
expect fails sdk/client/a.c '#include <rte_memcpy.h>'
expect fails protocol/a.h '#include <rte_common.h>'
exit "$status"
