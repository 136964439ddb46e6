//! Finds the keys that an object's model or mode cannot obey.

use crate::desc::{ClothParams, Model, SelfCollision};
use crate::scene::Scene;
use crate::scene::file::{Node, Parsed};

/// Keys, with dots to those of inner tables; and why they do nothing, with the fix.
type Rule = (&'static [&'static str], &'static str);

const WITH_LINKS: Rule = (
    &["grain", "pattern_scale", "fabric.viscosity", "fabric.bending_viscosity", "fabric.strain_limit"],
    "with links, which `model`, `method` or `unity` asks for. `model = \"woven\"` takes it",
);
const WITH_ONE_STRETCH: Rule = (
    &["fabric.warp", "fabric.weft"],
    "of its own in this `model`, which has one stretch. Give `stretch`, or use `model = \"woven\"`",
);
const WITHOUT_QUADS: Rule = (&["fabric.shear"], "with links on triangles. `model = \"woven\"` takes it");
const WITH_STRETCH_MODELS: Rule = (
    &["grain", "fabric.shear", "fabric.strain_limit"],
    "in the stretch models, which `model` or `elements` asks for. `model = \"woven\"` takes it",
);
const WITH_UNITY_STIFFNESS: Rule = (&["stiffness"], "with Unity's stiffness. A `fabric` takes it");
const WITH_A_FABRIC: Rule =
    (&["unity.stretching_stiffness", "unity.bending_stiffness"], "beside a `fabric`, which takes its place");
const WITH_A_FREQUENCY: Rule = (&["real_time"], "beside a `frequency`, since it only caps a chosen one");
const WITHOUT_VIRTUAL_PARTICLES: Rule = (&["virtual_pattern"], "while `virtual_particles` is off");
const WITHOUT_PARTICLES: Rule = (&["collides"], "unless an object has `self_collision = \"particles\"`");
const WHILE_ALONE: Rule = (
    &["cloth_distance", "cloth_stiffness", "cloth_friction", "layer"],
    "on an object that meets neither itself nor any other",
);
const OUT_OF_THE_AIR: Rule =
    (&["world_velocity_scale", "angular_velocity_scale"], "on a solid, which feels no air, unless it has `frame_drag`");
const WITHOUT_NOISE: Rule = (&["seed"], "on a solid, which feels no gusts, unless it has `random_acceleration`");
const WHILE_INFERRED: Rule = (
    &[
        "mass",
        "stiffness",
        "bending_stiffness",
        "elements",
        "pins",
        "regions",
        "unity",
        "model",
        "frequency",
        "real_time",
        "method",
        "iterations",
        "self_collision",
        "rest_scale",
        "pressure",
        "damping_brakes_flight",
        "friction",
        "tethers",
        "virtual_particles",
        "virtual_pattern",
        "continuous_collision",
        "collision_mass_scale",
        "collides_with",
        "acceleration",
        "random_acceleration",
        "seed",
        "velocity",
        "frame_drag",
        "colliders_move_pins",
    ],
    "on a `neural` garment, which moves as it was trained to unless `fade` hands it to the solver",
);
const WHILE_NEVER_TRAINED: Rule = (
    &["fabric", "grain", "pattern_scale", "damping", "gravity_scale"],
    "on a `neural` garment, unless the scene has a `[train]` table or `fade` hands it to the solver",
);
const WITH_VRM_SPRINGS_ALONE: Rule = (
    &[
        "frequency",
        "iterations",
        "damping",
        "thickness",
        "friction",
        "continuous_collision",
        "acceleration",
        "random_acceleration",
        "frame_drag",
    ],
    "on VRM's springs, which follow their file. `bones` take it",
);
const WITHOUT_BONES: Rule = (&["dynamics"], "on a character with no `bones`, `spring` or VRM springs");
const WITHOUT_SHEETS: Rule = (&["method"], "in a scene with no `[[cloth]]`");

fn apply(rules: impl IntoIterator<Item = (bool, Rule)>, table: &Node, warnings: &mut Vec<String>) -> Parsed<()> {
    for (_, (keys, cause)) in rules.into_iter().filter(|rule| rule.0) {
        for key in keys {
            if let Some(node) = key.split('.').try_fold(table, Node::get) {
                node.object_to(format!("remove `{}`: it does nothing {cause}", node.key), warnings)?;
            }
            let mut maps = table.parts_of("strokes").iter().filter_map(|stroke| stroke.get("map"));
            if let Some(map) = maps.find(|map| map.text().is_ok_and(|own| own == *key)) {
                map.object_to(format!("remove the strokes of `{key}`: it does nothing {cause}"), warnings)?;
            }
        }
    }
    Ok(())
}

