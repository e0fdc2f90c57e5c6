protocol_sources += files('cipher.c', 'dialer.c', 'negotiation.c')
