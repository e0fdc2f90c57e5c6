/*
 * What workloads write with. Each change goes into the record and to the appliance, unless the
 * run's fault says otherwise. The simulation keeps the first failure.
 */
#pragma once

#include "bench/workload/simulation.h"

/* With a kit and with calls, if the scene has them. */
const struct throng_class *writer_add_player_class(struct simulation *simulation);
const struct throng_class *writer_add_herd_class(struct simulation *simulation,
                                                 const struct herd *herd);

/* Gives every client this budget, or with 0 the appliance's own. */
void writer_set_rates(struct simulation *simulation, uint32_t rate_bytes_per_s);

/* Puts a mover's walker anywhere, and spawns it there. */
void writer_spawn_walker(struct simulation *simulation, uint32_t actor,
                         const struct throng_class *cls);

/* Puts all props anywhere. They are spawned, or come with a level if the scene's are placed. */
void writer_strew_props(struct simulation *simulation);

/* These send what differs from the last step. Each step needs them for every mover and kit. */
void writer_move(struct simulation *simulation, uint32_t actor, struct pose pose);
void writer_equip(struct simulation *simulation, uint32_t player, const struct kit *kit);

/* The prop is dormant again at once. */
void writer_change_prop(struct simulation *simulation, uint32_t actor, struct pose pose);

/* Projectiles, by number. Each step needs one of the last three for every one that it concerns. */
void writer_add_shot_class(struct simulation *simulation);
void writer_fire_shot(struct simulation *simulation, uint64_t number, struct shot shot);
void writer_move_shot(struct simulation *simulation, uint64_t number);
void writer_land_shot(struct simulation *simulation, uint64_t number);
