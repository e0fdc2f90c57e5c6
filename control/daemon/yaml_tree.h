/*
 * From libyaml's events to a document's tree. libyaml's own loader has no limits, and takes a key
 * twice.
 */
#pragma once

#include "control/daemon/document.h"
#include "protocol/base/buffer.h"

bool yaml_tree_build(struct document *document, const struct buffer *yaml,
                     struct throng_error *error);
