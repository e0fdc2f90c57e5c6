test('dataplane',
  executable('test-dataplane', 'brief_copy.c', 'commons.c', 'lanes.c', 'mailbox.c', 'nearby.c',
    'threads.c', world_stage,
    dependencies: [criterion, world, feed, ports, client_sdk, server_sdk, threads],
  ),
  suite: 'unit',
  timeout: 300,
)
