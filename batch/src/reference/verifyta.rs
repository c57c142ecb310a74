//! Asking verifyta, and reading what it prints.

use std::path::Path;
use std::{fs, io};

use tazo_analysis::Verdict;
use tazo_support::text::one_line;

use super::Call;
use crate::input::expected::Expected;
use crate::record::Reference;

pub(super) fn call(model: &Path, formula: &str, scratch: &Path) -> io::Result<Call> {
    let queries = scratch.join("query.q");
    fs::write(&queries, one_line(&without_comments(formula)) + "\n")?;
    let read = |output: &str| {
        let entry = parse(output).into_iter().next()?;
        entry.ended.then_some(entry.reference)
    };
    Ok(Call {
        arguments: vec!["-squ".into(), model.into(), queries.into()],
        read: Box::new(read),
    })
}

/// On one line, a comment could take in what follows it.
fn without_comments(mut formula: &str) -> String {
    let mut kept = String::new();
    while let Some(at) = ["//", "/*"].iter().filter_map(|it| formula.find(it)).min() {
        let end = if formula[at..].starts_with("//") {
            "\n"
        } else {
            "*/"
        };
        kept.extend([&formula[..at], " "]);
        formula = formula[at + 2..].split_once(end).map_or("", |it| it.1);
    }
    kept + formula
}

/// What a log says of one formula.
#[derive(Debug, Default)]
pub(super) struct Entry {
    /// The formula's number in its run, from 1.
    pub number: usize,
    /// `FILE.q:LINE`, or an XPath.
    pub position: String,
    /// The lines since the entry before that are not verifyta's, such as its command line.
    pub preamble: Vec<String>,
    /// The log has a verdict for the formula.
    pub ended: bool,
    pub reference: Reference,
}

pub(super) fn parse(log: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let (mut preamble, mut in_values) = (Vec::new(), false);
    // The progress indicator clears its line with this, and then goes on without a line break.
    let pieces = log.split('\n').zip(1..).flat_map(|(line, line_number)| {
        let pieces = line.split('\r').flat_map(|piece| piece.split("[2K"));
        pieces.map(move |piece| (piece, line_number))
    });
    for (line, line_number) in pieces {
        let line = plain(line);
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '←');
        if let Some((number, position)) = heading(line) {
            in_values = false;
            let mut entry = Entry {
                number,
                position: position.to_owned(),
                preamble: std::mem::take(&mut preamble),
                ..Entry::default()
            };
            entry.quote(line_number, line);
            entries.push(entry);
            continue;
        }
        let Some(entry) = entries.last_mut() else {
            preamble.push(line.to_owned());
            continue;
        };
        let known = entry.progress();
        if let Some(remark) = line.strip_prefix("--") {
            entry.take_remark(remark.trim());
        } else if let Some(values) = ["sup:", "inf:", "bounds:"]
            .iter()
            .find_map(|it| line.strip_prefix(it))
        {
            in_values = true;
            entry.take_values(values);
        } else if let Some(value) = bound(line)
            .or_else(|| intervals(line))
            .filter(|_| in_values)
        {
            entry.reference.values.push(value);
        } else if !line.is_empty() {
            in_values = false;
            preamble.push(line.to_owned());
        }
        if entry.progress() != known {
            entry.quote(line_number, line);
        }
    }
    entries
}

/// A line without the colours of a terminal or the no-break spaces of a web page.
fn plain(line: &str) -> String {
    fn after_colour(piece: &str) -> Option<&str> {
        let code = piece.strip_prefix('[')?;
        (code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';')).strip_prefix('m')
    }
    let pieces = line.split('\u{1b}');
    let text: String = pieces.map(|it| after_colour(it).unwrap_or(it)).collect();
    text.replace('\u{a0}', " ")
}

/// `Verifying formula 2 at model.q:4`; before UPPAAL 4.1, `Verifying property 2 at line 4`.
fn heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.strip_prefix("Verifying ")?;
    let rest = (rest.strip_prefix("formula ")).or(rest.strip_prefix("property "))?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let position = rest[digits..].trim().strip_prefix("at ").unwrap_or("");
    Some((rest[..digits].parse().ok()?, position))
}

/// `WCRT[0] <= 250000` as `<=250000`.
fn bound(line: &str) -> Option<String> {
    let mut words = line.split_whitespace().rev();
    let (value, relation) = (words.next()?, words.next()?);
    if matches!(value, "inf" | "infinity" | "unbounded" | "∞") {
        return Some("unbounded".to_owned());
    }
    let is_bound = matches!(relation, "<" | "<=" | ">" | ">=") && value.parse::<i64>().is_ok();
    is_bound.then(|| format!("{relation}{value}"))
}

/// `x in [0,2] (3,unbounded)` without its name.
fn intervals(line: &str) -> Option<String> {
    let (_, intervals) = line.rsplit_once(" in ")?;
    let is_plain = matches!(intervals.parse(), Ok(Expected::Values(_)));
    (is_plain && intervals.starts_with(['[', '('])).then(|| intervals.to_owned())
}

impl Entry {
    /// The path of the query file, if the position is in one.
    pub fn query_file(&self) -> Option<&str> {
        let (file, _) = self.position.rsplit_once(':')?;
        (!self.position.contains("/nta/")).then_some(file)
    }

