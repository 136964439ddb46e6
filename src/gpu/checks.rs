//! Holds shaders to their host twins and to every back end. Needs no GPU.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, FunctionInfo, ValidationFlags, Validator};

use super::record::RecordLayout;

fn parse(name: &str, source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)))
}

/// Whether a store goes to a part of a vector or matrix that a variable picks. FXC refuses that unless it can unroll.
fn stores_to_picked_part(
    module: &naga::Module,
    function: &naga::Function,
    info: &FunctionInfo,
    block: &naga::Block,
) -> bool {
    use naga::{Expression, Statement, TypeInner};
    let is_picked = |pointer| {
        let chain = std::iter::successors(Some(pointer), |&pointer| match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
            _ => None,
        });
        chain.into_iter().any(|pointer| {
            let Expression::Access { base, .. } = function.expressions[pointer] else { return false };
            let whole = info[base].ty.inner_with(&module.types);
            // A buffer is written by address.
            !matches!(whole.pointer_space(), Some(naga::AddressSpace::Storage { .. }))
                && whole.pointer_base_type().is_some_and(|own| {
                    matches!(own.inner_with(&module.types), TypeInner::Vector { .. } | TypeInner::Matrix { .. })
                })
        })
    };
    let within = |block| stores_to_picked_part(module, function, info, block);
    block.iter().any(|statement| match statement {
        Statement::Store { pointer, .. } => is_picked(*pointer),
        Statement::Block(block) => within(block),
        Statement::If { accept, reject, .. } => within(accept) || within(reject),
        Statement::Loop { body, continuing, .. } => within(body) || within(continuing),
        Statement::Switch { cases, .. } => cases.iter().any(|case| within(&case.body)),
        _ => false,
    })
}

/// To SPIR-V, MSL and HLSL.
pub(crate) fn assert_translates(name: &str, source: &str) {
    let module = parse(name, source);
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let entries =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle])).chain(entries);
    let refused = functions.filter(|(function, info)| stores_to_picked_part(&module, function, info, &function.body));
    let refused: Vec<_> = refused.map(|(function, _)| &function.name).collect();
    assert!(refused.is_empty(), "{name}: FXC may refuse a store to `vector[variable]` in {refused:?}");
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

#[test]
#[should_panic(expected = "FXC may refuse")]
fn a_store_that_fxc_may_refuse_is_found() {
    assert_translates("picked", "fn pick(k: u32) -> vec3f { var v: vec3f; if k < 3u { v[k] += 1.0; } return v; }");
}
