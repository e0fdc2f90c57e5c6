throngctl = executable('throngctl',
  'invocation.c',
  'main.c',
  'print.c',
  'token_file.c',
  'watch.c',
  dependencies: [admin_commands, client_sdk],
  install: true,
)
