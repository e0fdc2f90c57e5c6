# throngd --config throngd.yaml. docs/configuration.md explains every key.
version: 1

listen: 0.0.0.0:40000
public: 192.0.2.10:40000 # where clients reach it; tokens carry this

# A relative path starts at this file's directory.
schema: schema.yaml
key_file: throng.key # throngctl key create --out throng.key
protocol_id: 0x5468726f6e670001

log_level: info
http: 127.0.0.1:9940 # /metrics, /health and the page; or off
# http_hosts: [throng.example.com] # where a proxy or a scraper asks for it by name

shards: 2
max_connections: 2000
max_actors: 100000

tick_hz: 20
rate_bytes_per_s: 60000 # `throngctl config reload` can change this, but not tick_hz

# Kernel sockets serve unless a DPDK device is named. It needs an address of its own to listen on.
# device: "0000:3b:00.0"
# gateway: 192.0.2.1
# cpus: [2, 3]
# spin: true

# One of several appliances: see docs/scaling.md.
# role: edge
# name: frankfurt-1
# nats: [tls://nats-1.example.com:4222, tls://nats-2.example.com:4222]
# nats_credentials_file: throng.creds
