//! Numbers, phrases and tables for people to read.

use std::fmt;

use indicatif::{HumanBytes, HumanCount};

/// `yes` or `no`.
pub fn yes_or_no(truth: bool) -> &'static str {
    if truth { "yes" } else { "no" }
}

/// `1,234,567`.
pub fn number(value: u64) -> String {
    HumanCount(value).to_string()
}

/// `1 clock`, `2 clocks`, `3 processes`, `4 queries`.
pub fn count(value: usize, noun: &str) -> String {
    let value_text = number(value as u64);
    match noun.strip_suffix('y') {
        _ if value == 1 => format!("1 {noun}"),
        Some(stem) => format!("{value_text} {stem}ies"),
        None if noun.ends_with(['s', 'h']) => format!("{value_text} {noun}es"),
        None => format!("{value_text} {noun}s"),
    }
}

/// `8.25 MiB`.
pub fn bytes(value: u64) -> String {
    HumanBytes(value).to_string()
}

/// `0.4 ms`, `1.25 s`.
pub fn seconds(value: f64) -> String {
    if value < 1.0 {
        format!("{:.1} ms", value * 1e3)
    } else {
        format!("{value:.2} s")
    }
}

/// Each line two spaces further right, and ending in a newline.
pub fn indented(text: impl fmt::Display) -> String {
    let line = |line: &str| match line {
        "" => "\n".to_owned(),
        line => format!("  {line}\n"),
    };
    text.to_string().lines().map(line).collect()
}

/// Joins the lines of a user's text, and drops what would steer a terminal.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// As [`one_line`], cut to at most `width` characters.
pub fn shortened(text: &str, width: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= width {
        return line;
    }
    line.chars().take(width - 3).chain("...".chars()).collect()
}

/// Aligned columns under a header.
pub struct Table {
    right_aligned: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A title that starts with `>` aligns its column to the right.
    pub fn new(titles: &[&str]) -> Self {
        let header = titles.iter().map(|title| title.trim_start_matches('>'));
        Self {
            right_aligned: titles.iter().map(|title| title.starts_with('>')).collect(),
            rows: vec![header.map(String::from).collect()],
        }
    }

    /// Adds a row, with at most a cell for each title.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter().map(|cell| one_line(&cell));
        self.rows.push(cells.collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.right_aligned.len()];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        for row in &self.rows {
            let mut line = String::new();
            for ((cell, width), &right) in row.iter().zip(&widths).zip(&self.right_aligned) {
                let padding = " ".repeat(width - cell.chars().count());
                line.extend(match right {
                    true => [&padding, cell, "  "],
                    false => [cell, &padding, "  "],
                });
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals() {
        assert_eq!(count(1, "query"), "1 query");
        assert_eq!(count(1200, "query"), "1,200 queries");
        assert_eq!(count(0, "process"), "0 processes");
        assert_eq!(count(2, "mismatch"), "2 mismatches");
    }

    #[test]
    fn a_table_aligns_accents_and_drops_escapes() {
        let mut table = Table::new(&["model", ">n"]);
        table.push(["é\u{1b}\nx".to_owned(), "100".to_owned()]);
        assert_eq!(table.to_string(), "model    n\né x    100\n");
    }
}
