test('devices', find_program('devices.sh'),
  protocol: 'tap',
  suite: 'system',
  env: system_env,
  depends: [throngd, throngctl],
  timeout: 300,
)
