//! The controls.

mod brush;
mod settings;
mod transport;

use std::path::Path;

use egui::{ComboBox, ProgressBar, Response, Ui};

use self::brush::{cursor, tools};
use self::settings::settings;
use self::transport::transport;
use super::HAS_DISK;
use super::editor::{Editor, Purpose};
use super::files::Question;
use super::origin::Origin;
use super::simulation::Job;
use crate::scene::gallery;
use crate::solver::Solver;

/// Points.
const WIDTH: f32 = 340.0;
/// In a window narrower than this, the controls fold away at the foot.
const NARROW: f32 = 700.0;
/// The height of a control that a finger can hit.
const FINGER: f32 = 30.0;

fn beside_the_scene(ui: &mut Ui, editor: &mut Editor) {
    egui::Panel::left("controls").exact_size(WIDTH).resizable(false).show(ui, |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            menus(ui, editor);
            controls(ui, editor);
        })
    });
    egui::Panel::bottom("timeline").resizable(false).show(ui, |ui| transport(ui, editor));
}

fn under_the_scene(ui: &mut Ui, editor: &mut Editor) {
    let height = 0.4 * ui.available_height();
    ui.spacing_mut().interact_size.y = FINGER;
    egui::Panel::bottom("folded controls").resizable(false).show(ui, |ui| {
        menus(ui, editor);
        transport(ui, editor);
        let fold = ui.toggle_value(&mut editor.shows_controls, "Controls");
        placed(editor, "controls", fold);
        if editor.shows_controls {
            let area = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height);
            area.auto_shrink(false).show(ui, |ui| controls(ui, editor));
        }
    });
}

fn controls(ui: &mut Ui, editor: &mut Editor) {
    if HAS_DISK {
        paths(ui, editor);
    }
    ui.add_enabled_ui(editor.can_edit(), |ui| clips(ui, editor));
    for part in [tools, settings, timings] {
        ui.separator();
        ui.add_enabled_ui(editor.can_edit(), |ui| part(ui, editor));
    }
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    editor.controls.clear();
    if ui.available_width() < NARROW {
        under_the_scene(ui, editor)
    } else {
        beside_the_scene(ui, editor)
    }
    let uncovered = ui.available_rect_before_wrap();
    editor.is_typing = ui.ctx().egui_wants_keyboard_input();
    editor.is_pressing = ui.input(|input| input.pointer.any_down());
    cursor(ui, editor);
    editor.uncovered = uncovered * ui.pixels_per_point();
    let notice = |title| {
        let window = egui::Window::new(title).collapsible(false).resizable(false).constrain_to(uncovered);
        window.anchor(egui::Align2::CENTER_BOTTOM, [0.0, -16.0]).max_width((uncovered.width() - 32.0).min(500.0))
    };
    if let Some(loading) = editor.loading.as_ref().filter(|own| own.purpose != Purpose::Replay) {
        let bar = ProgressBar::new(loading.progress[0] as f32 / loading.progress[1] as f32).text(&loading.label);
        notice("Working").title_bar(false).show(ui.ctx(), |ui| ui.add(bar.animate(true)));
    } else if let Some(error) = editor.error.clone() {
        notice("Error").show(ui.ctx(), |ui| {
            ui.colored_label(ui.visuals().error_fg_color, error);
            editor.error.take_if(|_| ui.button("Dismiss").clicked());
        });
    }
    if let Some((text, [yes, no])) = editor.question.as_ref().map(Question::wording) {
        egui::Modal::new(egui::Id::unique("question")).show(ui.ctx(), |ui| {
            ui.label(text);
            ui.horizontal(|ui| {
                for (name, label, answer) in [("yes", yes, true), ("no", no, false)] {
                    if placed(editor, name, ui.button(label)).clicked() {
                        editor.answer(answer);
                    }
                }
            });
        });
    }
}

/// Notes where a control is, for scripts.
fn placed(editor: &mut Editor, name: &str, response: Response) -> Response {
    editor.controls.insert(name.into(), (response.rect.center() * response.ctx.pixels_per_point()).into());
    response
}

