# They mostly wait, so they start first, and others run beside them.
foreach name : ['faults', 'checks', 'handover', 'serving']
  test('cluster ' + name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'cluster',
    env: system_env,
    depends: [throng_bench, throngd],
    priority: 1,
    timeout: 600,
  )
endforeach
