/*
 * Threads that write between commits. A plain write needs nothing that they share. All others, and
 * all failures, take turns: they use the server's scratch, names, lists, error and allocator.
 */
#pragma once

#include <pthread.h>

#include <throng/server.h>

struct writers {
    pthread_mutex_t turn;
    struct complaint *complaints; /* one for each thread that has failed since the last commit */
};

void writers_init(struct writers *writers);
void writers_free(struct throng_server *server);

void writers_begin_turn(struct throng_server *server);

/* Returns the call's status. After a failure it keeps `server->error` for this thread. */
enum throng_status writers_end_turn(struct throng_server *server, bool succeeded);

/* Forgets their failures. No thread may be writing. */
void writers_forget(struct throng_server *server);
