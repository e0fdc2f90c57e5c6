admin_client_lib = static_library('admin_client',
  'client.c',
  'json.c',
  'protocol.c',
  'words.c',
  dependencies: [protocol, jansson],
)
admin_client = declare_dependency(link_with: admin_client_lib, dependencies: [protocol, jansson])
