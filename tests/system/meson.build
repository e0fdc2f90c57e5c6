sanitizers = get_option('b_sanitize')
sdk_link_flags = sanitizers == 'none' ? [] : ['-fsanitize=' + sanitizers]
sdk_link_flags += get_option('b_coverage') ? ['--coverage'] : []
system_env = {
  'THRONG_BUILD_DIR': meson.project_build_root(),
  'THRONG_LDFLAGS': ' '.join(sdk_link_flags),
}

foreach name : [
  'bad_input', 'calls', 'clients', 'collections', 'joining', 'keys', 'levels', 'lifecycle',
  'lifetimes', 'simulations', 'traits', 'values', 'walkthrough',
]
  test(name, find_program(name + '.sh'),
    protocol: 'tap',
    suite: 'system',
    env: system_env,
    depends: [throngd, throngctl],
    timeout: 300,
  )
endforeach

test('game', find_program('game.sh'),
  protocol: 'tap',
  suite: 'system',
  env: system_env,
  depends: [throngd, throngctl, skirmish],
  timeout: 300,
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
