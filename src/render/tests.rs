//! Checks the renderer's shaders. Needs no GPU.

use super::fog::FogRecord;
use super::fog_pass::{self, Lens};
use super::view::Globals;
use super::{occlusion, pipelines};
use crate::gpu::{assert_same_layout, assert_translates};

#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    (0..3).for_each(|stage| assert_translates(&format!("draw-{stage}"), &pipelines::source(stage)));
    assert_translates("occlusion", &occlusion::source());
    [1, 4].into_iter().for_each(|samples| assert_translates(&format!("fog-{samples}"), &fog_pass::source(samples)));
}

#[test]
fn host_records_match_their_wgsl_twins() {
    assert_same_layout(&pipelines::source(0), "Fog", FogRecord::LAYOUT);
    assert_same_layout(&pipelines::source(0), "Globals", Globals::LAYOUT);
    assert_same_layout(&fog_pass::source(1), "Lens", Lens::LAYOUT);
}
