/* A device's name, as a user writes it: "3b:00.0", or "net_tap0,iface=game0". */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <rte_dev.h>
#include <rte_pci.h>

struct dpdk_name {
    char text[RTE_DEV_NAME_MAX_LEN]; /* as EAL knows it: no arguments, a PCI address in full */
    bool pci;
};

static inline struct dpdk_name dpdk_name_of(const char *device)
{
    struct dpdk_name name = {0};
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(device, ","), device);
    struct rte_pci_addr address;
    name.pci = rte_pci_addr_parse(name.text, &address) == 0;
    if (name.pci)
        rte_pci_device_name(&address, name.text, sizeof name.text);
    return name;
}
