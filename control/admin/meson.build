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
  'commands/actors.c',
  'commands/clients.c',
  'commands/figures.c',
  'commands/ports.c',
  'commands/recording.c',
  'commands/schema.c',
  'commands/terminal.c',
  'commands/upkeep.c',
  'field.c',
  'flags.c',
  'level_json.c',
  'shown.c',
  'values.c',
  dependencies: admin_client,
)
admin_commands = declare_dependency(link_with: admin_commands_lib, dependencies: admin_client)

answer_sources = []
subdir('clients')
subdir('figures')
subdir('ports')
subdir('upkeep')

admin_server_lib = static_library('admin_server',
  answer_sources,
  'answer.c',
  'answer_call.c',
  'answer_edits.c',
  'answer_levels.c',
  'edit.c',
  'edit_items.c',
  'edit_values.c',
  'links.c',
  'seat.c',
  'server.c',
  dependencies: [admin_commands, cluster, world, libevent],
)
admin_server = declare_dependency(
  link_with: admin_server_lib,
  dependencies: [admin_commands, cluster, world, libevent],
)

subdir('page')
