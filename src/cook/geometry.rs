//! The part of a cooked cloth that depends on its mesh alone.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec4};

use super::aabb_tree::AabbTree;
use super::block::{Block, Pair, morph_pairs, pack_direction, vector_pairs};
use super::body::{Body, Jointed, Volume, WeaveOptions};
use super::constraints::{Constraint, Link, find_links, is_lattice};
use super::layout::{Layout, Layouts, MAX_RESIDENT, Order, Packing, tile_size};
use super::pose_table::{preskinned_vertices, skinned_vertices};
use super::proxy::Simulated;
use super::regions::Regions;
use super::vertices::{direct_vertices, proxy_vertices};
use crate::desc::{CookOptions, Proxy};
use crate::error::{Result, invalid};
use crate::mesh::{Influences, Mesh, MeshReport, Morphs, Sample, Surface, bounds, doubled_area};

/// No particle is lighter than this share of the mean: great ratios of mass make links rubbery.
const MIN_AREA_SHARE: f32 = 0.1;

/// What each kind of body works out for itself. [`Geometry`] explains the fields.
pub(super) struct Parts {
    pub mesh: Mesh,
    pub input_count: usize,
    pub report: MeshReport,
    pub surface: Surface,
    pub samples: Vec<Sample>,
    pub particle_of: Vec<u32>,
    pub has_proxy: bool,
    pub areas: Vec<f32>,
    pub spacing: f32,
    /// For each particle, or empty.
    pub influences: Vec<Influences>,
    /// For the stage that writes the vertices, and for the body's own stages.
    pub vertices: Vec<Pair>,
    pub tables: Vec<Pair>,
    pub body: Body,
    pub regions: Option<Regions>,
}

#[derive(Debug)]
pub(crate) struct Geometry {
    /// What is drawn: the input, and after its vertices any that refinement added.
    pub mesh: Mesh,
    pub input_count: usize,
    pub report: MeshReport,
    /// What is simulated.
    pub surface: Surface,
    /// For each particle, its place on the input.
    pub samples: Vec<Sample>,
    /// For each vertex of `mesh`, the particle that moves it most.
    pub particle_of: Vec<u32>,
    /// Whether the vertices ride on a proxy, instead of being particles.
    pub has_proxy: bool,
    /// For each vertex of `mesh`, whether it is in a trim that only rides along; or empty.
    pub riders: Vec<bool>,
    /// For each particle: m² of a sheet, m³ of a solid, m of a rope, or kg of bone cloth.
    pub areas: Vec<f32>,
    pub mean_area: f32,
    /// The diagonal of the bounds, m.
    pub size: f32,
    /// The side of a square with a particle's mean area, m.
    pub spacing: f32,
    /// The farthest that a vertex is from its particle at rest, m.
    pub overhang: f32,
    /// Of the faces.
    pub quad_share: f32,
    /// Starts with two pairs a particle: its rest position and normal.
    pub block: Block,
    pub rings_at: u32,
    pub vertices_at: u32,
    pub influences_at: u32,
    pub influence_count: u32,
    /// One more than the highest joint that moves a particle.
    pub joint_count: usize,
    /// The same of morph targets. If there are any, a list of them for each particle follows the influences.
    pub morph_count: usize,
    /// The joints that move the most particles, each with the middle of those.
    pub probes: Vec<(usize, Vec3)>,
    pub body: Body,
    pub body_at: u32,
    /// Their table of particles then comes first at `body_at`.
    pub regions: Option<Regions>,
    pub layouts: Layouts,
    /// Its bounds and a checksum of its edges, once a snapshot has needed them.
    pub outline: OnceLock<(Vec3, Vec3, u32)>,
    pub(super) later: Later,
}

/// What is worked out when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Later {
    links: OnceLock<Vec<Link>>,
    fans: OnceLock<Block>,
    sources: OnceLock<Block>,
    triangles: OnceLock<Block>,
    tree: OnceLock<AabbTree>,
    is_lattice: OnceLock<bool>,
    /// For joints, and for the caller's positions.
    pose_tables: [OnceLock<Block>; 2],
}

