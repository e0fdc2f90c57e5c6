foreach name : ['http', 'page']
  test(name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl, throng_bench],
  )
endforeach

test('gate', executable('gate_test', 'gate_test.c', dependencies: [criterion, page, ports]),
  suite: 'unit',
)
