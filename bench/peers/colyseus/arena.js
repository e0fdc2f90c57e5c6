// Arena's world, as bench/workload/arena.c and walker.c have it. None of this is timed.

const CULL_M = 150;
const PLAYERS_IN_RANGE = 100;
const STRIDE_M = 5 / 30;
const DRIFT_RADIANS = 0.4;
const HURT_CHANCE = 0.01;
const HILL_HEIGHT_M = 10;
const HILL_M_PER_RADIAN = 100;
const CM_PER_M = 100;

/** A frame has so many numbers for each player: x, y and z in cm, yaw and health. */
export const POSE_FIELDS = 5;

export class Arena {
  #dice = 1;
  #sideM;
  #walkers;

  /** @param {number} players */
  constructor(players) {
    this.#sideM = Math.sqrt((Math.PI * CULL_M ** 2 * players) / PLAYERS_IN_RANGE);
    this.#walkers = Array.from({ length: players }, () => ({
      x: this.#roll() * this.#sideM,
      y: this.#roll() * this.#sideM,
      heading: this.#roll() * 2 * Math.PI,
      health: 255,
    }));
  }

  /** @returns {number} from 0 to 1, by Lehmer's generator, so that every run is the same */
  #roll() {
    this.#dice = (this.#dice * 48271) % 0x7fffffff;
    return this.#dice / 0x7fffffff;
  }

  /** @returns {Int32Array} the next frame */
  step() {
    const frame = new Int32Array(this.#walkers.length * POSE_FIELDS);
    this.#walkers.forEach((walker, player) => {
      walker.heading += (this.#roll() - 0.5) * DRIFT_RADIANS;
      const x = (walker.x += Math.cos(walker.heading) * STRIDE_M);
      const y = (walker.y += Math.sin(walker.heading) * STRIDE_M);
      if (Math.min(x, y) < 0 || Math.max(x, y) > this.#sideM) walker.heading += Math.PI;
      if (this.#roll() < HURT_CHANCE) walker.health = (walker.health - 1) & 255;
      const z = HILL_HEIGHT_M * Math.sin(x / HILL_M_PER_RADIAN) * Math.cos(y / HILL_M_PER_RADIAN);
      const yaw = ((walker.heading * 128) / Math.PI) & 255;
      const pose = [x * CM_PER_M, y * CM_PER_M, z * CM_PER_M, yaw, walker.health];
      frame.set(pose, player * POSE_FIELDS);
    });
    return frame;
  }
}

/**
 * @param {Int32Array} frame
 * @param {number} viewer
 * @param {number} player
 * @returns {boolean}
 */
export function isInRange(frame, viewer, player) {
  const a = viewer * POSE_FIELDS;
  const b = player * POSE_FIELDS;
  const x = frame[a] - frame[b];
  const y = frame[a + 1] - frame[b + 1];
  const z = frame[a + 2] - frame[b + 2];
  return x * x + y * y + z * z <= (CULL_M * CM_PER_M) ** 2;
}