    /// How much of the result is known. A line that adds to it is worth quoting.
    fn progress(&self) -> (bool, usize) {
        (self.ended, self.reference.values.len())
    }

    fn quote(&mut self, number: usize, line: &str) {
        (self.reference.quotation.lines).push((number, line.to_owned()));
    }

    /// Takes the values that stand on one line, as `7` or `x <= 5, n <= 7`, if it has only values.
    fn take_values(&mut self, line: &str) {
        let integer = |text: &str| Some(text.trim().parse::<i64>().ok()?.to_string());
        let values = line
            .split(',')
            .map(|text| integer(text).or_else(|| bound(text)));
        let values: Option<Vec<_>> = values.collect();
        self.reference.values.extend(values.unwrap_or_default());
    }

    fn take_remark(&mut self, remark: &str) {
        let found = &mut self.reference;
        let verdict = (remark.strip_prefix("Formula ")).or(remark.strip_prefix("Property "));
        if let Some(verdict) = verdict {
            self.ended = true;
            match verdict.trim_end_matches('.') {
                "is satisfied" => found.verdict = Verdict::Satisfied,
                "is NOT satisfied" => found.verdict = Verdict::NotSatisfied,
                _ => found.reason = Some(remark.to_owned()),
            }
        }
        let Some((name, value)) = remark.split_once(':') else {
            return;
        };
        let number = value.split_whitespace().next();
        let number = number.and_then(|number| number.parse::<u64>().ok());
        match name.trim() {
            "Result" => self.take_values(value),
            "States stored" => found.stored = number,
            "States explored" => found.explored = number,
            "CPU user time used" => found.seconds = number.map(|ms| ms as f64 / 1e3),
            "Resident memory used" => found.peak_bytes = number.and_then(|k| k.checked_mul(1024)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_takes_no_part_of_a_formula_with_it() {
        let formula = "/* http://x.org */ E<> a // or /* b\n && n / 2 > 1";
        assert_eq!(one_line(&without_comments(formula)), "E<> a && n / 2 > 1");
    }

    #[test]
    fn colours_and_no_break_spaces_hide_nothing() {
        let entries = parse(
            "Verifying\u{a0}formula 1\n -- Formula is \u{1b}[1;31mNOT\u{1b}[0m\u{a0}satisfied.\n\
             \u{1b}[32m -- States\u{a0}stored : 9 states\u{1b}[m\n",
        );
        let found = &entries[0].reference;
        assert_eq!(
            (found.verdict, found.stored),
            (Verdict::NotSatisfied, Some(9))
        );
    }

    #[test]
    fn a_value_may_stand_on_the_line_that_announces_it() {
        for (lines, result) in [
            ("sup: 12", "12"),
            ("inf: x > 3, n >= -1", ">3,>=-1"),
            (" -- Result: 12", "12"),
            ("bounds:\nP.x in [0,2] (3,unbounded)", "[0,2] (3,unbounded)"),
            ("sup: x, 12", "satisfied"),
        ] {
            let log = format!("Verifying formula 1\n -- Formula is satisfied.\n{lines}\n");
            assert_eq!(parse(&log)[0].reference.result(), result, "{lines}");
        }
    }

    #[test]
    fn verdicts_values_and_figures_are_read_through_the_progress_indicator() {
        let entries = parse(
            "$ verifyta -u m.xml\n\u{1b}[2K\nVerifying formula 1 at /nta/queries/query[2]/formula\n \
             -- Throughput: 5 states/sec\r\u{1b}[2K -- Formula is NOT satisfied.\n \
             -- States stored : 9 states\n -- States explored : 8 states\n \
             -- CPU user time used : 1500 ms\n -- Resident memory used : 2 KiB\n\
             Verifying formula 2 at m.q:4\n -- Formula is satisfied.\nsup:\nx < 5\nn[0] <= -7\n\
             Verifying formula 3 at m.q:5\n -- Formula MAY be satisfied.\n\
             Verifying formula 4 at m.q:6\n",
        );
        let results: Vec<_> = entries.iter().map(|e| e.reference.result()).collect();
        assert_eq!(results, ["not-satisfied", "<5,<=-7", "unknown", "unknown"]);
        let ended: Vec<_> = entries.iter().map(|entry| entry.ended).collect();
        assert_eq!(ended, [true, true, true, false]);
        let first = &entries[0];
        assert_eq!(first.position, "/nta/queries/query[2]/formula");
        assert_eq!(first.preamble[0], "$ verifyta -u m.xml");
        let quoted = |entry: &Entry| {
            let lines = entry.reference.quotation.lines.iter();
            Vec::from_iter(lines.map(|(number, line)| format!("{number} {line}")))
        };
        assert_eq!(quoted(first)[1], "4 -- Formula is NOT satisfied.");
        let expected = [
            "9 Verifying formula 2 at m.q:4",
            "10 -- Formula is satisfied.",
            "12 x < 5",
            "13 n[0] <= -7",
        ];
        assert_eq!(quoted(&entries[1]), expected);
        let found = &first.reference;
        assert_eq!(
            (
                found.stored,
                found.explored,
                found.seconds,
                found.peak_bytes
            ),
            (Some(9), Some(8), Some(1.5), Some(2048))
        );
    }
}
