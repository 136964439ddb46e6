//! Holds shaders to their host twins and to every back end. Needs no GPU.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::record::RecordLayout;

fn parse(name: &str, source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)))
}

/// To SPIR-V, MSL and HLSL.
pub(crate) fn assert_translates(name: &str, source: &str) {
    let module = parse(name, source);
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());
    let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
    let (_, written) = msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok), "{name}");
    let written =
        hlsl::Writer::new(String::new(), &Default::default(), &Default::default()).write(&module, &info, None);
    assert!(written.unwrap().entry_point_names.iter().all(Result::is_ok), "{name}");
    // `scripts/check-shaders.mjs` gives the same text to Dawn.
    if let Some(folder) = std::env::var_os("DRAPERY_SHADER_DIR").map(std::path::PathBuf::from) {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{name}.wgsl")), source).unwrap();
    }
}

pub(crate) fn assert_same_layout(source: &str, name: &str, (size, fields): RecordLayout) {
    let module = parse(name, source);
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name).1;
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let offsets: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
    let own =
        fields.iter().copied().filter(|(field, _)| *field != "padding" || offsets.iter().any(|its| its.0 == *field));
    assert_eq!((*span as usize, &offsets), (size, &own.collect()), "{name}");
}
