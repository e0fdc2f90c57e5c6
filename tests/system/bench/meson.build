leak = shared_module('leak', 'leak.c',
  name_prefix: '',
  c_args: '-fvisibility=default',
  dependencies: [protocol.partial_dependency(includes: true), dpdk],
)

foreach name : ['cost', 'live', 'stress', 'cleanup', 'ports', 'soak', 'suite', 'pages', 'survival']
  test('bench ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throng_bench, throngd, throngctl, leak],
    timeout: 600,
  )
endforeach
