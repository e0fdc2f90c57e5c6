sdk_includes = include_directories('include')

subdir('client')
subdir('server')

install_headers('include/throng/client.h', 'include/throng/server.h', subdir: 'throng')
