/** A flag in three.js, which draws the solver's own buffer: no vertex passes through JavaScript. */

import { Solver, VERTEX_LAYOUT, type Cloth } from "drapery";
import * as THREE from "three/webgpu";

/** Makes a geometry draw a cloth. three.js has no public way to take a `GPUBuffer`, so this needs r188. */
function attach(geometry: THREE.BufferGeometry, cloth: Cloth, renderer: THREE.WebGPURenderer): void {
  const floats = VERTEX_LAYOUT.stride / 4;
  const vertices = new THREE.InterleavedBuffer(new Float32Array(floats * cloth.vertexCount), floats);
  const backend = renderer.backend as unknown as { get(key: object): { buffer?: GPUBuffer } };
  backend.get(vertices).buffer = cloth.vertexBuffer;
  geometry.setAttribute("position", new THREE.InterleavedBufferAttribute(vertices, 3, VERTEX_LAYOUT.position / 4));
  geometry.setAttribute("normal", new THREE.InterleavedBufferAttribute(vertices, 3, VERTEX_LAYOUT.normal / 4));
}

const solver = await Solver.create();
solver.setEnvironment({ wind: [7, 0, 1], turbulence: 0.5 });
const renderer = await new THREE.WebGPURenderer({ device: solver.device, antialias: true }).init();
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const [columns, rows] = [31, 21];
const geometry = new THREE.PlaneGeometry(1.5, 1, columns - 1, rows - 1).translate(0.75, 1.9, 0);
const cloth = solver.addCloth({
  positions: geometry.getAttribute("position").array,
  uvs: geometry.getAttribute("uv").array,
  indices: geometry.index?.array ?? [],
  pins: Array.from({ length: rows }, (_, row) => row * columns),
});
attach(geometry, cloth, renderer);
const flag = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color: "crimson", side: THREE.DoubleSide }));
// three.js would cull it by the empty array on the host.
flag.frustumCulled = false;

const grey = new THREE.MeshStandardMaterial({ color: "gray" });
const pole = new THREE.Mesh(new THREE.CylinderGeometry(0.02, 0.02, 5), grey);
const ground = new THREE.Mesh(new THREE.CircleGeometry(4, 64).rotateX(-Math.PI / 2), grey);
const sun = new THREE.DirectionalLight("white", 3);
sun.position.set(-2, 5, 3.5);
sun.castShadow = flag.castShadow = pole.castShadow = ground.receiveShadow = true;
const scene = new THREE.Scene().add(flag, pole, ground, sun, new THREE.AmbientLight("white", 0.6));
const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight);
camera.position.set(1.5, 2.2, 4);
camera.lookAt(0.7, 1.1, 0);

let last: number | undefined;
await renderer.setAnimationLoop((now) => {
  solver.step((now - (last ?? now)) / 1000);
  last = now;
  renderer.render(scene, camera);
});
