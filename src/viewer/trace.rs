//! The viewer's state as JSON, for scripts.

use glam::Vec3;
use serde_json::{Value, json};

use super::baking::Baking;
use super::editor::Editor;
use super::input::Drag;
use crate::mesh::Vertex;

impl Editor {
    pub fn trace(&self, shown: bool) -> Value {
        let (document, scene, timeline) = (&self.document, self.document.scene(), &self.timeline);
        let centre = |cloth: &Vec<Vertex>| {
            (cloth.iter().map(|vertex| vertex.position).sum::<Vec3>() / cloth.len() as f32).to_array()
        };
        let drag = self.input.drag.as_ref().map(|drag| match drag {
            Drag::Hold(hit, _) => format!("{:?}", hit.thing),
            Drag::Orbit => "Orbit".into(),
            Drag::Pan => "Pan".into(),
            Drag::Paint(_) => "Paint".into(),
        });
        let params =
            document.puppet.cloths().get(self.selected).and_then(|&id| document.puppet.solver().params(id).ok());
        json!({
            "shown": shown,
            "frame": self.frames,
            "scene": scene.path().to_string_lossy(),
            "loading": self.loading.is_some(),
            "warnings": scene.warnings(),
            "size": self.size.to_array(),
            "pointer": self.input.pointer.to_array(),
            "time": document.puppet.time(),
            "playhead": timeline.playhead,
            "simulated": timeline.kept().end,
            "exact": self.is_exact(),
            "paused": timeline.paused,
            "edited": document.is_edited(),
            "error": self.error,
            "question": self.question.as_ref().map(|question| question.wording().0),
            "save_as": document.save_as,
            "bake_as": document.bake_as,
            "open_path": self.open_path,
            "baking": self.baking.as_ref().map(Baking::frames),
            "baked": self.baked,
            "typing": self.is_typing,
            "drag": drag,
            "tool": if self.brush.is_on { self.brush.stroke.map } else { "grab" },
            "eye": document.view.camera.eye.to_array(),
            "cloths": Vec::from_iter(scene.cloths().iter().map(|cloth| &cloth.name)),
            "clips": Vec::from_iter(document.clips.iter().map(|(_, names, playing)| names.get((*playing)?))),
            "centres": Vec::from_iter(document.cloths().iter().map(centre)),
            "params": params.map(|params| format!("{params:?}")),
            "pins": Vec::from_iter(scene.cloths().iter().map(|cloth| cloth.shape.pins().len())),
            "times": self.times(),
            "controls": self.controls,
        })
    }
}
