fuzz_dependencies = [criterion, feed, world, admin_server, net, client_sdk, server_sdk]
fuzz_harness = static_library('harness', 'drama.c', 'harness.c', '../sim/rig/links.c', '../sim/rig/rig.c',
  'tunnel.c', '../unit/feed/scribe.c',
  dependencies: fuzz_dependencies,
  build_by_default: false,
)

# Only the build that `./run fuzz` sets up can link these. Any other has them for the linter.
foreach name : ['admin', 'feed', 'frames', 'handshake', 'to_appliance', 'to_client']
  executable(name, name + '.c',
    link_with: fuzz_harness,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_dependencies,
    build_by_default: false,
  )
endforeach
