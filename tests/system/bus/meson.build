# throngd on a real nats-server.
flood = executable('flood', 'flood.c', nats_sources, dependencies: [config, libnats])

foreach name : ['access', 'operating', 'outages']
  test('bus ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'cluster',
    env: system_env,
    depends: [throngd, throngctl, flood],
    timeout: 300,
  )
endforeach
