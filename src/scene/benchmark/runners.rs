//! The benchmark cases that have running figures.

use std::path::Path;

use glam::{Vec2, Vec3, vec3};

use super::workload::{FPS, Obstacles, Workload, plain_links, spot};
use crate::cook::ClothShape;
use crate::desc::{Bones, Chains, ClothDesc, ClothParams, Join, Model, SkeletonId, Skin, Spring};
use crate::error::{Result, invalid};
use crate::mesh::{Mesh, Posture};
use crate::scene::Scene;
use crate::scene::gallery::{add_chain, skirt_point, text_of};
use crate::scene::objects::Character;
use crate::transform::Transform;

/// Poses of the run that are computed ahead, so that the host's time is the solver's and not the animation's.
pub(super) const POSES: usize = 216;
/// Frames from one figure's stride to the next one's.
pub(super) const STAGGER: usize = 7;

pub(super) const SKIRT: &str = "[[cloth]]\nmesh = 'builtin:skirt'\ncharacter = 'a'\npin = { top = 0 }";

/// Figures that all play one clip.
#[derive(Debug, Default)]
pub(super) struct Runners {
    pub skeletons: Vec<SkeletonId>,
    pub poses: Vec<Posture>,
    /// Where each starts, unless they stand in the usual rows.
    pub spots: Vec<Vec3>,
    /// Metres a frame.
    stride: Vec3,
}

impl Runners {
    pub fn posture(&self, figure: usize, frame: usize) -> &Posture {
        &self.poses[(STAGGER * figure + frame) % POSES]
    }

    pub fn place(&self, figure: usize, frame: usize) -> Transform {
        Transform::from_translation(
            self.spots.get(figure).copied().unwrap_or_else(|| spot(figure)) + self.stride * frame as f32,
        )
    }
}

fn built_in(text: &str) -> Result<Scene> {
    Scene::parse(text, Path::new("benchmark")).map_err(|error| invalid("the built-in figure", error.message))
}

pub(super) fn runner_in(clothes: &str, colliders: &str) -> Result<Scene> {
    built_in(&format!(
        "{clothes}\n[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = '{colliders}'"
    ))
}

/// From the inside out, each pinned by its first row.
fn outfit() -> String {
    let garments =
        [("fine-skirt", 141, "[]"), ("shirt", 101, "['fine-skirt']"), ("coat", 100, "['fine-skirt', 'shirt']")];
    let table = |(layer, (name, columns, under)): (usize, (&str, u32, &str))| {
        format!(
            "[[cloth]]\nname = '{name}'\nmesh = 'builtin:{name}'\ncharacter = 'a'\npin = {:?}\nmodel = 'woven'
            self_collision = 'surfaces'\nlayer = {layer}\ncollides_with = {under}\n",
            Vec::from_iter(0..columns)
        )
    };
    garments.into_iter().enumerate().map(table).collect()
}

impl Workload {
    pub(super) fn add_avatars(&mut self, count: usize, colliders: &str, model: Model) -> Result<()> {
        let scene = runner_in(SKIRT, colliders)?;
        self.add_runners(
            count,
            &scene.characters[0],
            &[(&scene.cloths[0].shape, ClothParams { model, ..plain_links() })],
        )
    }

    pub(super) fn add_outfits(&mut self, count: usize) -> Result<()> {
        let scene = runner_in(&outfit(), "mesh")?;
        let worn = scene.cloths.iter().enumerate().map(|(index, cloth)| (&cloth.shape, scene.params(index, 0.0)));
        self.add_runners(count, &scene.characters[0], &worn.collect::<Vec<_>>())?;
        for outfit in self.cloths.chunks(scene.cloths.len()) {
            scene.pairs.iter().try_for_each(|&[a, b]| self.solver.set_collides(outfit[a], outfit[b], true))?;
        }
        Ok(())
    }

    pub(super) fn add_coarse_skirts(&mut self, count: usize, is_neural: bool) -> Result<()> {
        let scene = built_in(text_of("neural").unwrap_or_default())?;
        let mut character = runner_in(SKIRT, "capsules")?.characters.remove(0);
        if is_neural {
            character.capsules.clear();
        }
        self.add_runners(count, &character, &[(&scene.cloths[usize::from(!is_neural)].shape, plain_links())])
    }

    pub(super) fn add_bones(&mut self, count: usize) -> Result<()> {
        const HAIRS: usize = 23;
        let mut character = runner_in(SKIRT, "capsules")?.characters.remove(0);
        let rig = &mut character.rig;
        let skirt = Chains::new(
            (0..8).map(|chain| add_chain(rig, "skirt", 0, |down| skirt_point(chain as f32 / 8.0, down)) as u16),
        );
        let hair = Chains::new((0..HAIRS).map(|chain| {
            let way = Vec2::from_angle(4.0 * chain as f32 / HAIRS as f32 + 2.8);
            add_chain(rig, "hair", 2, |down| {
                vec3(way.x, 0.0, way.y) * (0.11 + 0.1 * down) + Vec3::Y * (1.65 - 0.3 * down)
            }) as u16
        }));
        rig.joints.push(rig.joints[1]);
        let bones = Bones {
            joints: rig.joints_at_rest(),
            chains: vec![Chains { join: Join::Closed, tip: Some(0.0), ..skirt }, Chains { tip: Some(0.0), ..hair }],
            springs: vec![Spring::new(rig.joints.len() as u16 - 1)],
            vrm: Vec::new(),
        };
        self.add_runners(count, &character, &[(&ClothShape::cook_bones(&Mesh::default(), &bones)?, plain_links())])
    }

    /// For figures that wear `each` cloths.
    pub(super) fn start_run(&mut self, character: &Character, each: usize) {
        self.runners.poses = (0..POSES).map(|frame| character.posture(frame as f64 / FPS)).collect();
        self.runners.stride = character.track.at(1.0 / FPS).translation;
        self.obstacles = Obstacles {
            own: character.capsules.clone(),
            body: character.body_friction.map(|_| character.firm_body()),
            ..Obstacles::default()
        };
        self.each = each;
    }

    fn add_runners(&mut self, count: usize, character: &Character, worn: &[(&ClothShape, ClothParams)]) -> Result<()> {
        self.start_run(character, worn.len());
        for figure in 0..count {
            let (skeleton, _) = character.add_to(&mut self.solver, self.runners.posture(figure, 0))?;
            for (shape, params) in worn {
                let (transform, skin) = (self.runners.place(figure, 0), Skin::Skeleton(skeleton));
                self.cloths.push(
                    self.solver.add_cloth(shape, &ClothDesc { params: params.clone(), transform, skin, level: 0 })?,
                );
            }
            self.runners.skeletons.push(skeleton);
        }
        Ok(())
    }
}
