foreach name : ['actors', 'metrics']
  test('operator ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throngd, throngctl],
    timeout: 300,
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
