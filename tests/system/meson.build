sanitizers = get_option('b_sanitize')
sdk_link_flags = sanitizers == 'none' ? [] : ['-fsanitize=' + sanitizers]
sdk_link_flags += get_option('b_coverage') ? ['--coverage'] : []
system_env = {
  'THRONG_BUILD_DIR': meson.project_build_root(),
  'THRONG_LDFLAGS': ' '.join(sdk_link_flags),
}
shell_test = {'protocol': 'tap', 'suite': 'system', 'env': system_env, 'timeout': 300}

foreach name : [
  'bad_input', 'calls', 'clients', 'collections', 'joining', 'keys', 'levels', 'lifecycle',
  'lifetimes', 'simulations', 'traits', 'values', 'walkthrough',
]
  test(name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throngd, throngctl],
  )
endforeach

test('game', find_program('game.sh'),
  kwargs: shell_test,
  depends: [throngd, throngctl, skirmish],
)

subdir('bench')
subdir('bus')
subdir('cluster')
subdir('install')
subdir('examples') # it installs too
subdir('linking')
subdir('network')
subdir('operator')
subdir('recording')
subdir('service')
subdir('setup')
subdir('tcp')
subdir('windows')
