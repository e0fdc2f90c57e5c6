cluster_lib = static_library('cluster',
  files(
    'bulletins.c',
    'clients/asks.c',
    'clients/edge.c',
    'clients/ledger.c',
    'clients/origin.c',
    'cluster.c',
    'edge.c',
    'frames/catch_up.c',
    'frames/edge.c',
    'frames/history.c',
    'frames/origin.c',
    'frames/portraits.c',
    'intake.c',
    'lane.c',
    'mismatch.c',
    'offices.c',
    'origin.c',
    'roster.c',
    'term.c',
  ),
  dependencies: [protocol, world],
)
cluster = declare_dependency(link_with: cluster_lib, dependencies: [protocol, world])

subdir('nats')
