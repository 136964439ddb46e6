//! Reads FBX, binary or text, in metres with Y up. All meshes become one, as a glTF's do.

mod materials;
mod meshes;
mod rig;

use std::path::Path;
use std::sync::Arc;

use glam::{DMat4, DVec3, Mat4, Vec3};

use self::materials::Materials;
use self::meshes::{Binding, assemble, bind};
use super::FileError;
use super::mesh_file::MeshFile;
use super::output::folder_of;
use super::source::Inputs;

/// Bytes, each for what is read and for the work of reading it.
const MAX_MEMORY: usize = 1 << 31;
const MAX_DEPTH: u32 = 1000;

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_MEMORY, ..Default::default() }
}

fn vector(own: ufbx::Vec3) -> Vec3 {
    DVec3::new(own.x, own.y, own.z).as_vec3()
}

fn matrix(own: &ufbx::Matrix) -> Mat4 {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *own;
    let columns = [[m00, m10, m20, 0.0], [m01, m11, m21, 0.0], [m02, m12, m22, 0.0], [m03, m13, m23, 1.0]];
    DMat4::from_cols_array_2d(&columns).as_mat4()
}

fn refusal(error: ufbx::Error) -> String {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => "passes the limit of 2 GiB in memory; split or reduce it".into(),
        ufbx::ErrorType::NodeDepthLimit => format!("nests its nodes past the limit of {MAX_DEPTH}; flatten them"),
        _ => format!("is cut short, or is not valid FBX ({}); export or copy it again", &*error.description),
    }
}

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    let bytes = inputs.bytes(path)?;
    let bytes = if bytes.starts_with(b"Kaydara FBX Binary") { bytes } else { inputs.text(path)?.into_bytes() };
    parse(&bytes, inputs, folder_of(path)).map_err(|problem| FileError::new(path, problem))
}

fn parse(bytes: &[u8], inputs: &Inputs, folder: &Path) -> Result<MeshFile, String> {
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Maya's joints do not pass their scale on, and a rig's nodes do.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: MAX_DEPTH,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(refusal)?;
    let mut base = MeshFile::default();
    base.rig = rig::read(&scene, &mut base.warnings)?;
    let bindings = bind(&scene, &mut base.rig)?;
    if bindings.is_empty() && base.rig.nodes.len() > 2 {
        return Ok(MeshFile { warnings: base.warnings, ..MeshFile::of_skeleton(base.rig)? });
    }
    rig::add_idle_bones(&mut base.rig, &scene);
    base.rig.check_counts()?;
    let mut materials = Materials::new(&scene, inputs, folder);
    let mut load = |chosen: &[&Binding]| materials.painted(assemble(base.clone(), chosen));
    // Maya leaves the meshes that blend shapes were made from in the file, hidden.
    let (all, shown): (Vec<_>, Vec<_>) =
        (bindings.iter().collect(), bindings.iter().filter(|own| own.is_shown()).collect());
    if shown.is_empty() || shown.len() == all.len() {
        return Ok(load(&all));
    }
    Ok(MeshFile { with_every_node: Some(Arc::new(load(&all))), ..load(&shown) })
}
