#!/usr/bin/env bash
# links.sh takes good links, and names each kind of bad one.
set -euo pipefail
check=$(dirname "$(realpath "$0")")/links.sh
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir "$root/docs"
cat >"$root/docs/page.md" <<'EOF'
# The `live` run, [again](../README.md)

[Up](#the-live-run-again)

```sh
# a comment
```
EOF

echo '[a](docs/page.md#the-live-run-again) [b](https://example.org/#c)' >"$root/README.md"
"$check" "$root"

for link in docs/none.md docs/page.md#the-live-run docs/page.md#a-comment '#none'; do
    echo "[a](docs/page.md) [b]($link)" >"$root/README.md"
    said=$("$check" "$root") && exit 1
    [[ $said == "README.md: $link leads nowhere" ]]
done
