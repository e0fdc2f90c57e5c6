world_stage = files('stage.c')

test('world',
  executable('test-world',
    'admission.c', 'briefs.c', 'commits.c', 'extras.c', 'snapshots.c', world_stage,
    dependencies: [criterion, world],
  ),
  suite: 'unit',
  timeout: 120,
)
