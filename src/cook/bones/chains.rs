//! The particles, constraints and faces of bone cloth. `shaders/constraints/bones.wgsl` solves them.

use std::f32::consts::TAU;

use glam::Vec3;

use super::Builder;
use super::bone::{Action, Bone, BoneParticle, SHORTEST_BONE};
use crate::cook::constraints::Element;
use crate::desc::{Chains, Join};
use crate::error::{Result, invalid};
use crate::mesh::Face;

const RUNG: u32 = 0;
const BONE: u32 = 1;

/// A particle of a chain. Parents come first.
#[derive(Clone, Copy)]
struct Knot {
    position: Vec3,
    /// The joint that carries it, and the one that turns to point at it.
    joint: u16,
    head: u16,
    parent: Option<usize>,
    /// Metres along the chain.
    depth: f32,
}

impl Builder<'_> {
    fn knots_under(&mut self, root: u16, tip: Option<f32>) -> Result<Vec<Knot>> {
        self.claim(root)?;
        let first = Knot { position: self.hierarchy.origin(root), joint: root, head: root, parent: None, depth: 0.0 };
        let (mut knots, mut waiting) = (vec![first], vec![(root, 0)]);
        let add = |knots: &mut Vec<Knot>, parent: usize, head: u16, joint: u16, position: Vec3| {
            let length = position.distance(knots[parent].position);
            if length < SHORTEST_BONE {
                return parent;
            }
            knots.push(Knot { position, joint, head, parent: Some(parent), depth: knots[parent].depth + length });
            knots.len() - 1
        };
        while let Some((joint, knot)) = waiting.pop() {
            for child in self.hierarchy.children(joint).to_vec() {
                self.claim(child)?;
                waiting.push((child, add(&mut knots, knot, joint, child, self.hierarchy.origin(child))));
            }
        }
        let mut is_last = vec![true; knots.len()];
        knots.iter().filter_map(|knot| knot.parent).for_each(|parent| is_last[parent] = false);
        for last in (0..is_last.len()).filter(|&knot| is_last[knot]) {
            let Knot { position, joint, parent, .. } = knots[last];
            let before = parent.map(|parent| knots[parent].position).or(self.hierarchy.point_above(joint));
            let share = tip.unwrap_or(if self.weighted[usize::from(joint)] || parent.is_none() { 1.0 } else { 0.0 });
            add(&mut knots, last, joint, joint, position + (position - before.unwrap_or(position)) * share);
        }
        if knots.len() < 2 {
            return Err(invalid(
                format!("the chain from joint {root}"),
                "has no length; give it a child joint or a tip",
            ));
        }
        Ok(knots)
    }

    /// Returns the particles from the root to the farthest tip.
    fn add_chain(&mut self, knots: &[Knot], chains: &Chains, longest: f32) -> Vec<u32> {
        let along = |[root, tip]: [f32; 2], knot: &Knot| root + (tip - root) * knot.depth / longest;
        let first = self.particles.len() as u32;
        self.particles.extend(knots.iter().map(|knot| BoneParticle {
            position: knot.position,
            joint: knot.joint,
            mass: along(chains.mass, knot),
            travel: if knot.parent.is_some() { f32::INFINITY } else { 0.0 },
            radius: along(chains.radius, knot),
            damping: along(chains.damping, knot),
            gravity_scale: along(chains.gravity_scale, knot),
            drag: along(chains.drag, knot),
            ..BoneParticle::default()
        }));
        // Of all below each knot: the mass, its first and second moments about the knot, and the farthest depth.
        let mut below: Vec<_> =
            knots.iter().map(|knot| (along(chains.mass, knot), Vec3::ZERO, 0.0, knot.depth)).collect();
        let mut next: Vec<Option<usize>> = vec![None; knots.len()];
        for (index, (knot, parent)) in
            knots.iter().enumerate().rev().filter_map(|(at, knot)| Some((at, (knot, knot.parent?))))
        {
            let ((mass, moment, inertia, reach), arm) = (below[index], knot.position - knots[parent].position);
            let inertia = inertia + 2.0 * arm.dot(moment) + mass * arm.length_squared();
            let sum = &mut below[parent];
            let leads = reach >= sum.3;
            *sum = (sum.0 + mass, sum.1 + moment + arm * mass, sum.2 + inertia, sum.3.max(reach));

            let [pivot, tail, before] =
                [parent, index, knots[parent].parent.unwrap_or(parent)].map(|at| first + at as u32);
            let limit = along(chains.angle_limit, &knots[parent]).to_radians();
            let stiffness = inertia * (TAU * along(chains.frequency, &knots[parent])).powi(2);
            self.elements.push(Element {
                corners: [pivot, tail, before, pivot],
                family: BONE,
                data: [stiffness, limit],
            });
            self.lengths.push(arm.length());
            // A joint with several children points along its longest branch, and holds the others rigidly to that.
            let aim = &mut self.bones[usize::from(knot.head)];
            if leads || aim.is_none() {
                *aim = Some(Bone {
                    limit,
                    ..Bone::new(Action::Aims, tail, knots[parent].position, &self.particles[tail as usize])
                });
            }
            next[parent] = if leads { Some(index) } else { next[parent] };
        }
        std::iter::successors(Some(0), |&knot| next[knot]).map(|knot| first + knot as u32).collect()
    }

    pub(super) fn add_chains(&mut self, chains: &Chains) -> Result<()> {
        chains.check()?;
        let all = chains.roots.iter().map(|&root| self.knots_under(root, chains.tip)).collect::<Result<Vec<_>>>()?;
        let longest = all.iter().flatten().map(|knot| knot.depth).fold(0.0, f32::max);
        self.drop = self.drop.max(longest);
        let strands: Vec<Vec<u32>> = all.iter().map(|knots| self.add_chain(knots, chains, longest)).collect();
        let joins = match chains.join {
            Join::None => 0,
            Join::Open => strands.len() - 1,
            Join::Closed => strands.len(),
        };
        for (left, right) in strands.iter().zip(strands.iter().cycle().skip(1)).take(joins) {
            for (left, right) in left.windows(2).zip(right.windows(2)) {
                self.faces.push(Face::Quad([left[0], left[1], right[1], right[0]]));
                self.elements.push(Element {
                    corners: [left[1], right[1], left[1], left[1]],
                    family: RUNG,
                    data: [chains.spread, 0.0],
                });
            }
        }
        Ok(())
    }
}
