fuzz_dependencies = [criterion, cluster, feed, world, admin_server, net, client_sdk, server_sdk]
fuzz_harness = static_library('harness',
  '../sim/cluster/fake_bus.c',
  '../sim/cluster/fleet.c',
  '../sim/rig/links.c',
  '../sim/rig/outages.c',
  '../sim/rig/rig.c',
  '../unit/feed/scribe.c',
  'drama.c',
  'harness.c',
  'tunnel.c',
  dependencies: fuzz_dependencies,
  build_by_default: false,
)

# Only the build that `./run fuzz` sets up can link these. Any other has them for the linter.
foreach name : ['admin', 'cluster', 'feed', 'frames', 'handshake', 'to_appliance', 'to_client']
  executable(name, name + '.c',
    link_with: fuzz_harness,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_dependencies,
    build_by_default: false,
  )
endforeach
