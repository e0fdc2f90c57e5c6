trunk = executable('trunk', 'trunk.c')

foreach name : ['congestion', 'neighbours', 'ports', 'roaming', 'sharing']
  test('network ' + name, find_program(name + '.sh'),
    kwargs: shell_test + {'timeout': 600},
    depends: [throng_bench, throngd, throngctl, trunk],
    priority: name in ['neighbours', 'ports'] ? 1 : 0, # long, and mostly waiting
  )
endforeach
