# shellcheck shell=bash
# Captures, and what tshark makes of them.

# shellcheck source=tests/system/network/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Of the appliance's cable, into wire.pcap.
start_capture() {
    ip netns exec router dumpcap -q -P -i lan -w - >wire.pcap 2>dumpcap.log &
    capture=$!
    eventually has_captured "the capture begins"
}

# Frames reach the file late, but in order.
has_captured() {
    on router bash -c "echo $1 >/dev/udp/$appliance_ip/9" || true
    grep -qaF "$1" wire.pcap
}

stop_capture() {
    eventually has_captured "the capture ends"
    kill "$capture"
    exits_with 0 "$capture"
}

# dissect FILTER FIELD...: a line for each frame of the capture that matches.
dissect() {
    local fields=("${@:2}")
    # Our datagrams are ciphertext, which tshark would now and then take for some other protocol.
    tshark -n -r wire.pcap -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE \
        -d "udp.port==$udp_port,data" -d udp.port==9,data \
        -Y "$1" -T fields "${fields[@]/#/-e}" 2>>tshark.log
}

# Prints what tshark holds against the capture. A checksum that is absent or unchecked counts too.
faults_in_capture() {
    dissect '_ws.malformed || _ws.expert.severity >= "Warning" || ip.checksum.status ~= 1 ||
        (udp.checksum.status ~= 1 && !icmp && !icmpv6) || icmp.checksum.status ~= 1 ||
        icmpv6.checksum.status ~= 1' frame.number frame.protocols _ws.expert.message
}

capture_is_clean() {
    local faults
    faults=$(faults_in_capture)
    same "$faults" ""
}
