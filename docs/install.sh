#!/bin/sh
# install.sh DIRECTORY: for `meson install`. The source is not installed with the pages, so a link
# into it becomes text that says where to look.
set -eu

[ -z "${MESON_INSTALL_DRY_RUN:-}" ] || exit 0
# shellcheck disable=SC2016 # these backquotes are Markdown's
sed -i -E -e 's,\[`([^]`]*)`\]\(\.\./(([^)#]*/)?\1)/?\),`\2`,g' \
    -e 's,\[([^]]*)\]\(\.\./([^)#]*)[^)]*\),\1 (`\2` in the source),g' "${DESTDIR:-}$1"/*.md