fn menus(ui: &mut Ui, editor: &mut Editor) {
    let title = editor.document.scene().path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    ui.horizontal(|ui| {
        let list = ComboBox::from_id_salt("gallery").selected_text(title).truncate().height(500.0).show_ui(ui, |ui| {
            for (name, shows) in gallery() {
                if placed(editor, name, ui.selectable_label(false, name).on_hover_text(shows)).clicked() {
                    editor.open(Origin::at(Path::new(name)));
                }
            }
        });
        placed(editor, "gallery", list.response);
        for (name, label, keys, steps) in [("undo", "Undo", "Ctrl+Z", -1), ("redo", "Redo", "Ctrl+Shift+Z", 1)] {
            let button = ui.add_enabled(editor.document.history.can_go(steps), egui::Button::new(label));
            if placed(editor, name, button.on_hover_text(keys)).clicked() {
                editor.go_through_history(steps);
            }
        }
    });
}

fn clips(ui: &mut Ui, editor: &mut Editor) {
    for (character, (name, clips, playing)) in
        editor.document.clips.clone().into_iter().enumerate().filter(|own| !own.1.1.is_empty())
    {
        let shown = playing.and_then(|own| clips.get(own)).map_or("as the scene says", String::as_str);
        let menu =
            ComboBox::new(("clips", character), format!("clip of {name}")).selected_text(shown).show_ui(ui, |ui| {
                for (clip, label) in clips.iter().enumerate() {
                    if placed(editor, &format!("clip {label}"), ui.selectable_label(playing == Some(clip), label))
                        .clicked()
                    {
                        let draft = editor.document.scene().with_clip(character, clip);
                        let outcome =
                            draft.map(|own| editor.load(format!("Starting {label}"), Job::Read(own), Purpose::Change));
                        editor.report(outcome.map_err(Into::into));
                    }
                }
            });
        placed(editor, "clips", menu.response);
    }
}

fn paths(ui: &mut Ui, editor: &mut Editor) {
    let button =
        |ui: &mut Ui, label: &str| ui.add_sized([46.0, ui.spacing().interact_size.y], egui::Button::new(label));
    ui.horizontal(|ui| {
        if placed(editor, "open", button(ui, "Open")).clicked() {
            editor.open(Origin::at(Path::new(&editor.open_path)));
        }
        let path = ui.add(
            egui::TextEdit::singleline(&mut editor.open_path).hint_text("a scene, character or garment; or drop one"),
        );
        placed(editor, "open path", path);
    });
    ui.horizontal(|ui| {
        let save = button(ui, if editor.document.is_edited() { "Save*" } else { "Save" });
        if placed(editor, "save", save.on_hover_text("Ctrl+S")).clicked() {
            editor.save();
        }
        let name = ui.text_edit_singleline(&mut editor.document.save_as);
        placed(editor, "save as", name);
    });
    ui.horizontal(|ui| {
        if let Some(baking) = &editor.baking {
            let ([done, frames], cancel) = (baking.frames(), button(ui, "Cancel"));
            cancel.clicked().then(|| baking.cancel());
            ui.add(
                ProgressBar::new(done as f32 / frames.max(1) as f32).text(format!("baking frame {done}")).animate(true),
            );
            placed(editor, "cancel", cancel);
            return;
        }
        let bake = button(ui, "Bake")
            .on_hover_text("The name's ending chooses the format: .usda, .glb, .pc2, .mdd, .npy or .exr");
        if placed(editor, "bake", bake).clicked() {
            editor.bake();
        }
        let name = ui.text_edit_singleline(&mut editor.document.bake_as);
        placed(editor, "bake as", name);
    });
    editor.baked.iter().for_each(|path| _ = ui.weak(format!("Wrote {path}")));
}

fn timings(ui: &mut Ui, editor: &mut Editor) {
    for warning in editor.document.scene().warnings() {
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
    ui.label(editor.gpu.name());
    if let Some(frame) = &editor.document.shown {
        ui.label(format!("{} dispatches, {} substeps", frame.stats.dispatches, frame.stats.substeps));
    }
    for (stage, milliseconds) in Solver::STAGES.iter().chain(&["draw"]).zip(editor.times()) {
        ui.monospace(format!("{stage:<8}{milliseconds:>9.3} ms"));
    }
}
