dataplane = declare_dependency()

subdir('net')
subdir('port')
