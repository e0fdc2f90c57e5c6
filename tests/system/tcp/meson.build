# The server SDK's sockets against a real throngd, on loopback.
test('tcp',
  executable('tcp_test', 'relay.c', 'site.c', 'strangers_test.c', 'survival_test.c',
    'border_test.c',
    dependencies: [criterion, server_sdk, admin_client],
  ),
  suite: 'system',
  env: system_env,
  depends: [throngd, throngctl],
  timeout: 300,
)
