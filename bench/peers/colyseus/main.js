// Arena on @colyseus/schema, with a StateView for each client: node main.js --clients N
//
// Timed: changing the views, encoding the shared part once and each view after it, and discarding
// the changes. Not timed: setting the fields, and finding who came into range or left it.
import console from "node:console";
import { readFileSync } from "node:fs";
import process from "node:process";
import { URL } from "node:url";
import { parseArgs } from "node:util";

import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";

import { Arena, POSE_FIELDS, isInRange } from "./arena.js";

const WINDOWS = 5;
const WINDOW_TICKS = 32;
const WARM_TICKS = 32; // for the compiler
const VERIFIED_CLIENTS = 100;
const MOST_CLIENTS = 10000;

// The narrowest integers that hold arena's values.
const Player = schema(
  { x: t.int32(), y: t.int32(), z: t.int16(), yaw: t.uint8(), health: t.uint8() },
  "Player",
);
const State = schema({ players: t.map(Player).view() }, "State");

/**
 * @typedef {InstanceType<typeof Player>} PlayerState
 * @typedef {object} Client
 * @property {StateView} view
 * @property {Uint8Array} sees 1 for each player in the view
 * @property {PlayerState[]} entering in this tick
 * @property {PlayerState[]} leaving in this tick
 * @property {Uint8Array[] | null} patches one for each tick, if the client is to be verified
 */

/** @returns {number} */
function cpuNs() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

class Room {
  state = new State();
  encoder = new Encoder(this.state);
  /** @type {Int32Array[]} */
  frames = [];

  /** @param {number} count */
  constructor(count) {
    this.arena = new Arena(count);
    this.players = Array.from({ length: count }, () => new Player());
    this.players.forEach((player, id) => this.state.players.set(String(id), player));
    /** @type {Client[]} */
    this.clients = this.players.map((_, id) => ({
      view: new StateView(),
      sees: new Uint8Array(count),
      entering: [],
      leaving: [],
      patches: id < VERIFIED_CLIENTS ? [] : null,
    }));
  }

  /** @returns {number} the updates that are due, over all clients */
  simulate() {
    const frame = this.arena.step();
    this.frames.push(frame);
    this.players.forEach((player, id) => {
      const at = id * POSE_FIELDS;
      player.x = frame[at];
      player.y = frame[at + 1];
      player.z = frame[at + 2];
      player.yaw = frame[at + 3];
      player.health = frame[at + 4];
    });
    let updates = 0;
    this.clients.forEach((client, viewer) => {
      client.entering.length = client.leaving.length = 0;
      for (let id = 0; id < this.players.length; id++) {
        const sees = isInRange(frame, viewer, id) ? 1 : 0;
        if (sees !== client.sees[id])
          (sees ? client.entering : client.leaving).push(this.players[id]);
        client.sees[id] = sees;
        updates += sees;
      }
    });
    return updates;
  }

  /** @returns {number} the bytes for all clients: first the whole state, then patches */
  broadcast() {
    const { encoder } = this;
    const joining = this.frames.length === 1;
    for (const { view, entering, leaving } of this.clients) {
      for (const player of entering) view.add(player);
      for (const player of leaving) view.remove(player);
    }
    const cursor = { offset: 0 };
    if (joining) encoder.encodeAll(cursor);
    else encoder.encode(cursor);
    const shared = cursor.offset;
    let bytes = 0;
    for (const { view, patches } of this.clients) {
      cursor.offset = shared; // each result is a copy, so the views can use the same warm bytes
      const patch = joining
        ? encoder.encodeAllView(view, shared, cursor)
        : encoder.encodeView(view, shared, cursor);
      patches?.push(patch);
      bytes += patch.length;
    }
    encoder.discardChanges();
    return bytes;
  }

  /**
   * @param {number} ticks
   * @returns {{ns: number, updates: number, bytes: number}} each for a client-tick
   */
  play(ticks) {
    const clientTicks = ticks * this.clients.length;
    const mean = { ns: 0, updates: 0, bytes: 0 };
    for (let tick = 0; tick < ticks; tick++) {
      mean.updates += this.simulate() / clientTicks;
      const startNs = cpuNs();
      mean.bytes += this.broadcast() / clientTicks;
      mean.ns += (cpuNs() - startNs) / clientTicks;
    }
    return mean;
  }
}

/**
 * Decodes what a client was sent. After each patch it must hold exactly the players in range, with
 * that frame's values. It runs after the timing, so that it takes no part in how that is compiled.
 *
 * @param {number} viewer
 * @param {Uint8Array[]} patches
 * @param {Int32Array[]} frames
 * @returns {number} the updates checked
 */
function verify(viewer, patches, frames) {
  const decoder = new Decoder(new State());
  let checked = 0;
  frames.forEach((frame, tick) => {
    decoder.decode(patches[tick]);
    let due = 0;
    for (let id = 0, at = 0; at < frame.length; id++, at += POSE_FIELDS) {
      if (!isInRange(frame, viewer, id)) continue;
      const held = decoder.state.players.get(String(id));
      const values = held && [held.x, held.y, held.z, held.yaw, held.health];
      if (!values?.every((value, field) => value === frame[at + field]))
        throw new Error(`client ${viewer} has player ${id} wrong in tick ${tick}`);
      due++;
    }
    if (decoder.state.players.size !== due)
      throw new Error(`client ${viewer} holds a player out of range in tick ${tick}`);
    checked += due;
  });
  return checked;
}

/** @returns {string} */
function library() {
  const path = new URL("node_modules/@colyseus/schema/package.json", import.meta.url);
  const { name, version } = JSON.parse(readFileSync(path, "utf8"));
  return `${name} ${version} on Node.js ${process.versions.node}`;
}

function main() {
  const { values } = parseArgs({ options: { clients: { type: "string", default: "1000" } } });
  const count = Number(values.clients);
  if (!Number.isInteger(count) || count < 1 || count > MOST_CLIENTS)
    throw new Error(`--clients: '${values.clients}' is not from 1 to ${MOST_CLIENTS}`);

  Encoder.BUFFER_SIZE = 64 * 1024;
  const room = new Room(count);
  room.play(WARM_TICKS);
  const windows = Array.from({ length: WINDOWS }, () => room.play(WINDOW_TICKS));
  const best = windows.reduce((a, b) => (a.ns <= b.ns ? a : b));
  const checks = room.clients.flatMap(({ patches }, viewer) =>
    patches ? [verify(viewer, patches, room.frames)] : [],
  );
  const report = {
    version: 1,
    mode: "colyseus",
    library: library(),
    clients: count,
    ns_per_client_tick: Math.round(best.ns),
    updates_per_client_tick: Number(best.updates.toFixed(1)),
    payload_bytes_per_update: Number((best.bytes / best.updates).toFixed(2)),
    verified_clients: checks.length,
    updates_checked: checks.reduce((sum, checked) => sum + checked),
  };
  console.log(JSON.stringify(report));
}

try {
  main();
} catch (error) {
  console.error(`colyseus: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
