#include "sdk/server/api/writers.h"

#include "sdk/server/server.h"

struct complaint {
    struct complaint *next;
    pthread_t thread;
    struct throng_error error;
};

void writers_init(struct writers *writers)
{
    *writers = (struct writers){.turn = PTHREAD_MUTEX_INITIALIZER};
}

void writers_free(struct throng_server *server)
{
    writers_forget(server);
    pthread_mutex_destroy(&server->writers.turn);
}

void writers_forget(struct throng_server *server)
{
    for (struct complaint *first; (first = server->writers.complaints);) {
        server->writers.complaints = first->next;
        deallocate(&server->options.allocator, first);
    }
}

/* The link to this thread's, or the one at the end. */
static struct complaint **find_own(struct writers *writers)
{
    struct complaint **link = &writers->complaints;
    while (*link && !pthread_equal((*link)->thread, pthread_self()))
        link = &(*link)->next;
    return link;
}

static void complain(struct throng_server *server)
{
    struct complaint **own = find_own(&server->writers);
    *own = *own ?: allocate_zeroed(&server->options.allocator, sizeof **own);
    if (*own)
        **own = (struct complaint){(*own)->next, pthread_self(), server->error};
}

void writers_begin_turn(struct throng_server *server)
{
    pthread_mutex_lock(&server->writers.turn);
}

enum throng_status writers_end_turn(struct throng_server *server, bool succeeded)
{
    enum throng_status status = server_status(server, succeeded);
    if (!succeeded)
        complain(server);
    pthread_mutex_unlock(&server->writers.turn);
    return status;
}

const char *throng_server_write_error(struct throng_server *server)
{
    if (!server)
        return throng_server_error(server);
    writers_begin_turn(server);
    const struct complaint *own = *find_own(&server->writers);
    writers_end_turn(server, true);
    return own ? own->error.message : "";
}
