//! CSV that is safe to open in a spreadsheet.

use crate::record::Reference;
use crate::row::{Report, Row};

type Column = (&'static str, fn(&Row) -> String);

const COLUMNS: [Column; 20] = [
    ("model", |row| row.record.subject.model.clone()),
    ("set", |row| row.record.subject.constants.to_string()),
    ("formula", |row| row.record.answer.formula.clone()),
    ("verdict", |row| row.record.answer.verdict.name().into()),
    ("values", |row| row.record.answer.values.join(",")),
    ("expected", |row| cell(row.expected.as_ref())),
    ("matches", |row| cell(row.matches)),
    ("result", |row| row.result.name().into()),
    ("reason", |row| cell(row.record.answer.reason.as_ref())),
    ("explored", |row| row.record.answer.explored.to_string()),
    ("stored", |row| row.record.answer.stored.to_string()),
    ("seconds", |row| format!("{:.6}", row.record.answer.seconds)),
    ("peak_bytes", |row| row.record.peak_bytes.to_string()),
    ("evidence", |row| cell(row.evidence.as_ref())),
    ("reference", |row| theirs(row, |r| Some(r.result()))),
    ("reference_explored", |row| theirs(row, |r| r.explored)),
    ("reference_stored", |row| theirs(row, |r| r.stored)),
    ("reference_seconds", |row| theirs(row, |r| r.seconds)),
    ("reference_peak_bytes", |row| theirs(row, |r| r.peak_bytes)),
    ("query_source", |row| cell(row.query_source.as_ref())),
];

/// The last column, of a batch that certifies.
const CERTIFIED: Column = ("certified", |row| {
    (row.is_certified() == Some(true)).to_string()
});

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn theirs<T: ToString>(row: &Row, field: fn(&Reference) -> Option<T>) -> String {
    cell(row.record.reference.as_ref().and_then(field))
}

/// The report as CSV. A cell that a spreadsheet would run starts with an apostrophe.
pub fn csv(report: &Report) -> String {
    let certifies = report.rows.iter().any(|row| row.is_certified().is_some());
    let columns = || COLUMNS.into_iter().chain(certifies.then_some(CERTIFIED));
    let header = Vec::from_iter(columns().map(|(name, _)| name.to_owned()));
    let rows =
        (report.rows.iter()).map(|row| columns().map(|(_, value)| inert(value(row))).collect());
    // Where a semicolon parts the columns, only quotes keep the rest of a cell from starting one.
    let mut writer = (csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric))
        .from_writer(Vec::new());
    for record in [header].into_iter().chain(rows) {
        writer.write_record(record).expect("memory takes any write");
    }
    let bytes = writer.into_inner().expect("memory takes any write");
    String::from_utf8(bytes).expect("the cells are text")
}

/// A spreadsheet runs a cell that starts like a formula; an apostrophe makes it text.
fn inert(cell: String) -> String {
    let runs =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    match runs && cell.parse::<i64>().is_err() {
        true => format!("'{cell}"),
        false => cell,
    }
}
