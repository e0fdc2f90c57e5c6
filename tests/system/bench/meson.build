leak = shared_module('leak', 'leak.c',
  name_prefix: '',
  c_args: '-fvisibility=default',
  dependencies: [protocol.partial_dependency(includes: true), dpdk],
)

foreach name : ['cost', 'live', 'stress', 'cleanup', 'ports', 'soak', 'suite', 'pages', 'survival']
  test('bench ' + name, find_program(name + '.sh'),
    kwargs: shell_test + {'timeout': 600},
    depends: [throng_bench, throngd, throngctl, leak],
  )
endforeach
