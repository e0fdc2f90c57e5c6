/* The types of field that only commands' arguments have. */
#pragma once

#include "control/admin/field.h"

extern const struct field_type argument_client; /* a client id */
extern const struct field_type argument_owner;  /* the same, or none */
extern const struct field_type argument_target; /* a NetGUID, or none */
extern const struct field_type argument_point;  /* three doubles */
extern const struct field_type argument_trait;  /* as a u64, by the field's `trait` */
extern const struct field_type argument_reason; /* text that fits a refusal */

/* These repeat, and so are only checked: their texts are in the request's `given`. */
extern const struct field_type argument_path;
extern const struct field_type argument_named_path; /* NAME=FILE */
extern const struct field_type argument_item;       /* NAME.KEY */
