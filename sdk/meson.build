sdk_includes = include_directories('include')

# What the project's own programs and tests link, with the internal names in reach.
subdir('client')
sdk_ends = {'client': client_lib}
if not windows
  subdir('server')
  sdk_ends += {'server': server_lib}
endif

# What games link. Each library holds the protocol's code too, so that a game needs just one, and
# libsodium. An archive shows even hidden names to the linker, so it is made of one object in which
# they are local. The rest are weak, because both archives have those of <throng/types.h>.
objcopy = find_program('objcopy')
sealing = ['--wildcard', '--localize-hidden', '--weaken-symbol=throng_*']
if windows
  # COFF has no visibility, and a game's program must not export what the DLL does.
  sealing = ['--wildcard', '--keep-global-symbol=throng_*', '--remove-section=.drectve']
endif
sdk_archives = []
sdk_shared_libs = []
foreach end, lib : sdk_ends
  name = 'throng-' + end
  shared = shared_library(name,
    link_whole: lib,
    dependencies: sdk_needs,
    version: meson.project_version(),
    install: true,
  )
  sdk_shared_libs += shared
  import('pkgconfig').generate(shared,
    description: 'The @0@ SDK of Throng'.format(end),
    libraries_private: sdk_needs,
  )
  joined = custom_target(
    input: lib,
    output: end + '-joined.o',
    command: [
      cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
  sealed = custom_target(
    input: joined,
    output: name + '.o',
    command: [objcopy, sealing, '@INPUT@', '@OUTPUT@'],
  )
  sdk_archives += static_library(name, sealed, install: true)
endforeach

install_subdir('include/throng', install_dir: get_option('includedir'))
subdir('cmake')
