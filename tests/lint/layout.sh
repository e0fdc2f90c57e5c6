#!/usr/bin/env bash
# layout.sh ROOT: checks what each folder includes, and where DPDK appears. Prints each violation.
set -euo pipefail
cd "$1"

shared='protocol/.*|throng/(model|types)\.h'
sdk_public='throng/.*'
dataplane_public='dataplane/((port/|net/)?[^/]*|connection/fast_cipher)\.h'
control_public='control/[^/]*/[^/]*\.h'

# Which of the project's headers a file may include. The first match counts.
allowed_in() {
    case $1 in
    protocol/*) echo "$shared" ;;
    dataplane/*) echo "$shared|dataplane/.*" ;;
    control/cli/*) echo "$shared|$dataplane_public|control/.*|$sdk_public" ;;
    control/*) echo "$shared|$dataplane_public|control/.*" ;;
    sdk/server/state/*) echo "$shared|$sdk_public|sdk/server/state/.*" ;;
    sdk/server/socket/*) echo "$shared|$sdk_public|sdk/server/(socket/.*|server\.h)" ;;
    sdk/*) echo "$shared|$sdk_public|sdk/.*" ;;
    hugepage-setup/*) echo "$shared|$dataplane_public|control/.*|hugepage-setup/.*" ;;
    bench/*) echo "$shared|$sdk_public|$dataplane_public|$control_public|bench/.*" ;;
    tests/*) echo '.*' ;;
    esac
}

may_use_dpdk='^(dataplane/port/|dataplane/loop\.c$|control/daemon/|bench/|tests/)'
io_headers='^(unistd\.h|fcntl\.h|poll\.h|sys/epoll\.h|event2/.*)$'
violations=0

violation() {
    echo "$*"
    violations=$((violations + 1))
}

# check_include FILE LINE ALLOWED DIRECTIVE
check_include() {
    local where=$1:$2 allowed="^($3)\$" pattern='([<"])([^>"]*)'
    [[ $4 =~ $pattern ]] || return 0
    local bracket=${BASH_REMATCH[1]} header=${BASH_REMATCH[2]}

    # A schema beside the file stands for the header that is generated from it.
    [[ $header == */* || ! -f ${1%/*}/${header%.h}.yaml ]] || return 0
    # An example is for copying, so it names its own headers as a game would.
    [[ $header == */* || $1 != sdk/examples/* || ! -f ${1%/*}/$header ]] || return 0
    if [[ $header == *..* || ($bracket == '"' && ! -f $header) ]]; then
        violation "$where: $header is not a path from the project's root"
    elif [[ -f $header || $header == throng/* ]]; then
        [[ $header =~ $allowed ]] || violation "$where: this folder may not include $header"
    elif [[ $1 == protocol/* && $header =~ $io_headers ]]; then
        violation "$where: protocol does no I/O, and may not include $header"
    fi
}

check_file() {
    local allowed line text
    allowed=$(allowed_in "$1")
    [[ $allowed ]] || violation "$1: the layout has no rule for this folder"
    while IFS=: read -r line text; do
        check_include "$1" "$line" "$allowed" "$text"
    done < <(grep -nE '^\s*#\s*include' "$1")

    [[ ! $1 =~ $may_use_dpdk ]] || return 0
    while IFS=: read -r line text; do
        violation "$1:$line: DPDK ($text) stays in the ports, the loop, start-up and the benchmark"
    done < <(grep -noE '\b(rte|RTE)_\w+' "$1")
}

while IFS= read -r file; do
    check_file "$file"
done < <(find . -type d \( -name '.?*' -o -exec test -e '{}/meson-info' \; \) -prune \
    -o -name '*.[ch]' -printf '%P\n' | sort)
((violations == 0))
