# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # rehearse.sh joins these to guest.sh and lib.sh
# What the rehearsal shows, in order. Each step goes on from the one before. throngctl and
# throng-bench run out here, unless they follow `guest`.

steps=(
    the_guest_boots_with_the_nic_in_the_kernel
    without_the_iommu_apply_asks_for_a_reboot
    the_guides_commands_start_the_appliance
    the_nic_is_driven_through_vfio
    the_daemon_maps_hugepages
    the_service_is_not_root
    a_second_apply_changes_nothing
    clients_are_told_why_it_stops
    the_port_passes_its_test
    clients_converge
    a_reload_keeps_the_clients
    the_service_comes_back_after_kill_9
    the_watchdog_restarts_a_daemon_that_hangs
    an_upgrade_keeps_the_daemon_the_clients_and_the_config
    the_service_comes_back_after_a_reboot
    revert_returns_the_nic_to_the_kernel
    the_nic_with_the_default_route_is_refused
    af_xdp_shares_that_nic_with_ssh
    a_purge_stops_it_and_leaves_the_host_as_it_was
)

spare_pci=0000:00:05.0 # the slot that start_guest gives it
config=/etc/throng/throngd.yaml

# guide_commands HEADING: the first block of shell under it in the deployment guide.
guide_commands() {
    awk -v heading="$1" '$0 == heading { under = 1 } inside && /^```/ { exit }
        inside { print } under && /^```sh/ { inside = 1 }' "$source_dir/docs/deployment.md"
}

# follow_guide HEADING
follow_guide() {
    local line lines
    mapfile -t lines < <(guide_commands "$1")
    ((${#lines[@]})) || fail "the guide has no commands under '$1'"
    for line in "${lines[@]}"; do
        echo "guest# $line"
        guest "$line"
    done
}

spare_driver() {
    basename "$(guest readlink "/sys/bus/pci/devices/$spare_pci/driver")"
}

reserved_pages() {
    guest cat /proc/sys/vm/nr_hugepages
}

# unit_has PROPERTY
unit_has() {
    guest systemctl show --value --property "$1" throng
}

# daemon_has FILE FIELD: from the daemon's directory in /proc.
daemon_has() {
    guest cat "/proc/$(unit_has MainPID)/$1" | awk -v field="$2:" '$1 == field { print $2 }'
}

is_serving() {
    throngctl health >/dev/null 2>&1 && [[ $(unit_has ActiveState) == active ]]
}

the_guest_boots_with_the_nic_in_the_kernel() {
    open_session
    same "$(spare_driver)" virtio-pci
    same "$(reserved_pages)" 0
}

without_the_iommu_apply_asks_for_a_reboot() {
    local commands said status=0
    (cd "$packages" && tar -c throng_*.deb) | guest tar -x
    mapfile -t commands < <(guide_commands '# Deploying Throng')
    guest "${commands[0]}"
    said=$(guest "${commands[1]}" 2>&1) || status=$?
    echo "$said"
    same "$status $(spare_driver) $(reserved_pages)" "4 virtio-pci 0"
    guest test ! -e "$config"
    [[ $(tr -s ' \n' ' ' <<<"$said") =~ put\ \'([^\']*)\' ]] || fail "it names no kernel words"
    reboot_guest_with "${BASH_REMATCH[1]}"
}

the_guides_commands_start_the_appliance() {
    follow_guide '# Deploying Throng'
    (umask 077 && guest cat /etc/throng/throng.key >throng.key)
    eventually is_serving
}

the_nic_is_driven_through_vfio() {
    local group
    same "$(spare_driver)" vfio-pci
    group=$(guest readlink "/sys/bus/pci/devices/$spare_pci/iommu_group")
    contains "$(guest ls -l "/proc/$(unit_has MainPID)/fd")" "/dev/vfio/${group##*/}"
    same "$(throngctl port show --json | jq -r .driver)" net_virtio
}

the_daemon_maps_hugepages() {
    (($(daemon_has status HugetlbPages) > 0)) || fail "throngd maps no hugepage"
}

the_service_is_not_root() {
    same "$(daemon_has status Uid)" "$(guest id -u throng)"
    (($(daemon_has status Uid) > 0)) || fail "the user throng is root"
    same "$(daemon_has status CapPrm)" 0000000000000000
}

a_second_apply_changes_nothing() {
    same "$(guest throng-setup apply --json | jq -c '[.result, .steps]')" '["ok",[]]'
}

# Shards that spin would take this machine's CPUs from the rest, so from here on they sleep.
clients_are_told_why_it_stops() {
    start_watcher stopped 1000
    guest systemctl stop throng
    await_event stopped '.event == "disconnected" and .reason == "shutdown"'
    same "$(unit_has Result)" success
    guest "sed -i /^spin:/d $config && systemctl start throng"
    eventually is_serving
}

the_port_passes_its_test() {
    throngctl port test --json | tee port.log
    same "$(jq -r 'select(.check == "ipv4_gateway").verdict' port.log)" pass
}

# throng-bench fails unless every client comes to hold exactly the simulation's last frame.
play_arena() {
    local clients=40
    timeout --foreground "$command_s" throng-bench live arena --clients "$clients" --seconds 3 \
        --appliance far --key-file throng.key --json | tee bench.json
    same "$(jq -c '[.verified_clients, .mismatches]' bench.json)" "[$clients,0]"
    eventually status_is '.actors == 0 and .connections == 0'
}

clients_converge() {
    play_arena
    throngctl port list --json | tee queues.json
    same "$(jq -sc 'map(.rx_packets > 0)' queues.json)" '[true,true]'
}

a_reload_keeps_the_clients() {
    start_watcher reloaded 1001
    guest "echo 'rate_bytes_per_s: 60000' >>$config && systemctl reload throng"
    contains "$(throngctl config show --json | grep '"rate_bytes_per_s"')" 60000
    throngctl client kick 1001
    await_event reloaded '.event == "disconnected" and .reason == "kicked"'
}

# has_restarted TIMES
has_restarted() {
    [[ $(unit_has NRestarts) == "$1" ]]
}

the_service_comes_back_after_kill_9() {
    same "$(unit_has NRestarts)" 0
    guest kill -9 "$(unit_has MainPID)"
    eventually has_restarted 1
    eventually is_serving
    clients_converge
    has_restarted 1 || fail "it restarted more than once"
}

the_watchdog_restarts_a_daemon_that_hangs() {
    guest kill -STOP "$(unit_has MainPID)"
    eventually has_restarted 2
    eventually is_serving
    contains "$(guest journalctl --no-pager --unit throng)" "Watchdog timeout"
    start_watcher revived 1002
    kill "$watcher"
}

# The same package, under a later version.
make_next_package() {
    dpkg-deb --raw-extract "$packages"/throng_*.deb next
    sed -i '/^Version:/s/$/+next/' next/DEBIAN/control
    dpkg-deb -Znone --root-owner-group --build next next.deb
}

an_upgrade_keeps_the_daemon_the_clients_and_the_config() {
    local pid edited said
    make_next_package
    tar -c next.deb | guest tar -x
    pid=$(unit_has MainPID) edited=$(guest cat "$config")
    start_watcher upgraded 1003
    said=$(guest apt-get install --yes ./next.deb)
    contains "$said" "the old throngd still runs"
    same "$(unit_has MainPID) $(status_of .connections)" "$pid 1"
    contains "$(guest readlink "/proc/$pid/exe")" "(deleted)"
    guest systemctl reload throng

    # What it says to do, with a shorter wait for the client.
    guest "$(sed -n '/throngctl drain/s/--deadline [0-9]*/--deadline 1/p' <<<"$said" | tr -d '\r')"
    await_event upgraded '.event == "disconnected" and .reason == "drained"'
    eventually is_serving
    same "$(guest readlink "/proc/$(unit_has MainPID)/exe")" /usr/bin/throngd
    same "$(guest cat "$config")" "$edited"
    guest cat /etc/throng/throng.key | cmp - throng.key
}

the_service_comes_back_after_a_reboot() {
    reboot_guest
    eventually is_serving
    the_nic_is_driven_through_vfio
    the_daemon_maps_hugepages
    the_service_is_not_root
    clients_converge
    same "$(unit_has NRestarts)" 0
}

revert_returns_the_nic_to_the_kernel() {
    local said
    ! said=$(guest throng-setup revert 2>&1) || fail "it reverted under a running daemon: $said"
    contains "$said" "throngd is running"
    guest 'systemctl disable --now throng && throng-setup revert && udevadm settle'
    same "$(spare_driver)" virtio-pci
    same "$(reserved_pages)" 0
    guest '! grep throng /proc/mounts'
    guest 'ip address add 192.0.2.20/24 dev enp59s0f0 && ip link set enp59s0f0 up'
    ping -c 1 -w "$patience_s" 192.0.2.20
}

# The edited config outlasts a revert, and names the spare NIC.
the_nic_with_the_default_route_is_refused() {
    local said
    guest rm "$config"
    ! said=$(guest throng-setup apply --nic own0 --address 198.51.100.20/24 2>&1) ||
        fail "it was taken: $said"
    contains "$said" "carries the default route"
}

af_xdp_shares_that_nic_with_ssh() {
    guest throng-setup apply --nic own0 --xdp --address "$own_address" --clients 1000
    guest systemctl start throng
    eventually is_serving
    same "$(throngctl port show --json | jq -r .driver)" net_af_xdp
    same "$(daemon_has status Uid)" "$(guest id -u throng)"
    play_arena
}

a_purge_stops_it_and_leaves_the_host_as_it_was() {
    start_watcher purged 1004
    guest apt-get purge --yes throng
    await_event purged '.event == "disconnected" and .reason == "shutdown"'
    same "$(reserved_pages)" 0
    same "$(guest "find /etc /run /var/lib/throng* -iname '*throng*' 2>/dev/null" || true)" ""
    guest '! grep throng /proc/mounts && ! ip link show own0 | grep xdp'
}
