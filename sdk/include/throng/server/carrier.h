/* Part of <throng/server.h>: a server without a socket, whose bytes the game carries. */
#ifndef THRONG_SERVER_CARRIER_H
#define THRONG_SERVER_CARRIER_H

#include <throng/server/options.h>

#ifdef __cplusplus
extern "C" {
#endif

THRONG_API struct throng_server *
throng_server_create_sized(const struct throng_server_options *options, struct throng_abi abi,
                           struct throng_error *error);

static inline struct throng_server *
throng_server_create(const struct throng_server_options *options, struct throng_error *error)
{
    return throng_server_create_sized(options, throng_server_abi(), error);
}

/*
 * The bytes waiting to be sent. They last until the next call that changes the server. Sending and
 * receiving can release a commit that was put off, so ask again after either.
 */
THRONG_API const void *throng_server_output(const struct throng_server *server, size_t *size);
THRONG_API void throng_server_sent(struct throng_server *server, size_t size);
THRONG_API enum throng_status throng_server_receive(struct throng_server *server, const void *data,
                                                    size_t size);

/*
 * Says that the carrier is lost. The output then starts with a greeting, for the next one. When the
 * appliance turns the server away for now, there is no output and input is dropped until this.
 */
THRONG_API enum throng_status throng_server_cut(struct throng_server *server);

#ifdef __cplusplus
}
#endif
#endif
