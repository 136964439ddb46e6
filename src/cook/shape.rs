//! A cooked mesh, which many cloths can share.

use std::sync::Arc;

use super::anchors::{Anchors, HeldSet, InnerAnchors, LiveAnchors};
use super::body::WeaveOptions;
use super::constraints::{KINDS, LINKS, Limits, Specimen, choose_model, kind_of};
use super::geometry::Geometry;
use super::layout::{Packing, colour};
use super::levels::Level;
use super::neural::Network;
use super::stored::{Recipe, Source};
use crate::desc::{ClothParams, CookOptions, Model, Proxy, VertexMaps, check_lists};
use crate::error::{Result, check_memory, check_range, check_vertex, invalid};
use crate::mesh::{Mesh, MeshReport, TetMesh};

/// For each vertex, at the peak of cooking a sheet.
const COOKING_BYTES: usize = 900;

/// A mesh that is welded, linked, coloured and tethered. Cloning is cheap, and cloths of one shape share its memory on
/// the GPU.
#[derive(Clone, Debug)]
pub struct ClothShape {
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) anchors: Arc<Anchors>,
    pub(crate) network: Option<Network>,
    /// Of its regions, and of its sets of fibres.
    pub(crate) part_counts: [u8; 2],
    /// What it was cooked from, beside the mesh that it keeps.
    pub(super) recipe: Arc<Recipe>,
    /// All its levels of detail, if it has more than one; and which of them this is.
    pub(super) levels: Option<Arc<[Level]>>,
    pub(crate) level: usize,
}

impl ClothShape {
    /// Prepares a mesh for simulation. Needs no GPU.
    pub fn cook(mesh: &Mesh, options: &CookOptions) -> Result<Self> {
        Self::check_sheet(mesh, options)?;
        let wanted = if let Proxy::Vertices(count) = options.proxy { count.min(Mesh::MAX_VERTICES) } else { 0 };
        check_memory("vertices", mesh.positions.len().max(wanted), COOKING_BYTES, "use a coarser mesh")?;
        let geometry = Geometry::new(mesh, options, WeaveOptions::new(mesh, options))?;
        // Crowds have links and gain cloths as they run, so that layout is packed now.
        LINKS.layout(&geometry, geometry.usual_order(), Packing::Tiles);
        Self::with_options(geometry, Source::Sheet, Some(mesh), options)
    }

    pub(super) fn check_sheet(mesh: &Mesh, options: &CookOptions) -> Result<()> {
        mesh.check()?;
        options.pins.iter().try_for_each(|&pin| check_vertex("a pin", pin, mesh.positions.len()))?;
        options.maps.check(mesh.positions.len())?;
        if let Proxy::Vertices(count) = options.proxy {
            check_range("the proxy's vertex count", count as f32, 3.0..=(Mesh::MAX_VERTICES / 4) as f32)?;
        }
        check_range("grain", options.grain, -360.0..=360.0)?;
        check_range("pattern_scale", options.pattern_scale.unwrap_or(1.0), 1e-6..=1e6)?;
        if options.pattern_scale.is_some() && (mesh.uvs.is_empty() || options.proxy != Proxy::None) {
            return Err(invalid("pattern_scale", "needs a mesh that has UVs and no proxy"));
        }
        options.elements.check(mesh.faces.len())?;
        let bending = [("bending_stiffness", &options.bending_stiffness, 0.0..=1e6)];
        check_lists(bending, mesh.positions.len(), ["vertex", "vertices"])?;
        check_range("merge_distance", options.merge_distance, 0.0..=100.0)?;
        if options.merge_distance > 0.0 && !matches!(options.proxy, Proxy::Vertices(_)) {
            return Err(invalid("merge_distance", "needs a `proxy` that is a number of vertices"));
        }
        if !options.fibers.is_empty() || !options.fiber_sets.is_empty() || !options.elements.fiber_stiffness.is_empty()
        {
            return Err(invalid("fibers", "are for a solid; use `cook_solid`"));
        }
        if !options.elements.is_empty() && options.proxy != Proxy::None {
            return Err(invalid("a map of elements", "cannot go with a proxy; use a per-vertex map"));
        }
        Ok(())
    }

    /// The same garment, posed by a network that was trained on it. A cloth of this shape needs
    /// [`Skin::Skeleton`](crate::Skin::Skeleton), and starts as the network has it; [`fade`](crate::Solver::fade) to 1
    /// hands it over to the solver, and to 0 hands it back.
    pub fn with_network(&self, network: &Network) -> Result<Self> {
        if self.level_count() > 1 {
            return Err(invalid("a neural garment", "has no levels of detail; give the network a shape that has none"));
        }
        network.check_mesh(&self.geometry).map(|()| Self { network: Some(network.clone()), ..self.clone() })
    }

    pub(super) fn new(geometry: Arc<Geometry>, anchors: Arc<Anchors>, recipe: Arc<Recipe>) -> Self {
        let options = &recipe.options;
        let part_counts = [options.regions.len(), options.fiber_sets.len().max(1)].map(|count| count as u8);
        Self { geometry, anchors, network: None, part_counts, recipe, levels: None, level: 0 }
    }

