test('dataplane',
  executable('test-dataplane', 'mailbox.c', 'nearby.c', world_stage,
    dependencies: [criterion, world, threads],
  ),
  suite: 'unit',
  timeout: 120,
)
