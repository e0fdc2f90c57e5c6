foreach name : ['config', 'drain', 'events', 'mishaps']
  test(name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl],
  )
endforeach
