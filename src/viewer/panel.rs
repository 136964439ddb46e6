//! The controls. Those of a scene's settings are made from its knobs, so they need no list of their own.

use std::path::Path;

use egui::{CollapsingHeader, ComboBox, DragValue, Response, Slider, SliderClamping, Ui};

use super::HAS_DISK;
use super::editor::Editor;
use super::files::Question;
use super::loading::Origin;
use super::tools::Tool;
use crate::desc::Fabric;
use crate::scene::{Knob, Overlay, Section, Setting, gallery};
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
            transport(ui, editor);
            controls(ui, editor);
        })
    });
}

fn under_the_scene(ui: &mut Ui, editor: &mut Editor) {
    let height = 0.4 * ui.available_height();
    ui.spacing_mut().interact_size.y = FINGER;
    egui::Panel::bottom("folded controls").resizable(false).show(ui, |ui| {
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
    for part in [tools, settings, timings] {
        ui.separator();
        part(ui, editor);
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
    editor.uncovered = uncovered * ui.pixels_per_point();
    let notice = |title| {
        let window = egui::Window::new(title).collapsible(false).resizable(false).constrain_to(uncovered);
        window.anchor(egui::Align2::CENTER_BOTTOM, [0.0, -16.0]).max_width((uncovered.width() - 32.0).min(500.0))
    };
    if let Some(loading) = &mut editor.loading {
        loading.is_announced = true;
        let bar = egui::ProgressBar::new(loading.progress.get()).text(loading.path.display().to_string());
        notice("Opening").show(ui.ctx(), |ui| ui.add(bar.animate(true)));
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
fn placed(editor: &mut Editor, name: &'static str, response: Response) -> Response {
    editor.controls.insert(name, (response.rect.center() * response.ctx.pixels_per_point()).into());
    response
}

fn transport(ui: &mut Ui, editor: &mut Editor) {
    let title = editor.document.playback.scene().path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    ui.horizontal(|ui| {
        let list = ComboBox::from_id_salt("gallery").selected_text(title).truncate().show_ui(ui, |ui| {
            for (name, shows) in gallery() {
                if placed(editor, name, ui.selectable_label(false, name).on_hover_text(shows)).clicked() {
                    editor.open(Origin::at(Path::new(name)));
                }
            }
        });
        placed(editor, "gallery", list.response);
        editor.paused ^=
            placed(editor, "pause", ui.button(if editor.paused { "Play" } else { "Pause" }).on_hover_text("Space"))
                .clicked();
        if placed(editor, "step", ui.button("Step").on_hover_text("Full stop")).clicked() {
            (editor.paused, editor.single_step) = (true, true);
        }
        if placed(editor, "reset", ui.button("Reset").on_hover_text("R")).clicked() {
            editor.restart();
        }
        ui.label(format!("{:.2} s", editor.document.playback.time()));
    });
}

fn paths(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal(|ui| {
        if placed(editor, "open", ui.button("Open")).clicked() {
            editor.open(Origin::at(Path::new(&editor.open_path)));
        }
        ui.add(egui::TextEdit::singleline(&mut editor.open_path).hint_text("a path, or drop a file on the window"));
    });
    ui.horizontal(|ui| {
        if placed(
            editor,
            "save",
            ui.button(if editor.document.edited { "Save*" } else { "Save" }).on_hover_text("Ctrl+S"),
        )
        .clicked()
        {
            editor.save();
        }
        let name = ui.text_edit_singleline(&mut editor.document.save_as);
        placed(editor, "save as", name);
    });
}

fn tools(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal(|ui| {
        for (tool, name) in [(Tool::Grab, "grab"), (Tool::Pin, "paint pins"), (Tool::MaxDistance, "paint max distance")]
        {
            let response = ui.selectable_value(&mut editor.brush.tool, tool, name);
            placed(editor, name, response);
        }
    });
    let brush = &mut editor.brush;
    if brush.tool != Tool::Grab {
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut brush.radius, 0.005..=1.0).logarithmic(true).text("radius, m"));
            ui.checkbox(&mut brush.erase, "erase");
        });
    }
    if brush.tool == Tool::MaxDistance {
        ui.add(Slider::new(&mut brush.max_distance, 0.0..=1.0).text("max distance, m"));
    }
    ui.horizontal_wrapped(|ui| {
        ui.toggle_value(&mut editor.shows_strain, "strain");
        for &(name, overlay) in Overlay::ALL {
            let shown = editor.overlays.contains(&overlay);
            if ui.selectable_label(shown, name).clicked() {
                editor.overlays.retain(|other| *other != overlay);
                editor.overlays.extend((!shown).then_some(overlay));
            }
        }
    });
}

fn change(editor: &mut Editor, section: Section, key: &str, setting: Setting) {
    editor.error = None;
    let outcome = editor.document.set(section, key, &setting);
    editor.report(outcome);
}

fn settings(ui: &mut Ui, editor: &mut Editor) {
    let names: Vec<String> = editor.document.playback.scene().cloths().iter().map(|cloth| cloth.name.clone()).collect();
    if names.len() > 1 {
        ComboBox::from_label("cloth").show_index(ui, &mut editor.selected, names.len(), |index| names[index].clone());
    }
    let cloth = editor.selected;
    let has_knobs = |editor: &Editor, section| !editor.document.playback.scene().knobs(section).is_empty();
    if has_knobs(editor, Section::Fiber(cloth)) {
        CollapsingHeader::new("Solid").default_open(true).show(ui, |ui| knobs(ui, editor, Section::Cloth(cloth)));
        ui.collapsing("Fibres", |ui| knobs(ui, editor, Section::Fiber(cloth)));
    } else if has_knobs(editor, Section::Cloth(cloth)) && !has_knobs(editor, Section::Fabric(cloth)) {
        CollapsingHeader::new("Rope").default_open(true).show(ui, |ui| knobs(ui, editor, Section::Cloth(cloth)));
    }
    let bodies: Vec<String> =
        editor.document.playback.scene().objects().skip(names.len()).map(|(name, _)| name.into()).collect();
    for (section, name) in (0..).map(Section::Dynamics).zip(bodies) {
        if has_knobs(editor, section) {
            ui.collapsing(format!("Bones of {name}"), |ui| knobs(ui, editor, section));
        }
    }
    if has_knobs(editor, Section::Fabric(cloth)) {
        CollapsingHeader::new("Fabric").default_open(true).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for (name, _) in Fabric::PRESETS {
                    if placed(editor, name, ui.small_button(*name)).clicked() {
                        change(editor, Section::Cloth(cloth), "fabric", Setting::Name(name.to_string()));
                    }
                }
            });
            knobs(ui, editor, Section::Fabric(cloth));
        });
        ui.collapsing("Solver", |ui| knobs(ui, editor, Section::Cloth(cloth)));
    }
    CollapsingHeader::new("Air and wind").default_open(true).show(ui, |ui| {
        knobs(ui, editor, Section::World);
        knobs(ui, editor, Section::Wind);
    });
    ui.collapsing("Fog", |ui| {
        let mut foggy = editor.document.view.fog.is_some();
        match ui.checkbox(&mut foggy, "fog").changed() {
            true if foggy => change(editor, Section::Fog, "curve", Setting::Name("linear".into())),
            true => change(editor, Section::World, "fog", Setting::Absent),
            false => knobs(ui, editor, Section::Fog),
        }
    });
}

