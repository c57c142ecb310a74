//! Lines of bounded length, from a program, a prompt or a file.

use std::io::{self, BufRead, Read};

/// The most bytes in a line.
pub const MAX_LINE: usize = 4096;

/// The next line, without its line feed. A line past the limit is cut just after that, and the rest
/// of it is not read.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input
        .take(MAX_LINE as u64 + 1)
        .read_until(b'\n', &mut line)?;
    line.pop_if(|last| *last == b'\n');
    Ok((length > 0).then_some(line))
}
