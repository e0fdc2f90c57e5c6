# throngd as a service.
hold_thread = executable('hold_thread', 'hold_thread.c')

foreach name : ['notify', 'refusals']
  test('service ' + name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl, hold_thread],
  )
endforeach
