server_libs = both_libraries('throng-server',
  'calls.c', 'catalogue.c', 'change.c', 'clients.c', 'commit.c', 'core.c', 'initial.c', 'orders.c',
  'receive.c', 'roster.c', 'socket.c', 'traits.c',
  objects: protocol_lib.extract_all_objects(recursive: false),
  include_directories: [protocol_includes, sdk_includes],
  dependencies: [sodium, libm],
  version: meson.project_version(),
  install: true,
)
server_sdk = declare_dependency(
  link_with: server_libs.get_static_lib(),
  include_directories: [protocol_includes, sdk_includes],
  dependencies: [sodium, libm],
)
