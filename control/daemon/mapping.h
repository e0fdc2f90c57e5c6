/* Reading a document's maps into structs, by tables of fields. Errors have the file and line. */
#pragma once

#include "control/admin/field.h"
#include "control/daemon/document.h"

/* Each format may begin with `version: 1`. A table lists it as a field without a type. */
bool mapping_check_version(const struct document *document, struct throng_error *error);
bool mapping_check_version_as(const char *program, const struct document *document,
                              struct throng_error *error);

/*
 * Sets a member of `record` for each key of `map`, which is described as `what`: "a class". An
 * empty node is a map without keys. Text in the record lasts as long as the document.
 */
bool mapping_read(struct document *document, const struct node *map, const char *what,
                  const struct field *fields, void *record, struct throng_error *error);

/* The list under `key`, of no items if there is none. NULL if it is something else. */
const struct node *mapping_list(const struct document *document, const struct node *map,
                                const char *key, struct throng_error *error);

/* The text of an item of the list under `key`, or NULL. */
const char *mapping_item_text(const struct document *document, const struct node *item,
                              const char *key, struct throng_error *error);
