# They mostly wait, so they start first, and others run beside them.
foreach name : ['faults', 'checks', 'handover', 'serving']
  test('cluster ' + name, find_program(name + '.sh'),
    kwargs: shell_test + {'suite': 'cluster', 'timeout': 600},
    depends: [throng_bench, throngd],
    priority: 1,
  )
endforeach

# It runs in real time, and its clients go stale if they lack CPU. CI pauses for the suite `alone`.
test('cluster crowd', find_program('crowd.sh'),
  kwargs: shell_test + {'suite': ['cluster', 'alone'], 'timeout': 600},
  depends: [throng_bench, throngd],
  is_parallel: false,
  priority: 2,
)
