//! Prepares a garment for training: its weights, its template, and the joints that the network is told of.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3, Vec4};

use super::body::BodyCollider;
use super::coverage::Coverage;
use super::losses::Material;
use super::model::Model;
use super::settings::Settings;
use super::tensors::{Frame, Points, RATE, matrix};
use crate::cook::{Body, Element, InputJoint, InputMorph, MAX_JOINTS, Tensors, weave};
use crate::desc::Joint;
use crate::dressing::skin_under;
use crate::error::{Result, invalid};
use crate::mesh::{Influences, Mesh, Morphs, Nearest, Surface};
use crate::scene::Scene;

/// A joint that moves less of the garment than this is left out.
const LEAST_SHARE: f32 = 0.03;

pub(super) struct Garment {
    pub surface: Surface,
    pub template: Vec<Vec3>,
    pub elements: Vec<Element<4>>,
    /// Kilograms, and 0 where it is pinned.
    pub masses: Vec<f32>,
    pub material: Material,
    pub joints: Vec<InputJoint>,
    pub inputs: Vec<InputMorph>,
    /// For each particle, or empty. They move the template, as they do the pose.
    morphs: Vec<Morphs>,
    joint_count: usize,
    /// For each particle, one for each of `joints`.
    pub weights: Vec<Vec<f32>>,
    body: BodyCollider,
    coverage: Coverage,
    /// 1/m and 1/s.
    drag: f32,
    damping: f32,
}

/// Moves each free value towards its neighbours' mean, `rounds` times.
fn smooth(values: &mut Vec<Vec<f32>>, surface: &Surface, is_free: impl Fn(usize) -> bool, rounds: usize) {
    for _ in 0..rounds {
        let mean = |(particle, own): (usize, &Vec<f32>)| {
            let ring = if is_free(particle) { surface.rings.get(particle as u32).as_flattened() } else { &[] };
            let change = |k: usize| {
                ring.iter().map(|&other| values[other as usize][k] - own[k]).sum::<f32>() / ring.len().max(1) as f32
            };
            (0..own.len()).map(|k| own[k] + 0.7 * change(k)).collect()
        };
        *values = values.iter().enumerate().map(mean).collect();
    }
}

/// The weights of the nearest vertex of the body, among those `under` the garment.
fn transfer(surface: &Surface, body: &Mesh, under: &[u32]) -> Vec<Influences> {
    let donors = Nearest::among(&body.positions, under.iter().copied());
    surface.positions.iter().map(|&at| body.influences[donors.point(at) as usize]).collect()
}

/// The joints that hold the pins or move much of the garment, and each particle's weights on them.
fn choose_joints(
    influences: &[Influences],
    is_pinned: &[bool],
    skeleton: &[Joint],
) -> (Vec<InputJoint>, Vec<Vec<f32>>) {
    let mut shares = vec![0.0; skeleton.len()];
    for (own, &is_pinned) in influences.iter().zip(is_pinned) {
        own.iter().for_each(|(joint, weight)| {
            shares[usize::from(joint)] += if is_pinned { 1.0 } else { weight / influences.len() as f32 }
        });
    }
    let mut kept: Vec<usize> = (0..shares.len()).collect();
    kept.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    kept.truncate(kept.partition_point(|&joint| shares[joint] >= LEAST_SHARE).clamp(1, MAX_JOINTS));
    let input_at = |joint: Option<u16>| {
        std::iter::successors(joint, |&joint| skeleton[usize::from(joint)].parent)
            .find_map(|joint| kept.iter().position(|&own| own == usize::from(joint)))
    };
    let fold = |own: &Influences| {
        let mut row = vec![0.0; kept.len()];
        own.iter().for_each(|(joint, weight)| row[input_at(Some(joint)).unwrap_or(0)] += weight);
        row[0] += f32::from(own.iter().next().is_none());
        row
    };
    let input =
        |&joint: &usize| InputJoint { joint, parent: input_at(skeleton[joint].parent), origin: skeleton[joint].origin };
    (kept.iter().map(input).collect(), influences.iter().map(fold).collect())
}

