net_lib = static_library('net', 'arp.c', 'checksum.c', dependencies: protocol)
net = declare_dependency(link_with: net_lib, dependencies: protocol)
