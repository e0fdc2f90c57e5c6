protocol_sources += files('packet.c', 'token.c')