    /// `mesh` is the one that was given, if any was.
    pub(super) fn with_options(
        geometry: Geometry,
        source: Source,
        mesh: Option<&Mesh>,
        options: &CookOptions,
    ) -> Result<Self> {
        let anchors = Anchors::new(&geometry, options.pins.clone(), options.maps.clone())?;
        let recipe = Recipe::new(source, mesh, options, &geometry);
        Ok(Self::new(geometry.into(), anchors.into(), recipe.into()))
    }

    /// With its regions as heavy as these parameters say, and held by these sets of pins.
    pub(crate) fn adapted(&self, params: &ClothParams, sets: &[HeldSet]) -> Self {
        let (body, mixes) = (&self.geometry.body, self.geometry.regions.iter().flat_map(|regions| &regions.mixes));
        let mut densities: Vec<f32> =
            mixes.map(|&mix| body.density(&params.of_mix(mix)) / body.density(params)).collect();
        if densities.iter().all(|&ratio| ratio == 1.0) {
            densities.clear();
        }
        let live = LiveAnchors { densities, sets: sets.to_vec() };
        Self { anchors: self.anchors.adapted(&self.geometry, live), ..self.clone() }
    }

    /// The same geometry with other pins and maps.
    pub(crate) fn anchored(&self, pins: Vec<u32>, maps: VertexMaps, inner: InnerAnchors) -> Result<Self> {
        if self.geometry.jointed().is_some() {
            return Err(invalid("bone cloth", "has no pins or maps; its chains' roots hold it"));
        }
        let change = |own: &Level| {
            let anchors = own.anchors.changed(&own.geometry, pins.clone(), maps.clone(), inner.clone())?;
            Ok(Level { geometry: own.geometry.clone(), anchors: Arc::new(anchors) })
        };
        Ok(self.with_all(self.all_levels().iter().map(change).collect::<Result<_>>()?).at_level(self.level))
    }

    /// This shape in some material, at a scale that has no sign.
    pub(crate) fn specimen<'a>(
        &'a self,
        params: &'a ClothParams,
        scale: f32,
        substep_dt: f32,
        full_substep_dt: f32,
    ) -> Specimen<'a> {
        let mobilities = self.anchors.mobilities(&self.geometry, kind_of(&self.geometry, params));
        Specimen { params, geometry: &self.geometry, mobilities, scale, substep_dt, full_substep_dt }
    }

    pub(crate) fn model(&self, params: &ClothParams) -> Model {
        choose_model(&self.geometry, params)
    }

    /// In kilograms, of anything but bones, at a scale that has no sign.
    pub(crate) fn mass(&self, params: &ClothParams, scale: f32) -> f32 {
        let body = &self.geometry.body;
        self.anchors.extent * body.density(params) * scale.powi(if body.is_sheet() { 2 } else { 3 })
    }

    pub(crate) fn limits(&self, params: &ClothParams, scale: f32) -> Limits {
        (KINDS[kind_of(&self.geometry, params)].limits)(&self.specimen(params, scale, 1.0, 1.0))
    }

    /// The mesh whose vertices the solver writes: the input, subdivided if the proxy asked for that. A rope's has its
    /// points, and after those the tubes round them.
    pub fn mesh(&self) -> &Mesh {
        &self.geometry.mesh
    }

    /// The pinned vertices, as they were given.
    pub fn pins(&self) -> &[u32] {
        &self.anchors.pins
    }

    /// The maps, as they were given.
    pub fn maps(&self) -> &VertexMaps {
        static NONE: std::sync::LazyLock<VertexMaps> = std::sync::LazyLock::new(VertexMaps::default);
        // Those of bone cloth are its particles', and not the caller's.
        if self.geometry.jointed().is_some() { &NONE } else { &self.anchors.maps }
    }

    /// How many tetrahedra a solid has; 0 for anything else.
    pub fn tetrahedron_count(&self) -> usize {
        self.geometry.volume().map_or(0, |volume| volume.elements.len())
    }

    /// A solid's points and tetrahedra, such as those that a surface was filled with.
    pub fn tetrahedra(&self) -> Option<TetMesh> {
        let corners = self.geometry.volume()?.elements.iter().map(|element| element.corners);
        Some(TetMesh::new(self.geometry.surface.positions.clone(), corners.collect()))
    }

    /// The input's parts and faults.
    pub fn report(&self) -> MeshReport {
        self.geometry.report
    }

    /// How many particles are simulated.
    pub fn particle_count(&self) -> usize {
        self.geometry.samples.len()
    }

    /// How many stretch, shear and bend links join them.
    pub fn link_count(&self) -> usize {
        self.geometry.links().len()
    }

    /// The links in colours that share no particle, each as the vertices nearest to its ends. For display.
    pub fn link_colours(&self) -> Vec<Vec<[u32; 2]>> {
        let colours = colour(self.geometry.links(), &mut vec![0; self.particle_count()]);
        colours
            .iter()
            .map(|links| links.iter().map(|link| link.ends.map(|end| self.vertex_near(end))).collect())
            .collect()
    }

    pub(crate) fn vertex_near(&self, particle: u32) -> u32 {
        let (sample, own) =
            (self.geometry.samples[particle as usize], self.geometry.surface.vertex_of[particle as usize]);
        if self.geometry.has_proxy { sample.vertices[sample.weights.max_position()] } else { own }
    }
}
