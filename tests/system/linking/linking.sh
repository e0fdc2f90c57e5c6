#!/usr/bin/env bash
# The libraries as a game links them.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../lib.sh"

# exports NM_FLAG LIBRARY
exports() {
    nm --defined-only --format=just-symbols "$1" "$build_dir/sdk/$2" | sort
}

test_static_and_shared_libraries_export_the_same_public_names_and_no_others() {
    local end names
    for end in client server; do
        names=$(exports --extern-only "libthrong-$end.a")
        contains "$names" "throng_${end}_create_sized"
        same "$(sed '/^throng_/d' <<<"$names")" ""
        same "$(exports --dynamic "libthrong-$end.so")" "$names"
    done
}

test_one_program_can_use_both_static_libraries() {
    local said
    said=$("$build_dir/tests/system/linking/listen_server")
    contains "$said" /Crate
    contains "$said" token
}

# users_of PATTERN: each of the SDKs' objects that needs such a name from outside, and the name.
users_of() {
    nm --undefined-only --print-file-name "$build_dir"/sdk/{client/libclient,server/libserver}.a |
        sed -nE "s/.*[:/]([^:/]*)\\.o: +U (__)?($1)(64|_chk)?$/\\1 \\3/p" | sort -u | xargs
}

test_only_the_allocator_turns_to_libc_for_memory() {
    local heap='[cm]alloc|realloc|reallocarray|free|.*_alloc|.*memalign|mmap'
    heap+='|strn?dup|v?asprintf|qsort.*'
    heap+='|getline|f[dr]?e?open|open_memstream|realpath|sodium_malloc|sodium_allocarray'
    same "$(users_of "$heap")" "$(echo 'base_allocator.c '{calloc,free,malloc,realloc})"
}

test_the_libraries_start_no_thread_catch_no_signal_and_print_nothing() {
    local threads='pthread_create|thrd_create|clone|v?fork|timer_create|getaddrinfo_a'
    same "$(users_of "$threads|signal|sigaction|atexit|exit|std(out|err)|v?printf|puts|syslog")" ""
}

# What only the loader writes, in .data.rel.ro, is constant.
test_the_libraries_have_no_writable_globals() {
    local symbols
    symbols=$(nm --format=sysv --defined-only "$build_dir"/sdk/libthrong-{client,server}.a)
    contains "$symbols" '|.rodata'
    same "$(awk -F '|' '$7 ~ /^(\.t?(data|bss)|\*COM)/ && $7 !~ /^\.data\.rel\.ro/ &&
        $1 !~ /^(__odr_asan|__gcov|\.L)/ { print $1 }' <<<"$symbols")" ""
}

test_each_header_compiles_alone_as_c99_and_as_cpp17() {
    local header name flags=(-fsyntax-only -pedantic -Wall -Wextra -Wconversion -Wundef -Werror
        -I "$source_dir/protocol/include" -I "$source_dir/sdk/include")
    for header in "$source_dir"/{protocol,sdk}/include/throng/*.h; do
        name=$(basename "$header" .h)
        echo "#include <throng/$name.h>" >game.c
        [[ $name != @(client|server) ]] ||
            echo "struct throng_${name}_options options = THRONG_DEFAULTS;" >>game.c
        cc -std=c99 "${flags[@]}" game.c
        c++ -std=c++17 "${flags[@]}" -x c++ game.c
    done
}

test_no_function_crashes_on_null_and_a_cpp_program_links_them_all() {
    local flags sdk=$build_dir/sdk
    read -ra flags <<<"${THRONG_LDFLAGS:-}"
    { exports --dynamic libthrong-client.so && exports --dynamic libthrong-server.so; } |
        sed 's/.*/CALL(&)/' >functions.inc
    c++ -std=c++17 -o zeros "$source_dir/tests/system/linking/zeros.cpp" "${flags[@]}" -I . \
        -I "$source_dir/protocol/include" -I "$source_dir/sdk/include" \
        -L "$sdk" -Wl,-rpath,"$sdk" -lthrong-client -lthrong-server
    ./zeros 2>calls.log
    contains "$(<calls.log)" throng_server_write
}

# A name that ends in _sized goes by that of its inline function.
test_the_reference_has_every_public_function_and_no_other() {
    {
        exports --dynamic libthrong-client.so
        exports --dynamic libthrong-server.so
        grep -rhoP 'throng_\w+(?=\([^)])' "$source_dir"/{protocol,sdk}/include
    } | sed 's/_sized$//' | grep -vx throng_getter | sort -u >public
    contains "$(<public)" throng_server_set
    grep '^|' "$source_dir/docs/sdk.md" | grep -oP 'throng_\w+(?=\(\))' | sort -u >documented
    diff public documented
}

run_cases "$@"
