test('operator clients', find_program('clients.sh'),
  kwargs: shell_test,
  depends: [throng_bench, throngd, throngctl],
)
