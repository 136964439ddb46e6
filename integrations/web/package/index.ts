/** Cloth simulated on the GPU. A call that is refused throws an `Error` that names the cause, and changes nothing. */

import init, { Engine } from "./generated/bindings.js";
import type { ClothOptions, ClothParams, ColliderOptions, Environment, Matrix, Numbers, Skin, Vector } from "./options.js";

export type * from "./options.js";

/** Bytes in a vertex, and before each of its parts. A position and a normal are 3 floats, and a tangent is 4. */
export const VERTEX_LAYOUT = { stride: 40, position: 0, normal: 12, tangent: 24 } as const;

let loading: Promise<unknown> | undefined;

/** Steps any number of cloths together. */
export class Solver {
  /** The device that it made. A renderer must draw with this one to use a cloth's `vertexBuffer`. */
  readonly device: GPUDevice;
  #engine: Engine | undefined;

  private constructor(engine: Engine) {
    this.#engine = engine;
    this.device = engine.device();
  }

  /** `wasm` is where the package's `bindings_bg.wasm` is served, if your bundler does not find it. */
  static async create(options: { wasm?: string | URL } = {}): Promise<Solver> {
    if (!globalThis.navigator?.gpu) {
      throw new Error("there is no WebGPU here; it needs a recent browser, and a page on https or localhost");
    }
    loading ??= init(options.wasm === undefined ? undefined : { module_or_path: options.wasm });
    await loading.catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return new Solver(await Engine.open());
  }

  /** @internal */
  get engine(): Engine {
    if (!this.#engine) throw new Error("this solver was destroyed");
    return this.#engine;
  }

  /** Changes gravity, the air or the wind. What is left out stays as it is. */
  setEnvironment(changes: Environment): void {
    this.engine.set_environment(changes);
  }

  addCloth(options: ClothOptions): Cloth {
    return new Cloth(this, this.engine.add_cloth(options, this.#skeletonOf(options)));
  }

  /** It pushes every cloth. */
  addCollider(options: ColliderOptions): Collider {
    return new Collider(this, this.engine.add_collider(options, this.#skeletonOf(options)));
  }

  /** `joints` has a matrix for each joint, from the mesh as it was bound to its pose. */
  addSkeleton(joints: Numbers): Skeleton {
    return new Skeleton(this, this.engine.add_skeleton(joints));
  }

  /** Submits a step, and does not wait for it. Past 0.1 s, the rest of the time is dropped. */
  step(seconds: number): void {
    this.engine.step(seconds);
  }

  /** Frees all that it holds, and destroys its device. */
  destroy(): void {
    this.#engine?.free();
    this.#engine = undefined;
    this.device.destroy();
  }

  #skeletonOf(options: object): number | undefined {
    const skin = (options as { skin?: Skin } | undefined)?.skin;
    return skin ? idIn(this, skin.skeleton, Skeleton, "skin.skeleton") : undefined;
  }
}

/** Something in a solver. */
export abstract class Part {
  /** @internal */
  constructor(
    /** @internal */ readonly solver: Solver,
    /** @internal */ readonly id: number,
  ) {}

  /** Takes it out of its solver. */
  abstract remove(): void;
}

function idIn(solver: Solver, part: unknown, kind: typeof Cloth | typeof Skeleton, name: string): number {
  if (part instanceof kind && part.solver === solver) return part.id;
  throw new Error(`\`${name}\` must come from the same solver`);
}

export class Cloth extends Part {
  /** Those of its mesh, and after them any that a `proxy` added by subdividing it. */
  get vertexCount(): number {
    return this.solver.engine.vertex_count(this.id);
  }

  /** The triangles to draw: those that it was given, unless a `proxy` subdivided them. */
  get indices(): Uint32Array {
    return this.solver.engine.indices(this.id);
  }

  /** Its vertices in the world, laid out as `VERTEX_LAYOUT` says. It is always the same buffer, and every step fills it. */
  get vertexBuffer(): GPUBuffer {
    return this.solver.engine.vertex_buffer(this.id);
  }

  /** A copy of those vertices, with 10 floats for each. */
  async readVertices(): Promise<Float32Array> {
    return this.solver.engine.read_vertices(this.id);
  }

  /** A copy of their positions alone, with 3 floats for each. */
  async readPositions(): Promise<Float32Array> {
    const floats = VERTEX_LAYOUT.stride / Float32Array.BYTES_PER_ELEMENT;
    return (await this.readVertices()).filter((_, place) => place % floats < 3);
  }

  /** What is left out stays as it is. */
  setParams(changes: ClothParams): void {
    this.solver.engine.set_params(this.id, changes);
  }

  /** Where it is to be after the next step. Its pins follow, and the rest swings. */
  setMatrix(matrix: Matrix): void {
    this.solver.engine.set_cloth_matrix(this.id, matrix, false);
  }

  /** Moves it with no swing. */
  teleport(matrix: Matrix): void {
    this.solver.engine.set_cloth_matrix(this.id, matrix, true);
  }

  setPins(vertices: Numbers): void {
    this.solver.engine.set_pins(this.id, vertices);
  }

  /** Leads a pinned vertex to a point of the world, as when it is dragged. `null` gives it back to the pose. */
  setPinTarget(vertex: number, target: Vector | null): void {
    this.solver.engine.set_pin_target(this.id, vertex, target);
  }

  /** Lets it meet another cloth, or no longer. */
  setCollides(other: Cloth, collides = true): void {
    this.solver.engine.set_collides(this.id, idIn(this.solver, other, Cloth, "other"), collides);
  }

  /** Starts it again from its pose. */
  reset(): void {
    this.solver.engine.reset(this.id);
  }

  /** Takes it out of its solver, and destroys its `vertexBuffer`. */
  remove(): void {
    this.solver.engine.remove_cloth(this.id);
  }
}

export class Collider extends Part {
  /** Where it is to be after the next step. It pushes what is in its way. */
  setMatrix(matrix: Matrix): void {
    this.solver.engine.set_collider_matrix(this.id, matrix, false);
  }

  /** Moves it without touching what lies between. */
  teleport(matrix: Matrix): void {
    this.solver.engine.set_collider_matrix(this.id, matrix, true);
  }

  remove(): void {
    this.solver.engine.remove_collider(this.id);
  }
}

export class Skeleton extends Part {
  /** The pose to reach in the next step. */
  setJoints(joints: Numbers): void {
    this.solver.engine.set_joints(this.id, joints);
  }

  /** Remove the cloths and colliders that it poses first. */
  remove(): void {
    this.solver.engine.remove_skeleton(this.id);
  }
}
