listen_server = executable('listen_server', 'listen_server.c',
  include_directories: [protocol_includes, sdk_includes],
  link_with: sdk_archives,
  dependencies: [sodium, libm],
)
test('linking', find_program('linking.sh'),
  protocol: 'tap',
  suite: 'system',
  env: system_env,
  depends: [listen_server, sdk_shared_libs],
)
