reel = declare_dependency(
  link_with: static_library('reel', 'reel.c', dependencies: protocol),
  dependencies: config,
)
cli_sources += files('line.c', 'record.c', 'replay.c', 'stand_in.c', 'survey.c')
cli_dependencies += reel
