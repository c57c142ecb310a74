//! The `tazo` command. Its code is a library so that the Python package can link it.

fn main() -> std::process::ExitCode {
    tazo::main()
}
