test('operator clients', find_program('clients.sh'),
  kwargs: shell_test,
  depends: [throngd, throngctl],
)
