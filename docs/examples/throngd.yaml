# throngd --config throngd.yaml. docs/running.md explains every key.
version: 1

listen: 0.0.0.0:40000
public: 192.0.2.10:40000 # where clients reach it; tokens carry this

# A relative path starts at this file's directory.
schema: schema.yaml
key_file: throng.key # (umask 077; openssl rand -hex 32 > throng.key)
protocol_id: 0x5468726f6e670001

shards: 2
max_connections: 2000
max_actors: 100000

tick_hz: 20
rate_bytes_per_s: 60000

# Kernel sockets serve unless a DPDK device is named. It needs an address of its own to listen on.
# device: "0000:3b:00.0"
# gateway: 192.0.2.1
# cpus: [2, 3]
# spin: true
