admin_client_lib = static_library('admin_client',
  'client.c',
  'json.c',
  'protocol.c',
  'words.c',
  dependencies: [protocol, jansson],
)
admin_client = declare_dependency(link_with: admin_client_lib, dependencies: [protocol, jansson])

# What both ends know of commands, flags and values.
admin_commands_lib = static_library('admin_commands',
  'argument.c',
  'command.c',
  'field.c',
  'flags.c',
  'level_json.c',
  'shown.c',
  'values.c',
  dependencies: admin_client,
)
admin_commands = declare_dependency(link_with: admin_commands_lib, dependencies: admin_client)

admin_server_lib = static_library('admin_server',
  'answer.c',
  'answer_call.c',
  'answer_clients.c',
  'answer_edits.c',
  'answer_keys.c',
  'answer_levels.c',
  'answer_status.c',
  'edit.c',
  'edit_items.c',
  'edit_values.c',
  'links.c',
  'server.c',
  dependencies: [admin_commands, world, libevent],
)
admin_server = declare_dependency(
  link_with: admin_server_lib,
  dependencies: [admin_commands, world, libevent],
)
