# The settings' check is part of whatever reads a config file. Only throngd links libnats.
nats_access_sources = files('access.c')
nats_sources = files('dial.c', 'ferry.c', 'ferry_thread.c')
