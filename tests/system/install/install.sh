#!/usr/bin/env bash
# What `meson install` gives, and that the Debian packages take all of it.
# shellcheck source=tests/system/install/lib.sh
source "$(dirname "$0")/lib.sh"

debian_libdir=lib/x86_64-linux-gnu

# Into ./usr, laid out as for Debian whatever the build's prefix.
install_here() {
    stage
    mv "stage$prefix" usr
    same "$(find stage ! -type d)" ""
    [[ $libdir != "$debian_libdir" ]] || return 0
    mkdir -p "usr/$debian_libdir"
    mv "usr/$libdir"/{libthrong-*,cmake,pkgconfig} "usr/$debian_libdir"
}

# The files that debian/*.install name, once for each time that they are named.
packaged_files() {
    local pattern found
    while read -r pattern _; do
        [[ $pattern == usr/* ]] || continue
        mapfile -t found < <(compgen -G "$pattern")
        ((${#found[@]})) || fail "nothing is installed as $pattern"
        find "${found[@]}" ! -type d
    done < <(cat "$source_dir"/debian/*.install)
}

test_each_installed_file_is_in_one_package() {
    install_here
    packaged_files | sort >packaged
    find usr ! -type d | sort | diff - packaged
}

test_an_installation_has_programs_with_manuals_a_service_and_sdks_that_link() {
    install_here
    local program version flags
    version=$(sed -nE '1s/^throng \((.*)\).*/\1/p' "$source_dir/debian/changelog")
    for program in bin/throngd bin/throngctl bin/throng-bench sbin/throng-setup; do
        same "$("usr/$program" --version)" "${program#*/} $version"
        contains "$(cat usr/share/man/man?/"${program#*/}".?)" "Throng $version"
    done
    contains "$(<usr/share/man/man1/throng-bench.1)" '\-\-clients N'
    contains "$(<usr/lib/systemd/system/throng.service)" "$prefix/bin/throngd"
    ls usr/lib/systemd/system/throng-setup.service usr/lib/sysusers.d/throng.conf \
        usr/share/bash-completion/completions/{throngctl,throng-setup} \
        usr/share/doc/throng/{deployment.md,examples/{alerts,throngd}.yaml}

    read -ra flags < <(PKG_CONFIG_PATH=usr/$debian_libdir/pkgconfig pkg-config --cflags --libs \
        --define-variable={prefix=usr,libdir="usr/$debian_libdir"} throng-client throng-server)
    cc -o game "$source_dir/tests/system/linking/listen_server.c" "${flags[@]}" \
        -Wl,--allow-shlib-undefined # a sanitizer's names
}

test_every_link_of_the_installed_pages_leads_to_an_installed_file() {
    local link count=0
    stage
    cd "stage$prefix/share/doc/throng"
    while read -r link; do
        [[ $link == *://* || -e $link ]] || fail "a page links to $link"
        count=$((count + 1))
    done < <(grep -ohP '\]\(\K[^)#]+' ./*.md | sort -u)
    ((count > 20)) || fail "only $count links were found"
}

# The installation is not where it was configured to be, so its files must find each other.
test_a_cmake_project_elsewhere_links_both_sdks_shared_and_static() {
    stage
    cp "$source_dir"/tests/system/{install/CMakeLists.txt,linking/listen_server.c} .
    LDFLAGS=${THRONG_LDFLAGS:-} cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/stage$prefix"
    cmake --build out
    contains "$(out/shared)" /Crate
    contains "$(readelf --dynamic out/shared)" libthrong-server.so
    contains "$(out/static)" /Crate
    same "$(readelf --dynamic out/static | sed -n /libthrong/p)" ""
}

run_cases "$@"
