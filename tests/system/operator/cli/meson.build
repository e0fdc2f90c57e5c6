foreach name : ['language', 'output', 'terminal']
  test('cli_' + name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl, throng_manual, man_pages],
  )
endforeach

test('cli_shape',
  executable('shape_test', 'shape_test.c', dependencies: [criterion, cli_shape]),
  suite: 'unit',
)
