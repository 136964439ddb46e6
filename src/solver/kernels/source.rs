//! Prints the WGSL of one variant of a kernel.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::LazyLock;

use super::features::Features;
use super::kernel::{Bindings, Kernel, Workgroup};
use crate::cook::{
    BRANCH_LEAVES, CLUSTER_SIZE, COUNT_MASK, DESCRIPTOR_SIZE, FLEXIBILITY_MASK, Form, KINDS, Kind, LAYER_TABLE,
    LEAF_SIZE, LEFT_OUT, LIMP, MAX_WIDTH, MOST_MATES, MOST_PULL, NOT_HELD, STRETCH_FLOOR, TREE_LEAF,
};
use crate::gpu::{Twin, Wgsl};
use crate::solver::collision::SHAPE_KINDS;
use crate::solver::records::{ClothRecord, ColliderRecord, Flags, Pairing, StatusRecord, wgsl_constants};
use crate::solver::regions::REGIONS;

/// A kernel for some features and sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub features: Features,
    pub threads: u32,
    /// Particles in workgroup memory, or items for each workgroup.
    pub size: u32,
}

pub(super) fn twins() -> Vec<Twin> {
    let regions = REGIONS.iter().map(|region| (format!("{}_at", region.name), u32::name()));
    let mut twins = vec![Twin::new("Regions", regions.collect())];
    [ClothRecord::declare, StatusRecord::declare, ColliderRecord::declare]
        .iter()
        .for_each(|declare| declare(&mut twins));
    twins.dedup_by_key(|twin| twin.name);
    twins
}

/// The records and constants, which are the same in every variant.
static PRELUDE: LazyLock<String> = LazyLock::new(|| {
    let mut source: String = twins().iter().map(Twin::to_string).collect();
    let of_cooking = [
        ("COUNT_MASK", COUNT_MASK),
        ("TREE_LEAF", TREE_LEAF as u32),
        ("BRANCH_LEAVES", BRANCH_LEAVES as u32),
        ("CLUSTER_SIZE", CLUSTER_SIZE as u32),
        ("MOST_MATES", MOST_MATES as u32),
        ("LEAF_SIZE", LEAF_SIZE as u32),
        ("LEFT_OUT", LEFT_OUT),
        ("NOT_HELD", NOT_HELD),
        ("FLEXIBILITY_MASK", FLEXIBILITY_MASK),
        ("MAX_WIDTH", MAX_WIDTH as u32),
        ("LAYER_TABLE", LAYER_TABLE),
        ("DESCRIPTOR_SIZE", DESCRIPTOR_SIZE as u32),
    ];
    let words = (of_cooking.into_iter().chain(SHAPE_KINDS.iter().copied()))
        .chain(Flags::all().iter_names().map(|(name, flag)| (name, flag.bits())))
        .chain(Form::all().iter_names().map(|(name, flag)| (name, flag.bits())))
        .chain(Pairing::all().iter_names().map(|(name, flag)| (name, flag.bits())));
    let constants = words.map(|(name, word)| (name, format!("{word}u"))).chain(wgsl_constants());
    let numbers = [("LIMP", LIMP), ("STRETCH_FLOOR", STRETCH_FLOOR), ("MOST_PULL", MOST_PULL)];
    for (name, value) in constants.chain(numbers.map(|(name, number)| (name, format!("{number:e}")))) {
        _ = writeln!(source, "const {name} = {value};");
    }
    source
});

/// A function for each of a material's numbers. A name that two kinds give different places does not compile.
fn material_accessors() -> String {
    let numbers: BTreeSet<_> =
        KINDS.iter().flat_map(|kind| kind.numbers.iter().enumerate()).filter(|(_, name)| !name.is_empty()).collect();
    let accessor = |(place, name)| format!("fn {name}() -> f32 {{ return cloth.material.numbers[{place}]; }}\n");
    numbers.into_iter().map(accessor).collect()
}

impl Kernel {
    pub fn variant(&self, features: Features, threads: u32, size: u32) -> Variant {
        Variant { features: features & self.features, threads, size }
    }

    /// Of a kernel that belongs to no plan, and so has only one.
    pub fn only_variant(&self) -> Variant {
        let Workgroup::Fixed(threads) = self.workgroup else { unreachable!("only a plan has other sizes") };
        self.variant(Features::all(), threads, 0)
    }

    pub fn source(&self, Variant { features, threads, size }: Variant, device: wgpu::DeviceType) -> String {
        let mut source = format!("{}const DIVIDES_EXACTLY = {};\n", *PRELUDE, device == wgpu::DeviceType::Cpu);
        let kinds =
            || KINDS.iter().enumerate().map(|(place, kind)| (kind, features.contains(Features::of_kind(place))));
        let named = Features::all().iter_names().map(|(name, feature)| (name, features.contains(feature)));
        for (name, is_on) in named.chain(kinds().map(|(kind, is_on)| (kind.name, is_on))) {
            _ = writeln!(source, "const {name} = {is_on};");
        }
        let most = |pairs: fn(&Kind) -> u32| kinds().filter(|own| own.1).map(|own| pairs(own.0)).max().unwrap_or(0);
        let of_kind =
            [("ELEMENT_DATA", most(|kind| kind.data_pairs)), ("CARRIED_PAIRS", most(|kind| kind.carried_pairs))];
        for (name, value) in [("THREADS", threads), ("CAPACITY", size), ("CHUNK", size)].into_iter().chain(of_kind) {
            _ = writeln!(source, "const {name} = {value}u;");
        }
        if self.bindings() == Bindings::Page {
            source += &material_accessors();
        }
        source.extend(self.sources.iter().copied().flatten().copied());
        source
    }
}
