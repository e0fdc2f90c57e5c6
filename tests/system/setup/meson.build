# throng-setup as it is built, but with kernel.sh reacting to what it asks of the kernel.
simulated_setup = executable('throng-setup-simulated', 'simulated.c',
  dependencies: setup,
  link_args: '-Wl,--wrap=kernel_store,--wrap=kernel_mount,--wrap=kernel_run',
)

foreach name : ['changes', 'plans']
  test('setup-' + name, find_program(name + '.sh'),
    kwargs: shell_test,
    depends: [throng_setup, simulated_setup, throngd],
  )
endforeach
