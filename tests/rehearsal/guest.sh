# shellcheck shell=bash
# The emulated server, and the way in. It has two NICs, each on a tap in this network namespace:
# its own link, with ssh and the default route, and a spare one. Files go in the current directory.

own_address=198.51.100.10 # as in overlay/etc/systemd/network/
command_s=500 # for one command in the guest
boot_s=900

# This side is the gateway of both links.
lay_network() {
    ip link set lo up
    ip tuntap add own mode tap vnet_hdr
    ip tuntap add spare mode tap vnet_hdr multi_queue
    ip address add 198.51.100.1/24 dev own
    ip address add 192.0.2.1/24 dev spare
    ip link set own up
    ip link set spare up
}

# The guest writes to a copy of its disk, which outlasts a QEMU.
lay_disk() {
    ln -s "$1"/{vmlinuz,initrd,key} .
    cp --sparse=always "$1/disk.img" .
}

# start_guest WORDS: for the kernel's command line.
# Nehalem is the oldest CPU that the packages are for. Without iommu_platform, virtio would go
# around the IOMMU.
start_guest() {
    local spare=addr=5,disable-legacy=on,iommu_platform=on,mq=on,vectors=6,rss=on,hash=on
    local emulated="mitigations=off tsc=reliable systemd.default_timeout_start_sec=$boot_s"
    setpriv --pdeathsig KILL qemu-system-x86_64 -nodefaults -display none \
        -machine q35 -accel tcg,thread=multi -cpu Nehalem -smp 3 -m 4G \
        -device intel-iommu,intremap=on -kernel vmlinuz -initrd initrd \
        -append "root=/dev/vda rw console=ttyS0 quiet $1 $emulated" \
        -drive file=disk.img,format=raw,if=none,id=disk,cache=unsafe \
        -device virtio-blk-pci,drive=disk \
        -netdev tap,id=own,ifname=own,script=no,downscript=no,vhost=off \
        -device virtio-net-pci,netdev=own,romfile=,mac=52:54:00:00:00:01 \
        -netdev tap,id=spare,ifname=spare,script=no,downscript=no,vhost=off,queues=2 \
        -device "virtio-net-pci,netdev=spare,romfile=,mac=52:54:00:00:00:02,$spare" \
        -serial file:console.log </dev/null >qemu.log 2>&1 &
    qemu=$!
    cat >ssh_config <<CONFIG
HostName $own_address
User root
IdentityFile key
IdentitiesOnly yes
BatchMode yes
UserKnownHostsFile known_hosts
StrictHostKeyChecking accept-new
ControlPath control
ConnectTimeout 30
ServerAliveInterval 15
StreamLocalBindUnlink yes
LogLevel ERROR
CONFIG
}

# guest COMMAND...: runs it in root's shell there, which splits the words anew.
guest() {
    timeout --foreground "$command_s" ssh -F ssh_config guest "$@" || {
        local status=$?
        ((status != 124)) || echo "gave up after $command_s s on: $*" >&2
        return "$status"
    }
}

# One connection carries every command, and the daemon's sockets to far/. Sets $session to its pid.
open_session() {
    local deadline=$((SECONDS + boot_s))
    mkdir -p far
    rm -f control
    session=
    until [[ -S control ]]; do
        ! has_ended "$qemu" || fail "QEMU has ended: $(<qemu.log)"
        ((SECONDS < deadline)) || fail "the guest did not answer ssh within $boot_s s"
        if [[ -z $session ]] || has_ended "$session"; then
            setpriv --pdeathsig KILL ssh -F ssh_config -MN \
                -L "$PWD/far/feed.sock:/run/throng/feed.sock" \
                -L "$PWD/far/admin.sock:/run/throng/admin.sock" guest </dev/null 2>>ssh.log &
            session=$!
        fi
        sleep 1
    done
    command_s=$boot_s guest systemctl is-system-running --wait ||
        fail "the boot ended with: $(guest systemctl --failed)"
}

reboot_guest() {
    local before
    before=$(guest cat /proc/sys/kernel/random/boot_id)
    guest systemctl reboot || (($? == 255)) # the connection may end first
    eventually has_ended "$session"
    open_session
    [[ $(guest cat /proc/sys/kernel/random/boot_id) != "$before" ]] || fail "it did not reboot"
}

# reboot_guest_with WORDS: the guest has no boot loader, so another command line takes another QEMU.
reboot_guest_with() {
    guest systemctl poweroff || (($? == 255))
    eventually has_ended "$qemu"
    eventually has_ended "$session"
    start_guest "$1"
    open_session
}

show_guest_logs() {
    echo "--- the guest's console"
    tail -n 30 console.log qemu.log
    echo "--- the guest's journal"
    command_s=60 guest journalctl --no-pager --merge --lines 120 </dev/null
}
