//! Checks every kernel's shaders. Needs no GPU.

use std::collections::{BTreeMap, HashSet};

use super::source::twins;
use super::warm::unplanned_kernels;
use super::{Features, Kernel};
use crate::cook::KINDS;
use crate::gpu::{assert_same_layout, assert_translates};
use crate::solver::schedule::{Plan, Route, kernels_of};

/// No feature, all, each alone and all but each.
fn feature_sets() -> Vec<Features> {
    let named = Features::all() - Features::OF_KINDS;
    let single = named.iter().flat_map(|feature| [feature, named - feature]).chain([Features::empty(), named]);
    let of_kinds = (0..KINDS.len()).map(Features::of_kind).flat_map(|kind| [kind, named | kind]);
    single.flat_map(|features| [features, features | Features::OF_KINDS]).chain(of_kinds).collect()
}

/// All that some plan dispatches.
fn every_kernel() -> BTreeMap<&'static str, &'static Kernel> {
    let plans = feature_sets().into_iter().flat_map(|features| {
        Route::ALL.map(|route| Plan {
            features,
            route,
            size_class: 0,
            tile_size: 0,
            group_clusters: 0,
            solve_threads: 0,
            prepare_threads: 0,
            uncrowded_threads: 0,
        })
    });
    let mut by_name = BTreeMap::new();
    for kernel in plans.flat_map(|plan| kernels_of(&plan)).chain(unplanned_kernels()) {
        assert!(std::ptr::eq(*by_name.entry(kernel.name).or_insert(kernel), kernel), "{} is taken", kernel.name);
    }
    by_name
}

#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    for (name, kernel) in every_kernel() {
        let variants: HashSet<_> =
            feature_sets().into_iter().map(|features| kernel.variant(features, 256, 32)).collect();
        for variant in variants {
            assert_translates(
                &format!("{name}-{:x}", variant.features.bits()),
                &kernel.source(variant, wgpu::DeviceType::DiscreteGpu),
            );
        }
    }
}

#[test]
fn every_shader_file_belongs_to_a_kernel() {
    let used: HashSet<&str> = every_kernel().values().flat_map(|kernel| kernel.sources.concat()).collect();
    let mut paths = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")];
    while let Some(path) = paths.pop() {
        if path.is_file() {
            assert!(used.contains(&*std::fs::read_to_string(&path).unwrap()), "{path:?} is in no kernel");
        } else if !path.ends_with("render") {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
    }
}

#[test]
fn host_records_match_their_wgsl_twins() {
    let source: String = twins().iter().map(ToString::to_string).collect();
    let declared: Vec<_> = twins().into_iter().filter_map(|twin| Some((twin.name, twin.layout?))).collect();
    assert!(declared.iter().any(|(name, _)| *name == "Cloth"));
    declared.into_iter().for_each(|(name, layout)| assert_same_layout(&source, name, layout));
}
