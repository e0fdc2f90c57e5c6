/* flood URL CA_FILE SERVER_PID: overfills a ferry each way, and leaves the server frozen. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "control/cluster/nats/dial.h"
#include "control/cluster/nats/ferry.h"

enum {
    MESSAGE_BYTES = 1 << 20,
    SSL_WANTS_READ = 2,
    SSL_WANTS_WRITE = 3,
};

static uint8_t message[MESSAGE_BYTES];
static struct ferry *ferry;
static struct nats_status status;
static _Atomic bool misleads;

/* What a writer may be told when libnats's reader uses the session at the same moment. */
__attribute__((visibility("default"))) int SSL_get_error(const void *session, int result);

int SSL_get_error(const void *session, int result)
{
    typeof(SSL_get_error) *real = dlsym(RTLD_NEXT, "SSL_get_error");
    int cause = real(session, result);
    return misleads && cause == SSL_WANTS_WRITE ? SSL_WANTS_READ : cause;
}

static void tend(void)
{
    usleep(1000);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    ferry_tend(ferry, (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / 1000, &status);
}

#define AWAIT(condition) \
    do                   \
        tend();          \
    while (!(condition))

static bool is_frozen(pid_t process)
{
    char path[32], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *stat = fopen(path, "r");
    assert(stat);
    bool has_state = fscanf(stat, "%*s %*s %c", &state) == 1;
    fclose(stat);
    return has_state && state == 'T';
}

/* The ferry subscribes before it writes, so a peer that has heard it will be heard. */
static natsConnection *meet_peer(const struct nats_access *access)
{
    struct nats_server servers[MOST_NATS_SERVERS];
    nats_read_urls(access->urls, servers, NULL);
    natsConnection *peer = dial(access, servers, "peer", &(struct dial_hooks){0}, NULL);
    natsSubscription *subscription = NULL;
    natsMsg *greeting = NULL;
    natsConnection_SubscribeSync(&subscription, peer, "out");
    natsConnection_Flush(peer);
    ferry_bus(ferry).publish(ferry, "out", message, 1);
    natsSubscription_NextMsg(&greeting, subscription, INT32_MAX);
    assert(greeting);
    natsMsg_Destroy(greeting);
    natsSubscription_Destroy(subscription);
    return peer;
}

static void flood_in(natsConnection *peer)
{
    enum {
        FIT = FERRY_IN_BYTES / MESSAGE_BYTES,
        SENT = FIT + 2
    };
    for (uint32_t i = 0; i < SENT; i++) {
        *message = (uint8_t)i;
        natsConnection_Publish(peer, "in", message, sizeof message);
        AWAIT(status.nats_messages_in > i);
    }
    natsConnection_Destroy(peer);
    nats_ReleaseThreadMemory();

    uint32_t count = 0;
    for (struct reader taken; ferry_receive(ferry, &taken); count++)
        assert(reader_left(&taken) == MESSAGE_BYTES && *taken.at == count);
    assert(count == FIT && status.nats_dropped_in == SENT - FIT);
}

/* One tray waits, another is being written, and the kernel takes less than a third. */
static void flood_out(pid_t server)
{
    enum {
        SENT = 3 * FERRY_OUT_BYTES / MESSAGE_BYTES
    };
    kill(server, SIGSTOP);
    AWAIT(is_frozen(server));
    misleads = true;
    for (uint32_t i = 0; i < SENT; i++)
        ferry_bus(ferry).publish(ferry, "out", message, sizeof message);
    tend();
    assert(status.nats_dropped_out);
    AWAIT(!status.max_payload && status.nats_messages_out + status.nats_dropped_out == 1 + SENT);
}

int main(int count, char **words)
{
    assert(count == 4);
    struct nats_access access = {words[1], .ca_path = words[2]};
    signal(SIGPIPE, SIG_IGN);
    ferry = ferry_create(&access, "flood", NULL);
    ferry_subscribe(ferry, "in");
    ferry_start(ferry, NULL);
    AWAIT(status.max_payload);
    flood_in(meet_peer(&access));
    flood_out((pid_t)strtol(words[3], NULL, 10));
    ferry_destroy(ferry);
    return 0;
}
