test('client', executable('test-client',
  'bad_calls.c', 'calls.c', 'connection.c', 'example.c', 'fixture.c', 'malformed.c', 'memory.c',
  'notifies.c', 'outbox.c', 'references.c', 'replicas.c', 'socket.c', 'soldier.c', 'stream.c',
  'trial.c', link_peer,
  c_args: source_root_arg,
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
  dependencies: [client_sdk, criterion],
), suite: 'unit', timeout: 120)