fn knobs(ui: &mut Ui, editor: &mut Editor, section: Section) {
    for knob in editor.document.playback.scene().knobs(section) {
        let mut value = knob.value.clone();
        let row = ui.push_id((section, knob.key), |ui| ui.horizontal(|ui| control(ui, &knob, &mut value)).inner).inner;
        placed(editor, knob.key, row);
        if value != knob.value {
            change(editor, section, knob.key, value);
        }
    }
}

/// Returns the response of the part that is clicked or dragged.
fn control(ui: &mut Ui, knob: &Knob, value: &mut Setting) -> Response {
    let (label, (low, high)) = (knob.key.replace('_', " "), knob.range.clone().into_inner());
    if let Some(when_on) = knob.when_on {
        let mut on = matches!(value, Setting::Number(_));
        let switch = ui.checkbox(&mut on, if matches!(value, Setting::Number(_)) { "" } else { &label });
        if switch.changed() {
            *value = if on { Setting::Number(when_on) } else { Setting::Flag(false) };
        }
        if !on {
            return explained(switch, knob);
        }
    }
    let response = match value {
        Setting::Flag(flag) => return explained(ui.checkbox(flag, label), knob),
        Setting::Number(number) => ui.add(
            Slider::new(number, low..=high)
                .logarithmic(high > 100.0 * low && low > 0.0)
                .clamping(SliderClamping::Never),
        ),
        Setting::Count(count) => ui.add(Slider::new(count, low as u32..=high as u32).clamping(SliderClamping::Never)),
        Setting::Vector(vector) => {
            ui.horizontal(|ui| vector.as_mut().iter_mut().for_each(|part| _ = ui.add(DragValue::new(part).speed(0.02))))
                .response
        }
        Setting::Name(name) => {
            let choices = ComboBox::from_id_salt("choice").selected_text(name.clone());
            choices
                .show_ui(ui, |ui| {
                    knob.choices.iter().for_each(|choice| _ = ui.selectable_value(name, choice.to_string(), *choice))
                })
                .response
        }
        _ => ui.response(),
    };
    explained(ui.label(label), knob);
    response
}

fn explained(label: Response, knob: &Knob) -> Response {
    match (knob.meaning.replace("`None`", "`false`"), knob.unit) {
        (meaning, _) if meaning.is_empty() => label,
        (meaning, "") => label.on_hover_text(meaning),
        (meaning, unit) => label.on_hover_text(format!("{meaning} In {unit}.")),
    }
}

fn timings(ui: &mut Ui, editor: &mut Editor) {
    for warning in editor.document.playback.scene().warnings() {
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
    ui.label(editor.gpu.name());
    ui.label(format!("{} dispatches, {} substeps", editor.stats.dispatches, editor.stats.substeps));
    if editor.times.is_empty() {
        ui.label("no timestamps from this adapter");
    }
    for (stage, milliseconds) in Solver::STAGES.iter().chain(&["draw"]).zip(&editor.times) {
        ui.monospace(format!("{stage:<8}{milliseconds:>9.3} ms"));
    }
}
