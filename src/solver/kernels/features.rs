//! What a cloth uses. Each feature is a WGSL constant, so one that is false compiles to nothing.

const FIRST_KIND: usize = 64;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u128 {
        const TETHERS = 1;
        const COLLIDERS = 1 << 1;
        /// Some collider is a box or a plane.
        const NON_CAPSULE = 1 << 2;
        const FRICTION = 1 << 3;
        const CONTINUOUS = 1 << 4;
        const VIRTUAL = 1 << 5;
        const TRIANGLES = 1 << 6;
        const AIR = 1 << 7;
        const NOISY = 1 << 8;
        /// Its constraints carry their forces from one substep to the next.
        const CARRIED = 1 << 9;
        const ITERATED = 1 << 10;
        /// Mass or stiffness varies by vertex.
        const MAPPED = 1 << 11;
        /// Every particle's skinned pose is kept.
        const ANIMATED = 1 << 12;
        const LIMITS = 1 << 13;
        const SKINNED = 1 << 14;
        const PRESKINNED = 1 << 15;
        const RESIDENT = 1 << 16;
        const MESHES = 1 << 17;
        /// Some collider reports its force.
        const FORCES = 1 << 18;
        /// It meets cloth, in rounds; and some of that as surfaces.
        const ROUNDS = 1 << 19;
        const SURFACES = 1 << 20;
        /// Its particles meet each other through a spatial hash.
        const HASHED = 1 << 21;
        const PRESSURE = 1 << 22;
        const AREA_WINDS = 1 << 23;
        const ATTACHED = 1 << 24;
        /// Its vertices ride on a proxy.
        const PROXY = 1 << 25;
        /// It ends in joints, from particles that are solved as bones, moved by VRM's rule, or both.
        const JOINTED = 1 << 26;
        const BONES = 1 << 27;
        const VRM = 1 << 28;
        /// A solid has these constraints, and perhaps a surface inside it.
        const STRETCH = 1 << 29;
        const VOLUME = 1 << 30;
        const FIBERS = 1 << 31;
        const EMBEDDED = 1 << 32;
        /// A network poses it.
        const NEURAL = 1 << 33;
        /// And it has limits, which are measured from that pose.
        const LIMITED_NEURAL = 1 << 34;
        const VISCOUS = 1 << 35;
        /// Its damping leaves its travel and spin alone.
        const FLIES = 1 << 36;
        /// Some collider is not a mesh.
        const SHAPES = 1 << 37;
        /// Each particle has a list of the shapes that it could meet in the step.
        const CANDIDATES = 1 << 38;
        /// Its particles stand in for the virtual ones wherever a collider is thick enough.
        const COVERS = 1 << 39;
        /// What workgroup memory has room for beside the working values: the colliders, the pins' paths, and the
        /// particles' positions or else their cells on a grid.
        const CACHES_COLLIDERS = 1 << 40;
        const CACHES_PINS = 1 << 41;
        const CACHES_STARTS = 1 << 42;
        const CACHES_CELLS = 1 << 43;
        /// It is too large for one workgroup to prepare.
        const SLICED = 1 << 44;
        /// It has partners or attachments, and sleeps with them.
        const TIED = 1 << 45;
        /// It is in the collision group, whose islands the GPU finds anew in each step.
        const GROUPED = 1 << 46;
        /// Its particles gain inertia where a load presses on them.
        const BEARS = 1 << 47;
        /// Its edges take up their stretch where they touch a collider.
        const CURBED = 1 << 48;
        /// Its material varies by region or by set of fibres; and two of those sets run through some element.
        const MIXED = 1 << 49;
        const CROSSED_FIBERS = 1 << 50;
        /// Sets of pins hold it, and some of those on springs.
        const PIN_SETS = 1 << 51;
        const SOFT_PINS = 1 << 52;
        /// It is a rope, and so is round.
        const TUBES = 1 << 53;
        /// Morph targets move its pose.
        const MORPHED = 1 << 54;
        /// Its skeleton's joints come from the caller's buffer, so only the GPU knows them.
        const JOINT_BUFFER = 1 << 55;
        /// It finds the colliders near it in the world's tree.
        const WORLD = 1 << 56;
        // One bit for each kind of constraint.
        const _ = !0 << FIRST_KIND;
    }
}

/// A union of features, in a constant.
macro_rules! features {
    ($($name:ident),*) => { $crate::solver::kernels::Features::empty()$(.union($crate::solver::kernels::Features::$name))* };
}
pub(crate) use features;

impl Features {
    /// Those that change how a link is solved, and any constraint.
    pub const OF_LINKS: Self = features![ITERATED, MAPPED, MIXED];
    pub const OF_CONSTRAINTS: Self =
        features![OF_LINKS, OF_KINDS, CARRIED, VISCOUS, STRETCH, VOLUME, FIBERS, CROSSED_FIBERS];
    /// Those that change how a point meets a collider, and how a triangle does.
    const OF_CONTACT: Self = features![SHAPES, NON_CAPSULE, FRICTION, CONTINUOUS, MESHES, FORCES, BONES, TUBES];
    pub const OF_TRIANGLES: Self = features![OF_CONTACT, VIRTUAL, COVERS, CURBED, TRIANGLES, MIXED];
    /// Those that change what a particle does alone, and what it gathers from others.
    pub const OF_PARTICLES: Self = features![
        OF_TRIANGLES,
        CARRIED,
        CANDIDATES,
        TETHERS,
        COLLIDERS,
        AIR,
        NOISY,
        MAPPED,
        LIMITS,
        AREA_WINDS,
        VISCOUS,
        BEARS,
        SOFT_PINS,
        OF_GATHERING
    ];
    pub const OF_GATHERING: Self = features![HASHED, PRESSURE];
    pub const OF_CACHES: Self = features![CACHES_COLLIDERS, CACHES_PINS, CACHES_STARTS, CACHES_CELLS];
    pub const OF_KINDS: Self = Self::from_bits_retain(!0 << FIRST_KIND);

    /// Whether only the GPU sees its pose move.
    pub fn is_posed_unseen(self) -> bool {
        self.intersects(features![PRESKINNED, JOINT_BUFFER])
    }

    /// Whether it has colliders, and vertices that its particles alone may not keep out of them.
    pub fn draws_apart(self) -> bool {
        self.contains(Self::COLLIDERS) && self.intersects(features![PROXY, EMBEDDED, NEURAL])
    }

    /// By its place among the kinds.
    pub fn of_kind(kind: usize) -> Self {
        Self::from_bits_retain(1 << (FIRST_KIND + kind))
    }
}
