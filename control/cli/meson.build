cli_sources = []
cli_dependencies = []
subdir('figures')
subdir('ports')
subdir('recording')
subdir('schema')
subdir('upkeep')

# The command line and its help, which the manuals share.
cli_language_lib = static_library('cli_language',
  'help.c',
  'invocation.c',
  'names.c',
  'outcome.c',
  dependencies: config,
)
cli_language = declare_dependency(link_with: cli_language_lib, dependencies: config)

# Any JSON as text for people.
cli_shape_lib = static_library('cli_shape',
  'cell.c',
  'shape.c',
  'table.c',
  'units.c',
  dependencies: admin_client,
)
cli_shape = declare_dependency(link_with: cli_shape_lib, dependencies: admin_client)

ncurses = dependency('ncursesw', include_type: 'system')
throngctl = executable('throngctl',
  cli_sources,
  'ask.c',
  'complete.c',
  'events.c',
  'interrupt.c',
  'level_file.c',
  'main.c',
  'out_file.c',
  'phrases.c',
  'print.c',
  'shell_line.c',
  'token_file.c',
  'top/picture.c',
  'top/ranking.c',
  'top/screen.c',
  'top/survey.c',
  'top/top.c',
  'watch.c',
  dependencies: [cli_language, cli_shape, client_sdk, ncurses, cli_dependencies, quick_start],
  install: true,
)

install_data('completion.sh',
  rename: 'throngctl',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)

subdir('manual')
