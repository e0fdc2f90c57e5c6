# The tests' own code is two fifths of a build, and most of it runs once.
libcriterion = dependency('criterion', include_type: 'system')
criterion_lib = declare_dependency(
  dependencies: [libcriterion, quick_start],
  include_directories: root,
  link_whole: static_library('criterion_aids', 'criterion.c', 'no_certificates.c',
    dependencies: libcriterion,
    include_directories: root,
  ),
)
criterion = declare_dependency(dependencies: criterion_lib, compile_args: ['-O0', '-g1'])
subdir('unit')

test('assertions', find_program('lint/assertions_test.sh'),
  args: executable('failing', 'lint/failing.c', dependencies: criterion),
  suite: 'unit',
)

criterion = declare_dependency(dependencies: criterion_lib, compile_args: ['-O1', '-g1'])
subdir('sim')
subdir('system')
subdir('fuzz')

test('tour', find_program('lint/tour.sh'), args: files('../docs/architecture.md'), suite: 'unit')
test('tour-check', find_program('lint/tour_test.sh'), suite: 'unit')
test('links', find_program('lint/links.sh'), args: meson.project_source_root(), suite: 'unit')
test('links-check', find_program('lint/links_test.sh'), suite: 'unit')
