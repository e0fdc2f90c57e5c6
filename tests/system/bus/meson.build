# throngd on a real nats-server.
flood = executable('flood', 'flood.c', nats_sources, dependencies: [config, libnats])

foreach name : ['access', 'operating', 'outages']
  test('bus ' + name, find_program(name + '.sh'),
    kwargs: shell_test + {'suite': 'cluster'},
    depends: [throngd, throngctl, flood],
  )
endforeach
