//! For a terminal: all rows, then the slowest, then those that need attention, so that what
//! matters most is on the last screen.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use tazo_analysis::Message;
use tazo_support::text::{self, Table};

use crate::row::{Report, Row};

const FORMULA_WIDTH: usize = 48;
const SLOWEST_SHOWN: usize = 5;

/// A row that takes less is never called slow.
const SLOW_SECONDS: f64 = 1.0;

/// The report for a terminal. If `brief`, it leaves out the table of all rows.
pub fn text(report: &Report, brief: bool) -> String {
    let rows: Vec<_> = report.rows.iter().collect();
    let mut sections = Vec::new();
    if !brief && !rows.is_empty() {
        sections.extend([query_sources(&rows), table(&rows)]);
    }
    sections.extend(slowest(&rows));
    let mut notable: Vec<_> = rows.iter().filter(|row| row.needs_attention()).collect();
    notable.sort_by_key(|row| std::cmp::Reverse(row.result));
    if !notable.is_empty() {
        sections.push(notable.into_iter().map(|row| details(row)).collect());
    }
    sections.extend(uncertified(&rows));
    sections.extend(warnings(&rows));
    sections.extend(silent_references(&rows));
    sections.push(summary(report));
    sections.join("\n")
}

/// For each model, where its queries came from.
fn query_sources(rows: &[&Row]) -> String {
    let mut sources: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    for row in rows {
        let model = row.record.subject.model.as_str();
        let source = row.query_source.as_deref();
        let source = source.map(|source| if source == model { "itself" } else { source });
        sources.entry(model).or_default().extend(source);
    }
    let mut table = Table::new(&["model", "queries from"]);
    for (model, sources) in sources {
        table.push([model.to_owned(), Vec::from_iter(sources).join(", ")]);
    }
    table.to_string()
}

fn table(rows: &[&Row]) -> String {
    let mut titles = vec!["result", "model", "query", "verdict", "expected"];
    let certifies = rows.iter().any(|row| row.is_certified().is_some());
    titles.extend(certifies.then_some("certified"));
    titles.extend([">stored", ">time", ">memory"]);
    if rows.iter().any(|row| row.record.reference.is_some()) {
        titles.extend(["reference", ">stored", ">time", ">memory"]);
    }
    let mut table = Table::new(&titles);
    for row in rows {
        let (record, answer) = (&row.record, &row.record.answer);
        let ran = record.peak_bytes > 0;
        let mut cells = vec![
            row.result.name().to_owned(),
            record.subject.label(),
            text::shortened(&answer.formula, FORMULA_WIDTH),
            answer.result(),
            row.expected.clone().unwrap_or_default(),
        ];
        cells.extend(certifies.then(|| text::yes_or_no(row.is_certified() == Some(true)).into()));
        cells.extend(figures(
            ran.then_some(answer.stored),
            Some(answer.seconds).filter(|seconds| ran || *seconds > 0.0),
            ran.then_some(record.peak_bytes),
        ));
        if let Some(found) = &record.reference {
            cells.push(found.result());
            cells.extend(figures(found.stored, found.seconds, found.peak_bytes));
        }
        table.push(cells);
    }
    table.to_string()
}

fn figures(stored: Option<u64>, seconds: Option<f64>, bytes: Option<u64>) -> [String; 3] {
    let (stored, seconds) = (stored.map(text::number), seconds.map(text::seconds));
    [stored, seconds, bytes.map(text::bytes)].map(Option::unwrap_or_default)
}

fn slowest(rows: &[&Row]) -> Option<String> {
    let seconds = |row: &Row| row.record.answer.seconds;
    let mut slow = rows.to_vec();
    slow.retain(|row| seconds(row) >= SLOW_SECONDS);
    slow.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
    slow.truncate(SLOWEST_SHOWN);
    (!slow.is_empty()).then(|| format!("Slowest:\n{}", table(&slow)))
}

fn details(row: &Row) -> String {
    let (record, result) = (&row.record, row.result.name().to_uppercase());
    let title = format!("{} {}", record.subject.label(), record.answer.formula);
    let (title, explanation) = (text::one_line(&title), text::one_line(&row.explanation()));
    format!("{result} {title}\n  {explanation}\n")
}

/// How many rows have no certificate, for each reason.
fn uncertified(rows: &[&Row]) -> Option<String> {
    let mut counts = IndexMap::new();
    for backing in rows.iter().flat_map(|row| &row.record.answer.certificate) {
        (backing.reason.iter()).for_each(|reason| *counts.entry(reason).or_insert(0) += 1);
    }
    let line = |(reason, count): (&String, usize)| {
        format!(
            "{} not certified: {}\n",
            text::count(count, "row"),
            text::one_line(reason)
        )
    };
    (!counts.is_empty()).then(|| counts.into_iter().map(line).collect())
}

/// Each different warning, once.
fn warnings(rows: &[&Row]) -> Option<String> {
    let warnings = rows.iter().flat_map(|row| &row.record.answer.warning);
    let line = |it: &Message| format!("warning: {}\n", text::one_line(&it.message));
    let lines: IndexSet<_> = warnings.map(line).collect();
    (!lines.is_empty()).then(|| lines.into_iter().collect())
}

/// These fail no row, so without a word a tool with no licence would seem to agree.
fn silent_references(rows: &[&Row]) -> Option<String> {
    let references = rows.iter().filter_map(|row| row.record.reference.as_ref());
    let silent: Vec<_> = references.filter(|found| found.reason.is_some()).collect();
    let first = silent.first()?;
    let (count, reason) = (text::count(silent.len(), "row"), first.reason.as_ref()?);
    let (tool, reason) = (&first.tool, text::one_line(reason));
    Some(format!(
        "{tool} gave no verdict on {count}. On the first: {reason}\n"
    ))
}

/// The last line of the text, which counts the rows by their results.
pub fn summary(report: &Report) -> String {
    if report.rows.is_empty() {
        return "Nothing to check: no model was found.\n".to_owned();
    }
    let mut counts = BTreeMap::new();
    for row in &report.rows {
        *counts.entry(row.result).or_insert(0) += 1;
    }
    let counts = (counts.iter()).map(|(result, count)| format!("{count} {}", result.name()));
    let certified = report.rows.iter().filter_map(Row::is_certified);
    let certified = certified.map(usize::from).reduce(|a, b| a + b);
    let certified = certified.map_or(String::new(), |count| format!("; {count} certified"));
    let mut notes = vec![text::seconds(report.seconds)];
    let resumed = report.rows.iter().filter(|row| row.resumed).count();
    notes.extend((resumed > 0).then(|| format!("{resumed} from an earlier run")));
    notes.extend((report.results.iter()).map(|path| format!("results in {path}")));
    let open = report.rows.iter().filter(|row| row.is_interrupted());
    let interruption = match open.count() {
        0 => String::new(),
        open => format!(
            "Interrupted, with {} unfinished. ",
            text::count(open, "row")
        ),
    };
    format!(
        "{interruption}{}: {}{certified} ({})\n",
        text::count(report.rows.len(), "row"),
        counts.collect::<Vec<_>>().join(", "),
        notes.join("; ")
    )
}