fn weld_with_area(mesh: &Mesh, name: &str) -> Result<Surface> {
    mesh.check()?;
    let surface = Surface::weld(mesh);
    if !surface.faces.iter().any(|face| face.area(&surface.positions) > 1e-14) {
        return Err(invalid(name, "has no area; check its scale, and that its faces are not all degenerate"));
    }
    Ok(surface)
}

impl Geometry {
    pub fn new(input: &Mesh, options: &CookOptions, weaving: WeaveOptions) -> Result<Self> {
        let welded = weld_with_area(input, "the mesh")?;
        if let Proxy::Mesh(own) = &options.proxy {
            weld_with_area(own, "the proxy")?;
        }
        let (report, input) = (welded.report, &*welded.wound_alike(input));
        let particle_of = if options.regions.is_empty() { Vec::new() } else { welded.particle_of.clone() };
        let Simulated { mesh, surface, samples, places, riders } = Simulated::choose(input, welded, options);
        let regions = Regions::of_sheet(&options.regions, input, &particle_of, (&surface, &samples))?;
        let (areas, mean_area) = particle_areas(&surface);
        let skinned = if input.influences.is_empty() { &[] } else { &samples[..] };
        let heaviest = |place: &Sample| place.vertices[place.weights.max_position()];
        let geometry = Self::assemble(Parts {
            input_count: input.positions.len(),
            particle_of: places
                .as_ref()
                .map_or_else(|| surface.particle_of.clone(), |all| all.iter().map(heaviest).collect()),
            has_proxy: places.is_some(),
            spacing: mean_area.sqrt(),
            influences: skinned.iter().map(|sample| Influences::blend(&input.influences, sample.parts())).collect(),
            vertices: match &places {
                Some(places) => proxy_vertices(&mesh, &surface, places),
                None => direct_vertices(&mesh, &surface, &surface.normals()),
            },
            tables: Vec::new(),
            body: Body::Sheet(weaving),
            mesh,
            report,
            surface,
            samples,
            areas,
            regions,
        });
        Ok(Self { riders, ..geometry })
    }

    pub(super) fn assemble(parts: Parts) -> Self {
        let Parts { surface, influences, body, regions, .. } = parts;
        let (count, normals) = (surface.positions.len(), surface.normals());
        let mut block = Block::new();
        block.extend(
            surface.positions.iter().zip(&normals).flat_map(|(&at, &normal)| vector_pairs(at, pack_direction(normal))),
        );
        let rings_at = block.extend_lists(count, |particle| surface.rings.get(particle).to_vec());
        let (vertices_at, body_at) = (block.extend(parts.vertices), block.end());
        block.extend(regions.iter().flat_map(|regions| regions.particle_table(count)).chain(parts.tables));
        let influence_count = influences.iter().map(|each| each.iter().count()).max().unwrap_or(0);
        let influences_at = block.extend(influences.iter().flat_map(|each| {
            let packed = each.iter().map(|(joint, weight)| [u32::from(joint), weight.to_bits()]);
            packed.chain(std::iter::repeat([0; 2])).take(influence_count)
        }));

        let morph_count = Morphs::count(&parts.mesh.morphs);
        if morph_count > 0 {
            // The particles of bone cloth stand for joints, which no morph target moves.
            let morphs = if matches!(body, Body::Jointed(_)) { &[] } else { &parts.mesh.morphs[..] };
            block.extend_lists(count, |own| morph_pairs(&Morphs::blend(morphs, parts.samples[own as usize].parts())));
        }

        let (low, high) = bounds(surface.positions.iter().copied());
        let highest_joint = influences.iter().flat_map(Influences::iter).map(|(joint, _)| usize::from(joint) + 1).max();
        let riders = parts.mesh.positions.iter().zip(&parts.particle_of).filter(|_| parts.has_proxy);
        let overhang = riders.map(|(at, &particle)| at.distance(surface.position(particle))).fold(0.0, f32::max);
        Self {
            mesh: parts.mesh,
            input_count: parts.input_count,
            report: parts.report,
            samples: parts.samples,
            particle_of: parts.particle_of,
            has_proxy: parts.has_proxy,
            riders: Vec::new(),
            mean_area: parts.areas.iter().sum::<f32>() / parts.areas.len().max(1) as f32,
            areas: parts.areas,
            spacing: parts.spacing,
            size: low.distance(high).max(parts.spacing),
            overhang,
            quad_share: surface.faces.iter().filter(|face| face.corners().len() == 4).count() as f32
                / surface.faces.len().max(1) as f32,
            influence_count: influence_count as u32,
            joint_count: if let Body::Jointed(jointed) = &body {
                jointed.joint_count as usize
            } else {
                highest_joint.unwrap_or(0)
            },
            morph_count,
            probes: probes(&influences, &surface.positions),
            layouts: Layouts::default(),
            outline: OnceLock::new(),
            later: Later::default(),
            surface,
            body,
            body_at,
            regions,
            block,
            rings_at,
            vertices_at,
            influences_at,
        }
    }

