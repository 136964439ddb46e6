//! Writes the JavaScript and types that go with a built module: `bind MODULE.wasm FOLDER`.
//!
//! It stands in for the `wasm-bindgen` command, which would have to be installed at the locked version.

fn main() -> anyhow::Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: bind MODULE.wasm FOLDER");
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("bindings").web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.remove_name_section(true).generate(folder)
}
