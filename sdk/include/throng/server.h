/*
 * libthrong-server: a simulation's end of the feed.
 *
 * The simulation spawns, writes and destroys, and then commits. Clients see a commit whole or not
 * at all. Only connecting and throng_server_sync() wait: while the feed is full, changes merge into
 * the next commit. One thread at a time may use a server, but for those under "Threads" in
 * server/actors.h, and the library starts none of its own.
 *
 * While the appliance is away, commit and poll succeed and changes merge. When it is back the
 * server resumes the feed, or restores its whole world, by itself: see docs/survival.md.
 *
 * A call that fails changes nothing, unless its comment says so, and throng_server_error() says
 * why. Only what trying again cannot cure ends a server. Then commit, poll, sync and receive all
 * fail with that reason. Given a NULL server, a call fails with THRONG_INVALID, or answers as if
 * there were nothing.
 *
 * Include this header, and not its parts.
 */
#ifndef THRONG_SERVER_H
#define THRONG_SERVER_H

#include <throng/server/actors.h>     /* classes, spawning, writing, calling, threads */
#include <throng/server/binding.h>    /* structs in which commits find the changes */
#include <throng/server/carrier.h>    /* without a socket */
#include <throng/server/clients.h>    /* admission, views, hiding */
#include <throng/server/feed.h>       /* connecting, polling, committing */
#include <throng/server/neighbours.h> /* the actors of other simulations */
#include <throng/server/options.h>    /* options and callbacks */
#include <throng/server/reading.h>    /* what was written or taken up */

#endif
