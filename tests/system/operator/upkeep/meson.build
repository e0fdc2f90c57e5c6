foreach name : ['config', 'drain', 'events', 'mishaps']
  test(name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throngd, throngctl],
    timeout: 300,
  )
endforeach
