foreach name : ['device', 'sockets']
  test('port commands on ' + name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl],
  )
endforeach
