# What reads the flags and the files. It needs no DPDK.
config_lib = static_library('config',
  nats_access_sources,
  'config.c',
  'document.c',
  'file.c',
  'keys.c',
  'mapping.c',
  'schema.c',
  'schema_types.c',
  'setting_types.c',
  'settings.c',
  'streams.c',
  'tokens.c',
  'yaml_syntax.c',
  'yaml_tree.c',
  dependencies: [admin_commands, net, yaml],
)
config = declare_dependency(link_with: config_lib, dependencies: [admin_commands, net, yaml])

# The log, reloads and the drain. The admin server's answers call them.
upkeep_lib = static_library('upkeep',
  'changes.c',
  'class_merge.c',
  'drain.c',
  'event_ring.c',
  'loading.c',
  'log.c',
  'log_writer.c',
  'reload.c',
  'running.c',
  'upkeep.c',
  dependencies: [config, world, threads],
)
admin_server = declare_dependency(
  link_with: upkeep_lib,
  dependencies: [admin_server, config, threads],
)

throngd = executable('throngd',
  nats_sources,
  'clustering.c',
  'crew.c',
  'daemon.c',
  'device_log.c',
  'feed_log.c',
  'main.c',
  'run_dir.c',
  'service.c',
  dependencies: [
    config, admin_server, page, feed, cluster, world, dataplane, ports, libevent, libnats,
    libsystemd,
  ],
  install: true,
)
