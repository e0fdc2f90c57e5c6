#!/usr/bin/env bash
# tour.sh PAGE: checks that each file that the page links to exists, and that each `function()` in
# a row of a table is defined in the row's last file. Prints each that is not.
set -euo pipefail
cd "$(dirname "$1")"
page=$(basename "$1")
faults=0 functions=0

fault() {
    echo "$page: $*"
    faults=$((faults + 1))
}

# A definition begins in the first column, and a semicolon does not come before its brace.
defines() {
    grep -Pzq "(?m)^\\w[^\\n;=]*\\b$2\\([^;{]*\\)\\n\\{" "$1"
}

while IFS= read -r line; do
    file='' rest=$line
    while [[ $rest =~ \]\(([^\)#]+)[^\)]*\)(.*) ]]; do
        file=${BASH_REMATCH[1]} rest=${BASH_REMATCH[2]}
        [[ $file == *://* || -e $file ]] || fault "there is no file $file"
    done
    [[ $line == '|'* && -f $file ]] || continue
    while [[ $line =~ \`([a-z_0-9]+)\(\)\`(.*) ]]; do
        name=${BASH_REMATCH[1]} line=${BASH_REMATCH[2]}
        functions=$((functions + 1))
        defines "$file" "$name" || fault "$file does not define $name()"
    done
done <"$page"
((functions > 0)) || fault "no table names a function"
((faults == 0))
