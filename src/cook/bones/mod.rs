//! Cooks bone cloth and springs: particles that stand for joints, and the tables that turn them back into joints.

mod bone;
mod chains;
mod trees;
mod vrm;

use std::f32::consts::TAU;

use self::bone::{Action, Bone, BoneParticle};
use self::trees::Hierarchy;
use super::anchors::Anchors;
use super::block::{Block, Pair, morph_pairs, pack_direction, vector_pairs};
use super::body::{Body, Jointed};
use super::constraints::Element;
use super::flexibility::Flexibility;
use super::geometry::{Geometry, Parts};
use super::shape::ClothShape;
use super::stored::{Recipe, Source};
use super::vertices::tangents;
use crate::desc::{Bones, Spring, VertexMaps};
use crate::error::{Result, check_limit, invalid};
use crate::mesh::{Face, Influences, Mesh, Sample, Surface};

/// Of a spring, kg and 1/m. Flesh hardly feels the air.
const SPRING_MASS: f32 = 0.5;
const SPRING_DRAG: f32 = 0.01;

struct Builder<'a> {
    hierarchy: Hierarchy<'a>,
    /// Whether each joint moves some of the mesh.
    weighted: Vec<bool>,
    particles: Vec<BoneParticle>,
    elements: Vec<Element<2>>,
    faces: Vec<Face>,
    /// For each joint, and then for each mesh spring.
    bones: Vec<Option<Bone>>,
    claimed: Vec<bool>,
    /// The longest chain, and each bone, m.
    drop: f32,
    lengths: Vec<f32>,
}

impl Builder<'_> {
    fn add(&mut self, bone_particle: BoneParticle) -> u32 {
        self.particles.push(bone_particle);
        self.particles.len() as u32 - 1
    }

    fn claim(&mut self, joint: u16) -> Result<()> {
        self.hierarchy.check("a chain or spring", joint)?;
        if std::mem::replace(&mut self.claimed[usize::from(joint)], true) {
            return Err(invalid(format!("joint {joint}"), "is in two chains or springs; leave it out of one"));
        }
        Ok(())
    }

    fn add_spring(&mut self, spring: &Spring, mesh: &Mesh) -> Result<()> {
        self.hierarchy.check("a spring", spring.joint)?;
        spring.check(mesh.positions.len())?;
        let (is_region, total) = (!spring.weights.is_empty(), spring.weights.iter().sum::<f32>());
        let centre = mesh.positions.iter().zip(&spring.weights).map(|(at, weight)| at * (weight / total)).sum();
        let position = if is_region { centre } else { self.hierarchy.origin(spring.joint) };
        let particle = self.add(BoneParticle {
            position,
            joint: spring.joint,
            mass: SPRING_MASS,
            travel: spring.travel,
            drag: SPRING_DRAG,
            frequency: TAU * spring.frequency,
            damping_ratio: spring.damping_ratio,
            ..BoneParticle::default()
        });
        let action = if is_region { Action::Displaces } else { Action::Shifts };
        let bone = Some(Bone::new(action, particle, position, &self.particles[particle as usize]));
        if is_region {
            self.bones.push(bone);
        } else {
            self.claim(spring.joint)?;
            self.bones[usize::from(spring.joint)] = bone;
        }
        Ok(())
    }
}

/// A list for each vertex: its position, normal and tangent, the share that no joint moves and the length of its morph
/// targets; and its influences. Those targets lie past its end.
fn skinned_vertices(mesh: &Mesh, bones: &Bones) -> Vec<Pair> {
    let (mut block, normals) = (Block::new(), if mesh.faces.is_empty() { Vec::new() } else { mesh.shading_normals() });
    let tangents = tangents(mesh, |vertex| normals[vertex as usize]);
    let regions = || bones.springs.iter().filter(|spring| !spring.weights.is_empty()).zip(bones.joints.len() as u32..);
    block.extend_lists(mesh.positions.len(), |vertex| {
        let at = vertex as usize;
        let own = mesh.influences.get(at).copied().unwrap_or_default();
        let still = if own.iter().next().is_none() { 1f32 } else { 0.0 };
        let mut list = vector_pairs(mesh.positions[at], pack_direction(normals[at])).to_vec();
        let morphs = mesh.morphs.get(at).map(morph_pairs).unwrap_or_default();
        list.push([pack_direction(tangents[at].truncate()), tangents[at].w.to_bits()]);
        list.push([still.to_bits(), morphs.len() as u32]);
        let bounces = regions().map(|(spring, joint)| (joint, spring.weights[at])).filter(|bounce| bounce.1 > 0.0);
        let influences = own.iter().map(|(joint, weight)| (u32::from(joint), weight)).chain(bounces);
        list.extend(influences.map(|(joint, weight)| [joint, weight.to_bits()]));
        list.extend(morphs);
        list
    });
    for (list, morphs) in block.pairs.iter_mut().zip(&mesh.morphs) {
        list[1] -= morph_pairs(morphs).len() as u32;
    }
    block.pairs
}

