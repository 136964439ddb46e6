//! The timeline, and the buttons that play it.

use egui::{Color32, Event, Rect, Sense, Ui, pos2, vec2};

use super::placed;
use crate::viewer::editor::Editor;

const SIMULATED: Color32 = Color32::from_rgb(45, 105, 150);
const MIXED: Color32 = Color32::from_rgb(150, 110, 40);

pub fn transport(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal_wrapped(|ui| {
        let pause = ui.button(if editor.timeline.paused { "Play" } else { "Pause" }).on_hover_text("Space");
        editor.timeline.paused ^= placed(editor, "pause", pause).clicked();
        if placed(editor, "step", ui.button("Step").on_hover_text("Full stop; comma steps back")).clicked() {
            editor.timeline.step(1);
        }
        if placed(editor, "reset", ui.button("Reset").on_hover_text("R")).clicked() {
            editor.restart();
        }
        ui.toggle_value(&mut editor.timeline.loops, "Loop");
        let shown = editor.document.shown.as_ref().map_or(0, |frame| frame.number);
        ui.label(format!("frame {shown}, {:.2} s", editor.document.puppet.time()));
        if editor.timeline.is_mixed {
            let why = "It was changed or held while it ran, so a bake would differ.";
            if placed(editor, "replay", ui.button("Simulate again").on_hover_text(why)).clicked() {
                editor.replay();
            }
        } else if editor.timeline.paused && !editor.is_caught_up() {
            ui.spinner();
        }
    });
    bar(ui, editor);
}

/// Shows which frames have been simulated. Dragging past those simulates on.
fn bar(ui: &mut Ui, editor: &mut Editor) {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    let (timeline, run) = (&mut editor.timeline, editor.document.puppet.scene().frames().max(1));
    // It grows by whole runs.
    let length = (timeline.playhead.max(timeline.kept().end.saturating_sub(5)).div_ceil(run).max(1) * run) as f32;
    // In a slow frame the pointer may have moved on since it let go.
    let let_go = |event: &Event| match *event {
        Event::PointerButton { pos, pressed: false, .. } => Some(pos),
        _ => None,
    };
    let released = ui.input(|input| input.events.iter().find_map(let_go));
    if let Some(pointer) = response.interact_pointer_pos().map(|latest| released.unwrap_or(latest)) {
        let share = ((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0);
        (timeline.playhead, timeline.paused) = ((share * length).round() as u32, true);
    }
    let x = |frame: u32| rect.left() + rect.width() * (frame as f32 / length).min(1.0);
    let (kept, painter) = (timeline.kept(), ui.painter());
    painter.rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
    let filled =
        Rect::from_min_max(pos2(x(kept.start), rect.top()), pos2(x(kept.end.saturating_sub(1)), rect.bottom()));
    painter.rect_filled(filled, 2.0, if timeline.is_mixed { MIXED } else { SIMULATED });
    painter.vline(x(run), rect.y_range(), (1.0, Color32::GRAY));
    painter.vline(x(timeline.playhead), rect.y_range(), (2.0, Color32::WHITE));
    placed(editor, "timeline", response);
}
