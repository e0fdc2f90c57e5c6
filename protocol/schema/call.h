/* A call of an RPC. Its *arguments* are their stored forms in a row. */
#pragma once

#include "protocol/schema/class.h"
#include "protocol/schema/nested.h"

/* Appends the arguments to `out`, or fails and leaves it as it was. */
bool call_store(const struct throng_class *cls, int rpc, bool to_server,
                const struct throng_value *values, size_t count, struct buffer *out,
                struct throng_error *error);

/* For what a peer sent: there is such an RPC, it goes this way, and these are its arguments. */
bool call_check(const struct throng_class *cls, int rpc, bool to_server, const uint8_t *args,
                size_t size, struct throng_error *error);

/* For arguments that were checked. Returns how many there are, at most MAX_RPC_ARGS. */
size_t call_load(const struct throng_class *cls, int rpc, const uint8_t *args,
                 struct throng_value *values);

/* As property_visit() and property_rename(), over all the arguments. */
void call_visit(const struct throng_class *cls, int rpc, const uint8_t *args, enum throng_type type,
                guid_visitor *visit, void *context);
void call_rename(const struct throng_class *cls, int rpc, uint8_t *args, guid_renamer *rename,
                 const void *context);
