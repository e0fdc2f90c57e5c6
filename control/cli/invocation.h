/* throngctl's command line and its help, both by the table in control/admin/command.c. */
#pragma once

#include <stdio.h>

#include "control/admin/command.h"

/*
 * Reads the words after the program's name, which end with NULL. Even when it fails, the caller
 * must json_decref() `request->given`, and `request->id` is the command or COMMAND_COUNT. With
 * `request->help` set, nothing else need be there.
 */
bool invocation_parse(char *const *words, struct request *request, struct throng_error *error);

/* "throngctl actor spawn CLASS [NAME=VALUE...] [--owner CLIENT] [--TRAIT...]" */
void invocation_print_usage(FILE *out, enum command_id id);

/* For one command, or with COMMAND_COUNT for all. */
void invocation_print_help(FILE *out, enum command_id id);
