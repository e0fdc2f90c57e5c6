foreach name : ['cost', 'live', 'stress', 'cleanup', 'ports', 'suite', 'pages', 'survival']
  test('bench ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throng_bench, throngd, throngctl],
    timeout: 600,
  )
endforeach
