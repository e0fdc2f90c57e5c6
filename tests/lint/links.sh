#!/usr/bin/env bash
# links.sh ROOT: checks that each link of the README and of docs/ leads to a file, and to a heading
# in it if it names one. Prints each that does not.
# shellcheck disable=SC2016 # the backticks are Markdown's
set -euo pipefail
cd "$1"
declare -A headings
faults=0 links=0

# prose PAGE: its lines outside blocks of code.
prose() {
    sed '/^```/,/^```/d' "$1"
}

# anchors PAGE: those of its headings, as GitHub makes them.
anchors() {
    prose "$1" | sed -En '/^#+ /{s/^#+ //; s/\]\([^)]*\)//g; s/[^[:alnum:]_ -]//g; s/ /-/g; s/.*/\L&/p}'
}

leads_somewhere() {
    local page=$1 file=${2%%#*} anchor=${2#*#}
    if [[ $file ]]; then file=$(dirname "$page")/$file; else file=$page; fi
    [[ -e $file ]] || return 1
    [[ $2 == *'#'* ]] || return 0
    [[ ${headings[$file]:-} ]] || headings[$file]=$'\n'$(anchors "$file")$'\n'
    [[ ${headings[$file]} == *$'\n'"$anchor"$'\n'* ]]
}

for page in README.md docs/*.md; do
    while read -r link; do
        links=$((links + 1))
        [[ $link == *://* ]] || leads_somewhere "$page" "$link" ||
            { echo "$page: $link leads nowhere" && faults=$((faults + 1)); }
    done < <(prose "$page" | grep -oP '\]\(\K[^)]+')
done
((links > 0 && faults == 0))
