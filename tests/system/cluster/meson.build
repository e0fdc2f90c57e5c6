# They mostly wait, so they start first, and others run beside them.
foreach name : ['faults', 'checks', 'handover', 'serving']
  test('cluster ' + name, find_program(name + '.sh'),
    kwargs: shell_test + {'suite': 'cluster', 'timeout': 600},
    depends: [throng_bench, throngd],
    priority: 1,
  )
endforeach
