test('recording', find_program('recording.sh'),
  kwargs: shell_test,
  depends: [throngd, throngctl],
)
