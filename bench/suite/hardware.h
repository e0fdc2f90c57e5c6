/* The machine that the suite runs on. */
#pragma once

#include <jansson.h>

/* `cpu`, `cpus`, `virtual`, `memory_bytes`, `os`, `kernel` and `dpdk`. */
json_t *hardware_describe(void);
