//! The `drapery` command.

fn main() -> std::process::ExitCode {
    drapery::cli::main(std::env::args_os()).into()
}
