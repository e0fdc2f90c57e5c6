server_lib = static_library('server',
  'actors.c', 'binding.c', 'binding_load.c', 'binding_store.c', 'bulk.c', 'calls.c', 'catalogue.c',
  'classes.c', 'clients.c', 'commit.c', 'core.c', 'encode.c', 'family.c', 'initial.c', 'levels.c',
  'members.c', 'names.c', 'news.c', 'order_table.c', 'orders.c', 'plain.c', 'portrait.c',
  'presence.c', 'reading.c', 'receive.c', 'roster.c', 'shelf.c', 'socket.c', 'statement.c',
  'stream.c', 'traits.c', 'values.c', 'writers.c',
  'neighbours.c', 'neighbours_receive.c', 'regions.c', 'bonds.c', 'bonds_poll.c',
  'line.c', 'target.c', tunnel_sources,
  'backlog.c', 'smoothing.c', 'token.c', 'typed.c', 'typed_values.c',
  objects: protocol_lib.extract_all_objects(recursive: false),
  include_directories: [protocol_includes, sdk_includes],
  dependencies: [sodium, libm],
  pic: true,
)
server_sdk = declare_dependency(
  link_with: server_lib,
  include_directories: [protocol_includes, sdk_includes],
  dependencies: [sodium, libm],
)
