"""Bake, Cancel and Clear."""

import time
from typing import ClassVar

import bpy

from . import playback
from .job import REFUSALS, Job

# Seconds: between two turns of a bake in the interface, and for each turn.
INTERVAL = 0.05
TURN = 0.05

_running: Job | None = None


def running_job() -> Job | None:
    return _running


def cancel_bake() -> None:
    global _running
    if _running:
        job, _running = _running, None
        job.close()


def _redraw(context: bpy.types.Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()


class Bake(bpy.types.Operator):
    """Simulate every cloth over the scene's frames. Esc cancels"""

    bl_idname = "drapery.bake"
    bl_label = "Bake"
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, _: bpy.types.Context) -> bool:
        cls.poll_message_set("A bake is running")
        return _running is None

    def execute(self, context: bpy.types.Context) -> set[str]:
        """For scripts: it returns when the bake is done."""
        self._start(context)
        outcome = {"PASS_THROUGH"}
        while outcome == {"PASS_THROUGH"}:
            outcome = self._turn(waits=True)
        return outcome

    def invoke(self, context: bpy.types.Context, _: bpy.types.Event) -> set[str]:
        self._start(context)
        self._timer = context.window_manager.event_timer_add(INTERVAL, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        """Every other event passes through, so Blender stays usable."""
        if event.type != "TIMER" and (event.type, event.value) != ("ESC", "PRESS"):
            return {"PASS_THROUGH"}
        outcome = {"CANCELLED"}
        try:
            if event.type == "TIMER" and not self._job.is_cancelled:
                outcome = self._turn(waits=False)
        finally:
            if outcome == {"PASS_THROUGH"}:
                context.workspace.status_text_set(f"{self._job.stage}: {self._job.progress:.0%}. Esc cancels")
            else:
                self.cancel(context)
            _redraw(context)
        return outcome

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this too, when it loads another file or closes the window."""
        self._end()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _start(self, context: bpy.types.Context) -> None:
        global _running
        self._job = _running = Job(context.scene, context.view_layer)
        self._started = time.monotonic()

    def _turn(self, waits: bool) -> set[str]:
        job, has_more = self._job, False
        try:
            has_more = job.advance(TURN, waits=waits)
        except REFUSALS as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            if not has_more:
                self._end()
        if has_more:
            return {"PASS_THROUGH"}
        self.report(
            {"INFO"}, f"Baked {job.shot.frames} frames in {time.monotonic() - self._started:.1f} s on {job.adapter}"
        )
        for warning in job.shot.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}

    def _end(self) -> None:
        # One that was cancelled may have been followed by another already.
        if _running is self._job:
            cancel_bake()


class Cancel(bpy.types.Operator):
    """Stop the bake, and keep any earlier one"""

    bl_idname = "drapery.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, _: bpy.types.Context) -> bool:
        return _running is not None

    def execute(self, _: bpy.types.Context) -> set[str]:
        cancel_bake()
        return {"FINISHED"}


class Clear(bpy.types.Operator):
    """Remove the bake of every cloth, and leave the objects as they were"""

    bl_idname = "drapery.clear"
    bl_label = "Clear"
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _running is None and any(map(playback.is_baked, context.view_layer.objects))

    def execute(self, context: bpy.types.Context) -> set[str]:
        for obj in [own for own in context.view_layer.objects if own.is_editable]:
            playback.clear(obj)
        return {"FINISHED"}


CLASSES = (Bake, Cancel, Clear)
