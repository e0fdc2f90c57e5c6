# A shard's own work, which needs no DPDK: tests run it on ports of their own.
dataplane_lib = static_library('dataplane',
  files(
    'connection/connection.c',
    'connection/fast_cipher.c',
    'connection/handshake.c',
    'connection/intake.c',
    'connection/receive.c',
    'memory.c',
    'replication/calls.c',
    'replication/channels.c',
    'replication/driver.c',
    'replication/find_relevant.c',
    'replication/flight.c',
    'replication/lookahead.c',
    'replication/nearby.c',
    'replication/package_map.c',
    'replication/parcel.c',
    'replication/prep_connections.c',
    'replication/prioritize_actors.c',
    'replication/priority.c',
    'replication/process_prioritized_actors.c',
    'replication/relevancy.c',
    'replication/replicate_actor.c',
    'replication/replicate_properties.c',
    'replication/rotation.c',
    'replication/scan.c',
    'replication/server_replicate_actors.c',
    'replication/sieve.c',
    'replication/stream.c',
    'shard.c',
  ),
  dependencies: [protocol, ipsec_mb],
)
dataplane = declare_dependency(link_with: dataplane_lib, dependencies: [protocol, ipsec_mb])

subdir('net')
subdir('port')