impl Scene {
    /// Gives each rule, and whether it holds for an object throughout its keys.
    fn rules(&self, is_training: bool, can_train: bool) -> impl Fn(usize) -> [(bool, Rule); 14] {
        let settings = &self.settings;
        let all = &settings.params[..self.cloths.len()];
        // As set, and at each key.
        let states = move |object: usize| [&all[object]].into_iter().chain(settings.keyed_params[object].values());
        let has_particles = (0..all.len()).flat_map(states).any(|own| own.self_collision == SelfCollision::Particles);
        let mut is_paired = vec![false; all.len()];
        self.pairs.iter().flatten().for_each(|&index| is_paired[index] = true);
        let rules_at = move |object: usize, params: &ClothParams| {
            let (cloth, is_paired) = (&self.cloths[object], is_paired[object]);
            let (is_sheet, model) = (cloth.shape.geometry.body.is_sheet(), cloth.shape.model(params));
            let is_solid = cloth.shape.geometry.volume().is_some();
            let has_links = is_sheet && model == Model::Links;
            // The solver's own choice of links gives what woven cloth would.
            let asks_for_links = has_links && (params.model == Model::Links || params.needs_links());
            let is_inferred = cloth.is_only_inferred && !is_training;
            let meets_itself = params.self_collision != SelfCollision::Off;
            [
                (asks_for_links, WITH_LINKS),
                (is_sheet && model != Model::Woven && params.fabric.warp != params.fabric.weft, WITH_ONE_STRETCH),
                (has_links && cloth.shape.geometry.quad_share == 0.0, WITHOUT_QUADS),
                (matches!(model, Model::Stretch(_)), WITH_STRETCH_MODELS),
                (params.convergence.is_some(), WITH_UNITY_STIFFNESS),
                (params.convergence.is_none(), WITH_A_FABRIC),
                (params.frequency.is_some(), WITH_A_FREQUENCY),
                (!params.virtual_particles, WITHOUT_VIRTUAL_PARTICLES),
                (!has_particles, WITHOUT_PARTICLES),
                (!meets_itself && !is_paired && !cloth.meets_all, WHILE_ALONE),
                (is_solid && params.frame_drag == 0.0, OUT_OF_THE_AIR),
                (is_solid && params.random_acceleration == glam::Vec3::ZERO, WITHOUT_NOISE),
                (is_inferred, WHILE_INFERRED),
                (is_inferred && !can_train, WHILE_NEVER_TRAINED),
            ]
        };
        move |object| {
            let mut rules = rules_at(object, &all[object]);
            for later in states(object).skip(1).map(|params| rules_at(object, params)) {
                rules.iter_mut().zip(later).for_each(|(rule, later)| rule.0 &= later.0);
            }
            rules
        }
    }

    /// The keys that would do nothing on a cloth, solid or rope, with dots to those of inner tables.
    pub(crate) fn idle_keys(&self, object: usize) -> Vec<&'static str> {
        let rules = self.rules(false, false)(object).into_iter();
        rules.filter(|rule| rule.0).flat_map(|rule| rule.1.0).copied().collect()
    }

    /// Whether a sheet's model cannot tell warp from weft.
    pub(crate) fn has_one_stretch(&self, object: usize) -> bool {
        self.idle_keys(object).contains(&"grain")
    }

    /// Refuses them, or in a scene of version 1 returns a warning for each. `is_training` takes a neural garment as the
    /// cloth that it is to learn.
    pub(crate) fn check_idle_keys(&self, root: &Node, is_training: bool) -> Parsed<Vec<String>> {
        let (settings, mut warnings) = (&self.settings, Vec::new());
        let all = &settings.params[..self.cloths.len()];
        let rules_of = self.rules(is_training, root.get("train").is_some());
        for (object, node) in root.simulated()?.into_iter().enumerate() {
            let rules = rules_of(object);
            for table in [node].into_iter().chain(node.parts_of("keys")) {
                apply(rules, table, &mut warnings)?;
            }
            // A region has its cloth's model.
            let of_model = rules
                .map(|(holds, rule)| (holds && [WITH_LINKS, WITHOUT_QUADS, WITH_STRETCH_MODELS].contains(&rule), rule));
            node.parts_of("regions").iter().try_for_each(|region| apply(of_model, region, &mut warnings))?;
        }
        for (node, character) in root.tables("character")?.iter().zip(&self.characters) {
            let jointed = character.bones.as_ref().and_then(|bones| bones.geometry.jointed());
            let Some(dynamics) = node.get("dynamics") else { continue };
            apply([(jointed.is_some_and(|own| !own.is_solved), WITH_VRM_SPRINGS_ALONE)], dynamics, &mut warnings)?;
            apply([(jointed.is_none(), WITHOUT_BONES)], node, &mut warnings)?;
        }
        if let Some(solver) = root.get("solver") {
            let rules = [
                (root.tables("cloth")?.is_empty(), WITHOUT_SHEETS),
                (all.iter().all(|params| params.frequency.is_some()), WITH_A_FREQUENCY),
            ];
            apply(rules, solver, &mut warnings)?;
        }
        Ok(warnings)
    }
}