    pub fn links(&self) -> &[Link] {
        self.later.links.get_or_init(|| if self.body.is_sheet() { find_links(&self.surface) } else { Vec::new() })
    }

    /// For writing the vertices from the pose alone: from joints, or from the caller's skinned positions.
    pub fn pose_table(&self, is_preskinned: bool) -> &Block {
        let pack = if is_preskinned { preskinned_vertices } else { skinned_vertices };
        self.later.pose_tables[usize::from(is_preskinned)].get_or_init(|| pack(self))
    }

    pub fn is_lattice(&self) -> bool {
        *self.later.is_lattice.get_or_init(|| is_lattice(self))
    }

    /// The largest rest scale of a sheet's faces.
    pub fn most_growth(&self) -> f32 {
        if let Body::Sheet(weaving) = &self.body { weaving.most_growth } else { 1.0 }
    }

    pub fn jointed(&self) -> Option<&Jointed> {
        if let Body::Jointed(jointed) = &self.body { Some(jointed) } else { None }
    }

    pub fn volume(&self) -> Option<&Volume> {
        if let Body::Solid(volume) = &self.body { Some(volume) } else { None }
    }

    pub fn is_rope(&self) -> bool {
        matches!(self.body, Body::Rope(_))
    }

    /// A particle is pinned if a pinned vertex leans on it most, or if it lies on the surface between pinned vertices.
    pub fn pinned_particles(&self, pins: &[u32]) -> Vec<bool> {
        let mut pinned = vec![false; self.samples.len()];
        let own = pins.iter().filter(|&&pin| self.riders.get(pin as usize) != Some(&true));
        own.for_each(|&pin| pinned[self.particle_of[pin as usize] as usize] = true);
        if let Body::Solid(Volume { holders, .. }) = &self.body {
            pins.iter()
                .filter_map(|&pin| holders.get(pin as usize))
                .flatten()
                .for_each(|&corner| pinned[corner as usize] = true);
        }
        let is_embedded = self.has_proxy && self.volume().is_some();
        if self.mesh.positions.len() == self.input_count && !is_embedded {
            return pinned;
        }
        let between = |particle: usize| {
            let mut corners = self.samples[particle].parts();
            !self.surface.rings.get(particle as u32).is_empty()
                && corners.all(|(vertex, _)| pinned[self.particle_of[vertex] as usize])
        };
        (0..pinned.len()).map(|particle| pinned[particle] || between(particle)).collect()
    }

    /// A pair for each particle that leads to the other corners of its triangles. A closed piece faces outwards.
    pub fn fans(&self) -> &Block {
        self.later.fans.get_or_init(|| {
            let (surface, mut block) = (&self.surface, Block::new());
            // Six times what each piece holds, or nothing if it is open.
            let mut volumes = vec![0.0; surface.positions.len()];
            for corners in surface.triangles() {
                let piece = surface.piece_of[corners[0] as usize];
                let arm = surface.position(corners[0]) - surface.position(piece);
                volumes[piece as usize] += doubled_area(corners, &surface.positions).dot(arm);
            }
            let rims = surface.edges.iter().filter(|edge| edge.face_count == 1);
            rims.for_each(|edge| volumes[surface.piece_of[edge.ends[0] as usize] as usize] = 0.0);
            let fans = surface.fans();
            block.extend_lists(self.samples.len(), |particle| {
                let is_inside_out = volumes[surface.piece_of[particle as usize] as usize] < 0.0;
                fans.get(particle).iter().map(|&[a, b]| if is_inside_out { [b, a] } else { [a, b] }).collect()
            });
            block
        })
    }

