# The tests' own code is two fifths of a build, and most of it runs once.
criterion_lib = declare_dependency(
  dependencies: dependency('criterion', include_type: 'system'),
  link_whole: static_library('no_certificates', 'no_certificates.c'),
)
criterion = declare_dependency(dependencies: criterion_lib, compile_args: ['-O0', '-g1'])
subdir('unit')

criterion = declare_dependency(dependencies: criterion_lib, compile_args: ['-O1', '-g1'])
subdir('sim')
subdir('system')
subdir('fuzz')

test('tour', find_program('lint/tour.sh'), args: files('../docs/architecture.md'), suite: 'unit')
test('tour-check', find_program('lint/tour_test.sh'), suite: 'unit')
