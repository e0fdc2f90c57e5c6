#!/usr/bin/env bash
# Shows that tour.sh catches a file or a function that is gone.
# shellcheck disable=SC2016 # the backticks are Markdown's
set -euo pipefail

check=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/tour.sh
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
status=0

cat >"$tree/a.c" <<'END'
void declared(void);

static bool defined(int first,
                    int second)
{
    called();
}
END

# expect WORDS ROW: what it says of a page with that row. No words: it passes.
expect() {
    local said outcome=0
    echo "$2" >"$tree/page.md"
    said=$("$check" "$tree/page.md") || outcome=1
    if [[ $said != *"$1"* ]] || ((outcome != (${#1} > 0))); then
        echo "tour.sh says '$said' of $2"
        status=1
    fi
}

expect '' '| [see](page.md#top) | `defined()` | [a](a.c) |'
expect 'there is no file b.c' '| step | `defined()` | [b](b.c) |'
expect 'a.c does not define declared()' '| step | `defined()`, `declared()` | [a](a.c) |'
expect 'a.c does not define called()' '| step | `called()` | [a](a.c) |'
expect 'a.c does not define fined()' '| step | `fined()` | [a](a.c) |'
expect 'no table names a function' '| step | defined | [a](a.c) |'
exit $status
