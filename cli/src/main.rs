//! The `tazo` command.

fn main() {}