impl ClothShape {
    /// Prepares bone cloth, springs and VRM's spring bones. A cloth of this shape needs
    /// [`Skin::Skeleton`](crate::Skin::Skeleton). Its vertices are `mesh`, skinned to the joints that result; that may be
    /// empty, for a host that takes [the joints](crate::Solver::joints) and does its own skinning.
    pub fn cook_bones(mesh: &Mesh, bones: &Bones) -> Result<Self> {
        if *mesh != Mesh::default() {
            mesh.check()?;
        }
        let count = bones.joints.len();
        check_limit("joints and springs", count + bones.springs.len(), 1 << 16, "leave out those that move nothing")?;
        let mut builder = Builder {
            hierarchy: Hierarchy::new(&bones.joints)?,
            weighted: vec![false; count],
            particles: Vec::new(),
            elements: Vec::new(),
            faces: Vec::new(),
            bones: vec![None; count],
            claimed: vec![false; count],
            drop: 0.0,
            lengths: Vec::new(),
        };
        for (joint, _) in mesh.influences.iter().flat_map(Influences::iter) {
            builder.hierarchy.check("the mesh", joint)?;
            builder.weighted[usize::from(joint)] = true;
        }
        bones.chains.iter().try_for_each(|chains| builder.add_chains(chains))?;
        bones.springs.iter().try_for_each(|spring| builder.add_spring(spring, mesh))?;
        let solved = builder.particles.len();
        bones.vrm.iter().zip(0..).try_for_each(|(spring, index)| builder.add_vrm(spring, index))?;
        if builder.particles.is_empty() {
            return Err(invalid("the bones", "have nothing that moves; give them a chain or a spring"));
        }

        let Builder { hierarchy, particles, mut elements, faces, bones: actions, drop, lengths, .. } = builder;
        elements.sort_by_key(|element| element.family);
        let largest_radius = particles.iter().map(|bone_particle| bone_particle.radius).fold(0.0, f32::max);
        let mut block = Block::new();
        block.extend([[0; 2]]);
        block.extend(particles.iter().flat_map(|bone_particle| {
            let BoneParticle { radius, damping, gravity_scale, drag, frequency, damping_ratio, .. } = *bone_particle;
            [[radius - largest_radius, damping], [gravity_scale, drag], [frequency, damping_ratio]]
                .map(|pair| pair.map(f32::to_bits))
        }));
        let trees = hierarchy.pack(&actions, &bones.vrm, &mut block);
        block.pairs[0] = [trees.count, actions.len() as u32];
        let jointed = Jointed {
            elements,
            joint_count: count as u32,
            posed_count: actions.len() as u32,
            tree_count: trees.count,
            walk_turns: trees.most_turns,
            longest_tree: trees.longest,
            largest_radius,
            is_solved: solved > 0,
            has_vrm: solved < particles.len(),
        };
        let surface = Surface::unwelded(particles.iter().map(|bone_particle| bone_particle.position).collect(), &faces);
        let geometry = Geometry::assemble(Parts {
            mesh: mesh.clone(),
            input_count: mesh.positions.len(),
            report: Default::default(),
            samples: (0..particles.len() as u32).map(Sample::at_vertex).collect(),
            particle_of: Vec::new(),
            has_proxy: false,
            areas: particles.iter().map(|bone_particle| bone_particle.mass).collect(),
            spacing: if lengths.is_empty() { 0.1 } else { lengths.iter().sum::<f32>() / lengths.len() as f32 },
            influences: particles.iter().map(|bone_particle| Influences::new([(bone_particle.joint, 1.0)])).collect(),
            vertices: skinned_vertices(mesh, bones),
            tables: block.pairs,
            body: Body::Jointed(jointed),
            regions: None,
            surface,
        });
        let maps = VertexMaps {
            max_distance: particles.iter().map(|bone_particle| bone_particle.travel).collect(),
            ..Default::default()
        };
        let mut anchors = Anchors::pack(&geometry, Vec::new(), maps, Default::default(), Default::default());
        (anchors.drop, anchors.flexibility) = (drop, Flexibility::even(drop, geometry.spacing));
        let recipe = Recipe::new(Source::Bones(bones.clone()), Some(mesh), &Default::default(), &geometry);
        Ok(Self::new(geometry.into(), anchors.into(), recipe.into()))
    }
}
