//! The controls of the brush and the overlays.

use egui::{Color32, ComboBox, Slider, SliderClamping, Ui};

use super::placed;
use crate::scene::{Action, Overlay};
use crate::viewer::editor::Editor;
use crate::viewer::orbit;
use crate::viewer::tools::hottest;

fn is_distance(map: &str) -> bool {
    matches!(map, "max_distance" | "backstop")
}

pub fn tools(ui: &mut Ui, editor: &mut Editor) {
    let names: Vec<String> = editor.document.scene().cloths().iter().map(|cloth| cloth.name.clone()).collect();
    ui.horizontal(|ui| {
        for (is_on, name) in [(false, "grab"), (true, "paint")] {
            let response = ui.selectable_value(&mut editor.brush.is_on, is_on, name);
            placed(editor, name, response);
        }
        if names.len() > 1 {
            ComboBox::from_label("cloth")
                .show_index(ui, &mut editor.selected, names.len(), |index| names[index].clone());
        }
    });
    if editor.brush.is_on && !names.is_empty() {
        brush(ui, editor);
    }
    ui.horizontal_wrapped(|ui| {
        ui.toggle_value(&mut editor.shown.strain, "strain");
        for &(name, overlay) in Overlay::ALL {
            let shown = editor.shown.overlays.contains(&overlay);
            if placed(editor, name, ui.selectable_label(shown, name)).clicked() {
                editor.shown.overlays.retain(|other| *other != overlay);
                editor.shown.overlays.extend((!shown).then_some(overlay));
            }
        }
    });
}

fn brush(ui: &mut Ui, editor: &mut Editor) {
    let maps = editor.document.scene().paintable(editor.selected);
    if !maps.contains(&editor.brush.stroke.map) {
        editor.brush.stroke.map = maps[0];
    }
    ui.horizontal_wrapped(|ui| {
        for map in maps {
            let response = ui.selectable_value(&mut editor.brush.stroke.map, map, map.replace('_', " "));
            if placed(editor, &format!("paint {map}"), response).changed() {
                editor.brush.stroke.value = if is_distance(map) { 0.05 } else { 2.0 * f32::from(map != "collides") };
            }
        }
    });
    let map = editor.brush.stroke.map;
    if map == "pin" && editor.brush.stroke.action == Action::Smooth {
        editor.brush.stroke.action = Action::Paint;
    }
    ui.horizontal(|ui| {
        for (action, name) in
            Action::ALL.into_iter().zip(Action::NAMES).filter(|own| map != "pin" || own.0 != Action::Smooth)
        {
            let response = ui.radio_value(&mut editor.brush.stroke.action, action, name);
            placed(editor, &format!("action {name}"), response);
        }
        let response = ui.checkbox(&mut editor.brush.stroke.mirror, "mirror");
        placed(editor, "mirror", response);
    });
    let stroke = &mut editor.brush.stroke;
    ui.add(Slider::new(&mut stroke.radius, 0.005..=1.0).logarithmic(true).max_decimals(3).suffix(" m").text("radius"));
    if map == "pin" {
        ui.weak("Red is pinned.");
        return;
    }
    let unit = if is_distance(map) { " m" } else { " ×" };
    ui.add(Slider::new(&mut stroke.strength, 0.05..=1.0).max_decimals(2).text("strength"));
    if stroke.action == Action::Paint {
        let range = if is_distance(map) || map == "collides" { 0.0..=1.0 } else { 0.01..=100.0 };
        let slider = Slider::new(&mut stroke.value, range).logarithmic(true).smallest_positive(1e-3).max_decimals(3);
        ui.add(slider.clamping(SliderClamping::Never).suffix(unit).text("value"));
    }
    let most = hottest(&editor.document.scene().map(editor.selected, map));
    ui.weak(format!(
        "Blue is 0, and red {most:.3}{unit}.{}",
        if is_distance(map) { " Grey has no limit." } else { "" }
    ));
}

/// A ring of the brush's size round the pointer.
pub fn cursor(ui: &Ui, editor: &Editor) {
    if editor.brush.is_on && !editor.is_covered(editor.input.pointer) {
        let (camera, points) = (editor.camera(), ui.pixels_per_point().recip());
        let pixel = orbit::pan(&camera, glam::Vec2::X, editor.size).length();
        let centre = egui::Pos2::from((editor.input.pointer * points).to_array());
        ui.painter().circle_stroke(centre, editor.brush.stroke.radius / pixel * points, (1.0, Color32::WHITE));
    }
}
