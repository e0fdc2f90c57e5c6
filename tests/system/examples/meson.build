every_h = custom_target(input: 'every.yaml', kwargs: schema_gen)
generated_headers += every_h

typed = executable('typed', 'stage.c', 'typed.c', every_h,
  c_args: ['-O0', '-g1'],
  dependencies: [config, client_sdk, server_sdk],
)
poison = executable('poison', 'poison.c', dependencies: [client_sdk, server_sdk])
test('generated', find_program('generated.sh'),
  kwargs: shell_test + {'timeout': 120},
  depends: [throngd, throngctl, typed, poison, minimal_examples],
)
test('tutorial', find_program('tutorial.sh'),
  protocol: 'tap',
  suite: 'system',
  env: install_env,
  depends: installed_targets,
  timeout: 120,
)
