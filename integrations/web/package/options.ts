/** The types of what a solver is given. Units are metres, kilograms and seconds, and +Y is up. */

import type { Skeleton } from "./index.js";

/** A typed array, or a flat array of numbers. */
export type Numbers = ArrayLike<number>;
/** 3 numbers. */
export type Vector = Numbers;
/** 16 numbers, column by column, as in three.js and glTF. It must scale its axes equally. */
export type Matrix = Numbers;

export interface Environment {
  /** m/s². */
  gravity?: Vector;
  /** kg/m³. Zero is a vacuum. */
  airDensity?: number;
  /** m/s. */
  wind?: Vector;
  /** The strength of gusts, as a share of the wind's speed. */
  turbulence?: number;
}

export type FabricName =
  | "cotton" | "silk" | "wool" | "denim" | "jersey" | "rib-knit" | "swimwear" | "polyester" | "canvas" | "leather";

/** Changes to the fabric that a cloth has. */
export interface Fabric {
  /** kg/m². */
  density?: number;
  /** Stiffness along the grain, N/m. */
  warp?: number;
  /** Stiffness across the grain, N/m. */
  weft?: number;
  /** N/m. */
  shear?: number;
  /** N·m. */
  bending?: number;
  /** The drag coefficient, face on to the air. */
  drag?: number;
}

/** What can change while a cloth runs. These are keys of drapery's scenes, in camel case. */
export interface ClothParams {
  /** It starts as cotton. */
  fabric?: FabricName | Fabric;
  /** `"links"` is the cheapest, for crowds. */
  model?: "auto" | "links" | "woven";
  /** Substeps a second. `false` chooses them from the fabric and the mesh. */
  frequency?: number | false;
  /** `true` is `"surfaces"`. */
  selfCollision?: boolean | "off" | "particles" | "surfaces";
  /** The rate at which motion dies away, 1/s. */
  damping?: number;
  /** The gap kept to colliders, m. */
  thickness?: number;
  /** Replaces every collider's own. */
  friction?: number | false;
  /** Pa, on the back of each face, or inside a closed cloth. */
  pressure?: number;
  gravityScale?: number;
  /** Where two cloths pass through each other, the higher layer comes out in front. */
  layer?: number;
  /** Picks the gusts. */
  seed?: number;
  paused?: boolean;
}

export interface Skin {
  skeleton: Skeleton;
  /** 4 joint numbers for each vertex. */
  joints: Numbers;
  /** 4 weights for each vertex. */
  weights: Numbers;
}

export interface MeshOptions {
  /** 3 numbers for each vertex. Vertices in one place are welded, so a mesh may be split along its seams. */
  positions: Numbers;
  /** 3 vertex numbers for each triangle. */
  indices: Numbers;
  /** Poses the mesh, before its matrix places it. */
  skin?: Skin;
}

export interface ClothOptions extends MeshOptions {
  /** 2 numbers for each vertex. They give the grain and the tangents. */
  uvs?: Numbers;
  /** The vertices that follow the matrix and the skin exactly. */
  pins?: Numbers;
  /** For each vertex, how far it may move from its posed place, m. */
  maxDistance?: Numbers;
  /** For each vertex, how far it may sink behind that place, m. */
  backstop?: Numbers;
  /** Simulates about this many particles. A finer mesh is carried along, and a much coarser one is subdivided. */
  proxy?: number;
  matrix?: Matrix;
  params?: ClothParams;
}

export type ColliderOptions = { matrix?: Matrix; friction?: number } & (
  | { shape: "sphere"; center?: Vector; radius: number }
  | { shape: "capsule"; a: Vector; b: Vector; radius: number }
  | { shape: "box"; center?: Vector; size: Vector }
  | { shape: "plane"; point?: Vector; normal?: Vector }
  | ({ shape: "mesh" } & MeshOptions)
);
