#!/usr/bin/env bash
# layout.sh ROOT: checks what each folder includes, and where DPDK appears. Prints each violation.
set -euo pipefail
cd "$1"
export LC_ALL=C

shared='protocol/.*|throng/(model|types)\.h'
sdk_public='throng/.*'
dataplane_public='dataplane/((port/|net/)?[^/]*|connection/fast_cipher)\.h'
control_public='control/[^/]*/[^/]*\.h'

# Sets $allowed to which of the project's headers a file may include. The first match counts.
find_rule() {
    case $1 in
    protocol/*) allowed="$shared" ;;
    dataplane/*) allowed="$shared|dataplane/.*" ;;
    control/cli/*) allowed="$shared|$dataplane_public|control/.*|$sdk_public" ;;
    control/*) allowed="$shared|$dataplane_public|control/.*" ;;
    sdk/server/state/*) allowed="$shared|$sdk_public|sdk/server/state/.*" ;;
    sdk/server/socket/*) allowed="$shared|$sdk_public|sdk/server/(socket/.*|server\.h)" ;;
    sdk/*) allowed="$shared|$sdk_public|sdk/.*" ;;
    hugepage-setup/*) allowed="$shared|$dataplane_public|control/.*|hugepage-setup/.*" ;;
    bench/*) allowed="$shared|$sdk_public|$dataplane_public|$control_public|bench/.*" ;;
    tests/*) allowed='.*' ;;
    *) allowed= ;;
    esac
}

may_use_dpdk='^(dataplane/port/|dataplane/loop\.c$|control/daemon/|bench/|tests/)'
io_headers='^(unistd\.h|fcntl\.h|poll\.h|sys/epoll\.h|event2/.*)$'
violations=0

violation() {
    echo "$*"
    violations=$((violations + 1))
}

# check_include FILE LINE DIRECTIVE
check_include() {
    local where=$1:$2 pattern='([<"])([^>"]*)'
    [[ $3 =~ $pattern ]] || return 0
    local bracket=${BASH_REMATCH[1]} header=${BASH_REMATCH[2]}

    # A schema beside the file stands for the header that is generated from it.
    [[ $header == */* || ! -f ${1%/*}/${header%.h}.yaml ]] || return 0
    # An example is for copying, so it names its own headers as a game would.
    [[ $header == */* || $1 != sdk/examples/* || ! -f ${1%/*}/$header ]] || return 0
    if [[ $header == *..* || ($bracket == '"' && ! -f $header) ]]; then
        violation "$where: $header is not a path from the project's root"
    elif [[ -f $header || $header == throng/* ]]; then
        find_rule "$1"
        [[ $header =~ ^($allowed)$ ]] || violation "$where: this folder may not include $header"
    elif [[ $1 == protocol/* && $header =~ $io_headers ]]; then
        violation "$where: protocol does no I/O, and may not include $header"
    fi
}

# Meson makes its private directory first, so a build that is just being set up is left out too.
mapfile -t files < <(find . -type d \( -name '.?*' -o -name meson-private -o -name node_modules \
    -o -exec test -e '{}/meson-private' \; \) -prune -o -name '*.[ch]' -printf '%P\n' | sort)

for file in "${files[@]}"; do
    find_rule "$file"
    [[ $allowed ]] || violation "$file: the layout has no rule for this folder"
done

while IFS=: read -r file line text; do
    check_include "$file" "$line" "$text"
done < <(grep -HnE '^\s*#\s*include' "${files[@]}" </dev/null)

while IFS=: read -r file line text; do
    [[ ! $file =~ $may_use_dpdk ]] || continue
    violation "$file:$line: DPDK ($text) stays in the ports, the loop, start-up and the benchmark"
done < <(grep -HnoE '\b(rte|RTE)_\w+' "${files[@]}" </dev/null)

((violations == 0))
