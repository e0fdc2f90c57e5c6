project('throng', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'optimization=3', 'debug=true'],
)

cc = meson.get_compiler('c')
x86_64 = host_machine.cpu_family() == 'x86_64'
windows = host_machine.system() == 'windows' # the client library alone, by mingw-w64
sdk_only = get_option('sdk_only') or windows

if host_machine.endian() != 'little'
  error('Throng reads and writes its formats in place, which needs a little-endian host')
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DTHRONG_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  '-fno-math-errno',
  '-ffp-contract=off', # a vector routine and its scalar twin must round alike
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla',
  language: 'c',
)
if get_option('b_sanitize').contains('undefined')
  # Else GCC follows the path after each failed check of a pointer, and warns of its being null.
  add_project_arguments('-fno-sanitize-recover=all', language: 'c')
endif
if windows
  # A thread there has 1 MiB of stack or less, and a game wants most of it.
  add_project_arguments('-DTHRONG_EXPORT', '-Wframe-larger-than=16384', language: 'c')
endif
if x86_64 and not sdk_only
  # DPDK's own baseline. Wider code is chosen at run time.
  add_project_arguments('-march=corei7', '-mtune=generic', language: 'c')
endif

# For programs that tests start thousands of times. With the sanitizers' libraries linked in, as
# Clang has them anyway, a short process takes a fifth less time.
quick_start = []
if cc.get_id() == 'gcc' and get_option('b_sanitize') == 'address,undefined'
  quick_start = declare_dependency(link_args: ['-static-libasan', '-static-libubsan'])
endif

libm = cc.find_library('m')
threads = dependency('threads')
sodium_dir = get_option('sodium_dir')
if sodium_dir == ''
  sodium = dependency('libsodium')
else
  sodium = declare_dependency(
    compile_args: ['-isystem', sodium_dir / 'include'],
    link_args: ['-L' + sodium_dir / 'lib', '-lsodium'],
  )
endif
sdk_needs = [sodium, libm] + (windows ? [cc.find_library('ws2_32')] : [])

root = include_directories('.')

subdir('protocol')
subdir('sdk')
if windows and get_option('tests')
  subdir('tests/system/windows')
endif
if sdk_only
  subdir_done()
endif

dpdk = dependency('libdpdk', version: '>= 22.11', include_type: 'system')
urcu = dependency('liburcu-qsbr')
ipsec_mb = x86_64 ? cc.find_library('IPSec_MB') : declare_dependency()
libevent = dependency('libevent_core')
yaml = dependency('yaml-0.1')
jansson = dependency('jansson')
libnats = dependency('libnats', version: '>= 3.4', include_type: 'system')
libsystemd = dependency('libsystemd')

subdir('dataplane')
subdir('control')
subdir('sdk/examples') # their headers are made by throngctl
subdir('hugepage-setup')
subdir('bench')
if get_option('tests')
  subdir('tests')
endif
alias_target('generated-headers', generated_headers)

install_subdir('docs',
  install_dir: get_option('datadir') / 'doc' / 'throng',
  strip_directory: true,
  exclude_files: ['install.sh'],
)
meson.add_install_script('docs/install.sh', get_option('prefix') / get_option('datadir') / 'doc' / 'throng')
