trunk = executable('trunk', 'trunk.c')

foreach name : ['congestion', 'neighbours', 'ports', 'roaming', 'sharing']
  test('network ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throng_bench, throngd, throngctl, trunk],
    timeout: 600,
    priority: name in ['neighbours', 'ports'] ? 1 : 0, # long, and mostly waiting
  )
endforeach