    /// Two pairs for each triangle, which start with its corners.
    pub fn triangles(&self) -> &Block {
        self.later.triangles.get_or_init(|| {
            let mut block = Block::new();
            // A single point of a rope collides by itself.
            block.extend(
                self.surface.triangles().into_iter().filter(|[a, b, _]| a != b).flat_map(|[a, b, c]| [[a, b], [c, 0]]),
            );
            block
        })
    }

    pub fn tile_size(&self) -> usize {
        tile_size(self.samples.len(), self.volume().is_some())
    }

    /// That of a device with the most workgroup memory.
    pub(super) fn usual_order(&self) -> Order {
        if self.samples.len() <= MAX_RESIDENT { Order::Whole } else { Order::Tiled(self.tile_size()) }
    }

    pub fn triangle_count(&self) -> u32 {
        self.triangles().end() / 2
    }

    /// With a tag for each constraint, if there are regions.
    pub(super) fn lay_out<C: Constraint>(&self, constraints: &[C], order: Order, packing: Packing) -> Layout {
        let mut layout = Layout::new(constraints, &self.surface.positions, order, packing);
        if let Some(regions) = &self.regions {
            let tags =
                layout.cooked_numbers.iter().map(|&number| regions.tag(constraints[number as usize].particles()));
            layout.tags_at = layout.block.extend(tags);
        }
        layout
    }

    /// Each particle's own links, which need no order.
    pub fn gathered_layout(&self) -> Arc<Layout> {
        let mix_of = |link: &Link| self.regions.as_ref().map_or(0, |regions| regions.tag(&link.ends)[0]);
        let pack = || Layout::gathered(self.links(), self.samples.len(), mix_of);
        self.layouts.get_or_pack(("gathered", Order::Whole, Packing::Colours), pack)
    }

    pub fn tree(&self) -> &AabbTree {
        self.later.tree.get_or_init(|| AabbTree::new(&self.surface))
    }

    /// Three pairs a particle, for posing it from the caller's skinned vertices: three of them, two weights, and a
    /// height above their triangle.
    pub fn sources(&self) -> &Block {
        let pack = |(sample, &position): (&Sample, &Vec3)| {
            let normal = doubled_area(sample.vertices, &self.mesh.positions).normalize_or_zero();
            let height = (position - sample.point(&self.mesh.positions)).dot(normal);
            let [a, b, c] = sample.vertices;
            [[a, b], [c, height.to_bits()], [sample.weights.y.to_bits(), sample.weights.z.to_bits()]]
        };
        let build = || {
            let mut block = Block::new();
            block.extend(self.samples.iter().zip(&self.surface.positions).flat_map(pack));
            block
        };
        self.later.sources.get_or_init(build)
    }
}

fn probes(influences: &[Influences], positions: &[Vec3]) -> Vec<(usize, Vec3)> {
    const PARTICLES_A_PROBE: usize = 64;
    const LEAST_PROBES: usize = 4;
    let mut sums = BTreeMap::<u16, Vec4>::new();
    for ((joint, _), at) in influences.iter().zip(positions).filter_map(|(own, at)| Some((own.iter().next()?, at))) {
        *sums.entry(joint).or_default() += at.extend(1.0);
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by(|a, b| b.1.w.total_cmp(&a.1.w));
    // The host looks at each in every step, and a bone cloth has a joint for every particle.
    let count = (positions.len() / PARTICLES_A_PROBE).max(LEAST_PROBES);
    sums.into_iter().take(count).map(|(joint, sum)| (joint.into(), sum.truncate() / sum.w)).collect()
}

/// Each particle's share of the surface, and the mean of those, m².
fn particle_areas(surface: &Surface) -> (Vec<f32>, f32) {
    let mut areas = vec![0.0; surface.positions.len()];
    for face in &surface.faces {
        let share = face.area(&surface.positions) / face.corners().len() as f32;
        face.corners().iter().for_each(|&corner| areas[corner as usize] += share);
    }
    let mean = (areas.iter().copied().map(f64::from).sum::<f64>() / areas.len() as f64) as f32;
    areas.iter_mut().for_each(|area| *area = area.max(mean * MIN_AREA_SHARE));
    (areas, mean)
}
