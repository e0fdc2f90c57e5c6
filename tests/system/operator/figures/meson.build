foreach name : ['actors', 'metrics']
  test('operator ' + name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl],
  )
endforeach

# What needs a clock that stands still, a stalled shard or a large world.
test('figures',
  executable('figures',
    'asking.c',
    'health.c',
    'pages.c',
    'rates.c',
    files('../../../sim/rig/game.c', '../../../sim/rig/links.c', '../../../sim/rig/rig.c'),
    dependencies: [criterion, feed, world, admin_server, client_sdk, server_sdk],
  ),
  suite: 'sim',
  timeout: 300,
)
