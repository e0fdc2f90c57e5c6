protocol_includes = [root, include_directories('include')]

protocol_sources = files(
  'base/abi.c',
  'base/address.c',
  'base/allocator.c',
  'base/arena.c',
  'base/buffer.c',
  'base/error.c',
  'base/logger.c',
  'base/map.c',
  'base/random.c',
  'base/sort.c',
  'base/text.c',
  'schema/adopt.c',
  'schema/asset.c',
  'schema/call.c',
  'schema/class.c',
  'schema/compare.c',
  'schema/definition.c',
  'schema/definition_read.c',
  'schema/holds.c',
  'schema/items.c',
  'schema/level.c',
  'schema/level_hash.c',
  'schema/lineage.c',
  'schema/list.c',
  'schema/nested.c',
  'schema/property.c',
  'schema/record.c',
  'schema/record_read.c',
  'schema/settings.c',
  'schema/value.c',
  'key_file.c',
  'marks.c',
  'reason.c',
  'traits.c',
)
subdir('model')
subdir('netcode')
subdir('link')
subdir('tunnel')

protocol_lib = static_library('protocol', protocol_sources,
  include_directories: protocol_includes,
  dependencies: sdk_needs,
  pic: true,
)
protocol = declare_dependency(
  link_with: protocol_lib,
  include_directories: protocol_includes,
  dependencies: sdk_needs,
)

install_headers('include/throng/model.h', 'include/throng/types.h', subdir: 'throng')