impl Garment {
    pub fn prepare(scene: &Scene, settings: &Settings) -> Result<Self> {
        let (shape, params) = (&scene.cloths[settings.cloth].shape, &scene.settings.params[settings.cloth]);
        let (geometry, character, fabric) = (&shape.geometry, &scene.characters[settings.character], &params.fabric);
        let (mut surface, body) = (geometry.surface.clone(), character.as_fitted(character.firm_body()));
        if body.faces.is_empty() || !character.collides() {
            return Err(invalid("the character", "has no body to train against; give it `colliders`"));
        }
        let mut is_pinned = vec![false; surface.positions.len()];
        let under = Vec::from_iter(BTreeSet::from_iter(skin_under(&surface, &body).into_flattened()));
        let mut influences = transfer(&surface, &body, &under);
        for particle in shape.anchors.pinned_particles.iter().map(|&particle| particle as usize) {
            // A pin stays where the solver has it, so that a hand-over does not move it.
            (is_pinned[particle], influences[particle]) =
                (true, Influences::blend(&geometry.mesh.influences, geometry.samples[particle].parts()));
        }
        let skeleton = character.rig.joints_at_rest();
        let (joints, mut weights) = choose_joints(&influences, &is_pinned, &skeleton);
        smooth(&mut weights, &surface, |particle| !is_pinned[particle], settings.weight_smoothing);

        let mut on_rim = is_pinned.clone();
        surface
            .edges
            .iter()
            .filter(|edge| edge.face_count == 1)
            .flat_map(|edge| edge.ends)
            .for_each(|end| on_rim[end as usize] = true);
        let mut template: Vec<Vec<f32>> = surface.positions.iter().map(|at| at.to_array().to_vec()).collect();
        smooth(&mut template, &surface, |particle| !on_rim[particle], settings.rest_smoothing);
        let template: Vec<Vec3> = template.iter().map(|at| Vec3::from_slice(at)).collect();
        let rest = std::mem::replace(&mut surface.positions, template.clone());
        if geometry.regions.is_some() {
            return Err(invalid("the garment", "has `regions`, but a network learns one fabric; use maps instead"));
        }
        let Body::Sheet(weaving) = &geometry.body else { return Err(invalid("the garment", "must be a cloth")) };
        let elements =
            weave(&geometry.mesh, &surface, geometry.has_proxy.then_some(&geometry.samples[..]), weaving, None);
        surface.positions = rest;

        let (environment, morphed) = (&scene.air(0.0).0, geometry.samples.iter().filter(|_| geometry.morph_count > 0));
        Ok(Self {
            masses: geometry
                .areas
                .iter()
                .zip(&is_pinned)
                .map(|(area, &is_pinned)| if is_pinned { 0.0 } else { area * fabric.density })
                .collect(),
            material: Material {
                stretch: [fabric.warp, fabric.weft].map(|own| own.min(2.0 * settings.max_stretch)),
                shear: fabric.shear.min(settings.max_stretch / 5.0),
                bending: fabric.bending.min(1.0),
                gravity: environment.gravity * params.gravity_scale,
                gap: params.thickness,
            },
            body: BodyCollider::new(character, &body, &template),
            coverage: Coverage::new(&surface, on_rim, &body, &under),
            drag: 0.5 * environment.air_density * fabric.drag / fabric.density,
            damping: params.damping,
            joint_count: skeleton.len(),
            inputs: settings.morphs.iter().map(|own| own.0).collect(),
            morphs: morphed.map(|sample| Morphs::blend(&geometry.mesh.morphs, sample.parts())).collect(),
            surface,
            template,
            elements,
            joints,
            weights,
        })
    }

    /// Adds displacements to the template, where that is free, and skins the result.
    pub fn skin(&self, displacements: Points, frames: &[&Frame]) -> Points {
        let free = matrix(self.masses.iter().map(|&mass| f32::from(mass > 0.0)).collect(), 1);
        let morphed = |frame: &&Frame| {
            self.template.iter().zip(&self.morphs).map(|(at, morphs)| at + morphs.offset(&frame.weights)).collect()
        };
        let templates =
            if self.morphs.is_empty() { vec![self.template.clone()] } else { frames.iter().map(morphed).collect() };
        let rest = displacements.map(|part| part * free.clone()).plus(&Points::from_columns(&templates));
        let weights = matrix(self.weights.concat(), self.joints.len());
        let blended = |row: usize, column: usize| {
            let entry = |joint: &InputJoint, frame: &Frame| {
                Affine3A::to_cols_array(&frame.skeleton[joint.joint])[3 * column + row]
            };
            weights.clone().matmul(matrix(
                self.joints.iter().flat_map(|joint| frames.iter().map(move |frame| entry(joint, frame))).collect(),
                frames.len(),
            ))
        };
        Points(
            [0, 1, 2].map(|row| {
                (0..3).fold(blended(row, 3), |sum, column| sum + blended(row, column) * rest.0[column].clone())
            }),
        )
    }

    /// For each particle, the plane that it should be above.
    pub fn planes(&self, frame: &Frame, particles: &[Vec3]) -> Vec<Vec4> {
        let mut planes = self.body.planes(frame, particles);
        self.coverage.draw_over(&self.surface, frame, particles, &mut planes);
        planes
    }

    /// Where the particles would go next with only their inertia, their damping and the air.
    pub fn coast(&self, before: &[Vec3], previous: &[Vec3]) -> Vec<Vec3> {
        let pace =
            before.iter().zip(previous).map(|(before, previous)| previous - before).sum::<Vec3>() / before.len() as f32;
        let next = |(particle, (&before, &at)): (usize, (&Vec3, &Vec3))| {
            let normal = self.surface.normal_at(previous, particle as u32).unwrap_or_default();
            let step = pace + (at - before - pace) * (-self.damping / RATE).exp();
            let lost = self.drag * step.length();
            at + step
                - step.project_onto_normalized(if normal == Vec3::ZERO { Vec3::Y } else { normal })
                    * (lost / (1.0 + lost))
        };
        before.iter().zip(previous).enumerate().map(next).collect()
    }

    /// All that a model's file holds but its rate.
    pub fn tensors(&self, model: &Model) -> Tensors {
        let count = self.template.len();
        let mut tensors = model.for_playing(&self.template, |particle| self.masses[particle] > 0.0);
        let joints = self.joints.iter().flat_map(|input| {
            [input.joint as f32, input.parent.map_or(-1.0, |parent| parent as f32)]
                .into_iter()
                .chain(input.origin.to_array())
        });
        let own = [
            ("rest", vec![count, 3], bytemuck::cast_slice(&self.surface.positions).to_vec()),
            ("weights", vec![count, self.joints.len()], self.weights.concat()),
            ("joints", vec![self.joints.len(), 5], joints.collect()),
            ("joint_count", vec![1], vec![self.joint_count as f32]),
        ];
        tensors.extend(own.map(|(name, shape, values)| (name.into(), (shape, values))));
        if !self.inputs.is_empty() {
            let rows = self.inputs.iter().flat_map(|own| [own.target as f32, own.range[0], own.range[1]]);
            tensors.insert("morphs".into(), (vec![self.inputs.len(), 3], rows.collect()));
        }
        tensors
    }
}
