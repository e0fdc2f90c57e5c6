# throngd on a real nats-server.
foreach name : ['access', 'operating', 'outages']
  test('bus ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'cluster',
    env: system_env,
    depends: [throngd, throngctl],
    timeout: 300,
  )
endforeach
