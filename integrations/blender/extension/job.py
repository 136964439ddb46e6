"""One bake: it samples the scene, simulates on another thread, and stores the result."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

import bpy
import drapery

from . import objects, playback, simulation
from .sampling import Sampler, find
from .shot import Array

# What a user can cause, and mend.
REFUSALS = (objects.Refusal, drapery.Error, ValueError)


class Job:
    """Until its last step, it leaves any earlier bake as it is."""

    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self._sampler = Sampler(scene, view_layer)
        self._poses: Future[list[Array]] | None = None
        self.shot = self._sampler.shot
        self.stage, self.progress = "Reading the animation", 0.0
        self.adapter = ""
        self.is_cancelled = False

    def advance(self, seconds: float, *, waits: bool = False) -> bool:
        """Works for about so long, and returns whether there is more to do. `waits` spends that time in any case."""
        if self._poses is None:
            has_more, self.progress = self._sampler.advance(seconds), self._sampler.progress
            if not has_more:
                self._sampler.close()
                self.stage, self.progress = "Preparing the GPU", 0.0
                thread = ThreadPoolExecutor(1)
                self._poses = thread.submit(self._simulate)
                thread.shutdown(wait=False)
            return True
        if not wait([self._poses], seconds if waits else 0).done:
            return True
        self._store(self._poses.result())
        return False

    def close(self) -> None:
        """Stops what is left of it. The simulation ends by itself, with its current frame."""
        self.is_cancelled = True
        self._sampler.close()

    def _simulate(self) -> list[Array]:
        self.adapter = drapery.adapter(self.shot.adapter)
        return list(map(simulation.in_own_space, self.shot.cloths, simulation.bake(self.shot, self._report)))

    def _report(self, frame: int, last: int) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.stage, self.progress = "Simulating", frame / max(last, 1)

    def _store(self, poses: list[Array]) -> None:
        cloths = [find(bpy.data.objects, own.uid, own.name) for own in self.shot.cloths]
        for obj, cloth, own in zip(cloths, self.shot.cloths, poses, strict=True):
            playback.store(obj, own, self.shot, cloth.earlier_modifiers)
