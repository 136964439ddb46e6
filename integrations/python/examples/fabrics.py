"""Drapes one square in six fabrics as a batch, and saves them side by side as a scene for `drapery view`."""

import sys

import drapery

FABRICS = {
    "silk": (0.7, 0.1, 0.15),
    "jersey": (0.8, 0.4, 0.1),
    "cotton": (0.75, 0.7, 0.55),
    "wool": (0.15, 0.35, 0.2),
    "denim": (0.08, 0.16, 0.4),
    "leather": (0.25, 0.12, 0.05),
}

# Metres across the ball, whose mesh is one unit across.
BALL = 0.2

square = drapery.Mesh.grid(size=(2.2, 2.2), vertices=(37, 37))
each = [{"fabric": fabric} for fabric in FABRICS]
draped = drapery.drape_batch([square] * len(each), "builtin:ball", each=each, scale=BALL, translate=[0, 0.11, 0])

scene = drapery.Scene(ground=-0.2, camera={"eye": [0, 0.75, 1.4], "target": [0, -0.05, 0]})
for number, (mesh, (name, color)) in enumerate(zip(draped, FABRICS.items(), strict=True)):
    place = [0.42 * (number - 2.5), 0, 0]
    scene.add_cloth(mesh, name=name, color=color, translate=place, paused=True)
    scene.add_collider("builtin:ball", scale=BALL, translate=place)
scene.save(sys.argv[1] if len(sys.argv) > 1 else "fabrics.toml", overwrite=True)
