//! The controls of a scene's settings. They are made from its knobs, so they need no list of their own.

use egui::{CollapsingHeader, ComboBox, DragValue, Response, Slider, SliderClamping, Ui};

use super::placed;
use crate::desc::Fabric;
use crate::scene::{Knob, Section, Setting};
use crate::viewer::editor::Editor;

fn change(editor: &mut Editor, section: Section, key: &str, setting: Setting) {
    editor.error = None;
    let outcome = editor.set(section, key, &setting);
    editor.report(outcome);
}

pub fn settings(ui: &mut Ui, editor: &mut Editor) {
    let count = editor.document.scene().cloths().len();
    let cloth = editor.selected;
    let has_knobs = |editor: &Editor, section| !editor.document.scene().knobs(section).is_empty();
    if has_knobs(editor, Section::Fiber(cloth)) {
        CollapsingHeader::new("Solid").default_open(true).show(ui, |ui| knobs(ui, editor, Section::Cloth(cloth)));
        ui.collapsing("Fibres", |ui| knobs(ui, editor, Section::Fiber(cloth)));
    } else if has_knobs(editor, Section::Cloth(cloth)) && !has_knobs(editor, Section::Fabric(cloth)) {
        CollapsingHeader::new("Rope").default_open(true).show(ui, |ui| knobs(ui, editor, Section::Cloth(cloth)));
    }
    let bodies: Vec<String> = editor.document.scene().objects().skip(count).map(|(name, _)| name.into()).collect();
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
    for knob in editor.document.scene().knobs(section) {
        let mut value = knob.value.clone();
        let row = ui.push_id((section, knob.key), |ui| ui.horizontal(|ui| control(ui, &knob, &mut value)).inner).inner;
        placed(editor, knob.key, row);
        if value != knob.value {
            change(editor, section, knob.key, value);
        }
    }
}

/// To three figures.
fn brief(number: f64) -> String {
    let rounded: f64 = format!("{number:.2e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// Returns the response of the part that is clicked or dragged.
fn control(ui: &mut Ui, knob: &Knob, value: &mut Setting) -> Response {
    let (label, (low, high)) = (knob.key.replace('_', " "), knob.range.clone().into_inner());
    let unit = if knob.unit.is_empty() { String::new() } else { format!(" {}", knob.unit) };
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
                .clamping(SliderClamping::Never)
                .custom_formatter(|number, _| brief(number))
                .suffix(unit),
        ),
        Setting::Count(count) => ui.add(Slider::new(count, low as u32..=high as u32).clamping(SliderClamping::Never)),
        Setting::Vector(vector) => {
            ui.horizontal(|ui| {
                vector.as_mut().iter_mut().for_each(|part| _ = ui.add(DragValue::new(part).speed(0.02).suffix(&unit)))
            })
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
    if knob.meaning.is_empty() { label } else { label.on_hover_text(knob.meaning.replace("`None`", "`false`")) }
}
