/*
 * Which replicas the game sees. One stays *unseen* while its class loads, or while its actor is not
 * shown if it is a subobject. A level actor always does, and so does the replica in a temporary
 * actor's slot. An unseen replica takes its records and items like any other.
 */
#pragma once

#include "sdk/client/scene.h"

/*
 * After a payload's last message: does all that showing it needs memory for, or returns false. The
 * journal can undo all of this that a game could read.
 */
bool showing_prepare(struct scene *scene);

/* Asks for new classes, decides what is shown, and moves the references to match. */
void showing_settle(struct scene *scene);

/* Whether a replica that ended unseen can now be shown, for the calls that wait for it. */
bool showing_may_pass(const struct scene *scene, const struct throng_replica *ended);
