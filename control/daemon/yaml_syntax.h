/* libyaml's complaints, put so that a person can act on them. */
#pragma once

#include <yaml.h>

#include "control/daemon/document.h"
#include "protocol/base/buffer.h"

/* Says where and why `parser` failed on `yaml`. Returns false. */
bool yaml_syntax_refuse(const struct document *document, const yaml_parser_t *parser,
                        const struct buffer *yaml, struct throng_error *error);
