foreach name : ['cost', 'live', 'cleanup']
  test('bench ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throng_bench, throngd, throngctl],
    timeout: 600,
  )
endforeach
