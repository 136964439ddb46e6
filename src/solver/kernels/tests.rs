//! Holds the shaders to their host twins and to every back end. Needs no GPU.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::kernel::{Features, Kernel, Stage};
use super::records::{ClothRecord, ColliderRecord, ShapeRecord, StatusRecord};
use crate::gpu::RecordLayout;
use crate::solver::collision::SOURCE;

/// Each stage with no feature, with all, with each alone and with all but each.
fn every_source() -> Vec<(String, String)> {
    let single = Features::all().iter().flat_map(|feature| [feature, feature.complement()]);
    let choices: Vec<Features> = single.chain([Features::empty(), Features::all()]).collect();
    let mut sources: Vec<(String, String)> = Vec::new();
    for (stage, features) in Stage::ALL.iter().flat_map(|&stage| choices.iter().map(move |&features| (stage, features)))
    {
        let source = Kernel::new(stage, features, 256, 1008).source();
        if sources.iter().all(|known| known.1 != source) {
            sources.push((format!("{stage:?}-{:05x}", features.bits()), source));
        }
    }
    sources.push(("Deform".into(), SOURCE.into()));
    #[cfg(feature = "render")]
    sources.extend(crate::render::shader_sources());
    sources
}

fn parse(name: &str, source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)))
}

#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    // `scripts/check-shaders.mjs` gives the same text to Dawn.
    let folder = std::env::var_os("DRAPERY_SHADER_DIR").map(std::path::PathBuf::from);
    for (name, source) in every_source() {
        let module = parse(&name, &source);
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
        let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());
        let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, written) = msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
        assert!(written.entry_point_names.iter().all(Result::is_ok), "{name}");
        let written =
            hlsl::Writer::new(String::new(), &Default::default(), &Default::default()).write(&module, &info, None);
        assert!(written.unwrap().entry_point_names.iter().all(Result::is_ok), "{name}");
        if let Some(folder) = &folder {
            std::fs::create_dir_all(folder).unwrap();
            std::fs::write(folder.join(format!("{name}.wgsl")), source).unwrap();
        }
    }
}

#[test]
fn host_records_match_their_wgsl_twins() {
    let solver = Kernel::new(Stage::Prepare, Features::all(), 256, 1008).source();
    let twins: Vec<(String, &str, RecordLayout)> = vec![
        (solver.clone(), "Cloth", ClothRecord::LAYOUT),
        (solver.clone(), "Status", StatusRecord::LAYOUT),
        (solver.clone(), "Shape", ShapeRecord::LAYOUT),
        (solver, "Collider", ColliderRecord::LAYOUT),
    ];
    #[cfg(feature = "render")]
    let twins = [twins, crate::render::twins()].concat();
    for (source, name, (size, fields)) in twins {
        let module = parse(name, &source);
        let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name).1;
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
        let offsets: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        assert_eq!((*span as usize, &offsets[..]), (size, fields), "{name}");
    }
}
