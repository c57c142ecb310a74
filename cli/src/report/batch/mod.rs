//! The page of `tazo batch`: a table of the rows, the evidence for those that went wrong, and plots.

mod evidence;
mod plot;

use serde::Serialize;
use tazo_analysis::Verdict;
use tazo_batch::{Batch, Report, Row, render};
use tazo_support::text;

use self::evidence::{Collector, Evidence};
use self::plot::{Cost, Measure, Plot, Sample};
use super::explorer::tone;
use super::page::{self, Page};
use crate::html::Html;

#[derive(Serialize)]
struct Views {
    plots: Vec<Plot>,
    /// Each with whether it holds numbers.
    columns: Vec<(String, bool)>,
    rows: Vec<RowView>,
}

#[derive(Serialize)]
struct RowView {
    cells: Vec<Cell>,
    evidence: Option<Evidence>,
}

#[derive(Default, Serialize)]
struct Cell {
    text: String,
    class: &'static str,
    /// What it sorts by, if not by its text.
    order: Option<f64>,
    detail: String,
}

pub fn html(batch: &Batch, report: &Report) -> Html {
    let mut rows: Vec<_> = report.rows.iter().collect();
    rows.sort_by_key(|row| row.result);
    let reference = rows.iter().find_map(|row| row.record.reference.as_ref());
    let reference = reference.map(|found| found.tool.as_str());
    let words = ["Result", "Model", "Query", "Verdict", "Expected"];
    let figures = ["Stored", "Time", "Memory"];
    let mut columns: Vec<_> = words.map(|it| (it.to_owned(), false)).into();
    let certifies = rows.iter().any(|row| row.is_certified().is_some());
    columns.extend(certifies.then(|| ("Certified".to_owned(), false)));
    columns.extend(figures.map(|it| (it.to_owned(), true)));
    if let Some(tool) = reference {
        columns.push((tool.to_owned(), false));
        columns.extend(figures.map(|it| (format!("Its {}", it.to_lowercase()), true)));
    }
    let mut collector = Collector::new(batch);
    let views = rows.iter().map(|&row| {
        let mut cells = cells(row, certifies);
        cells.resize_with(columns.len(), Cell::default);
        let evidence = row.needs_attention().then(|| collector.evidence(row));
        RowView { cells, evidence }
    });
    let views = Views {
        plots: plots(&rows, reference),
        rows: views.collect(),
        columns,
    };
    let page = Page {
        command: "batch",
        title: page::title(&batch.inputs),
        summary: render::summary(report),
        explorer: collector.explorer,
    };
    page.html_with("batch.html", views)
}

fn cells(row: &Row, certifies: bool) -> Vec<Cell> {
    let cell = |class, text: String| Cell {
        text,
        class,
        ..Cell::default()
    };
    let verdict = |result, reason: &Option<String>| Cell {
        detail: reason.clone().unwrap_or_default(),
        ..cell("verdict", result)
    };
    let (record, answer) = (&row.record, &row.record.answer);
    let colour = row.result.status().map_or("", tone);
    let mut cells = vec![
        Cell {
            order: Some(f64::from(row.result as u8)),
            ..cell(colour, row.result.name().to_owned())
        },
        cell("", record.subject.label()),
        Cell {
            detail: (row.query_source.as_ref()).map_or_else(String::new, |it| format!("from {it}")),
            ..cell("code", answer.formula.clone())
        },
        verdict(answer.result(), &answer.reason),
        cell("verdict", row.expected.clone().unwrap_or_default()),
    ];
    cells.extend(certifies.then(|| Cell {
        detail: (answer.certificate.as_ref()).map_or_else(String::new, ToString::to_string),
        ..cell("", text::yes_or_no(row.is_certified() == Some(true)).into())
    }));
    let ran = record.peak_bytes > 0;
    let (stored, bytes) = (
        ran.then_some(answer.stored),
        ran.then_some(record.peak_bytes),
    );
    cells.extend(figures(stored, seconds(row), bytes));
    if let Some(found) = &record.reference {
        cells.push(verdict(found.result(), &found.reason));
        cells.extend(figures(found.stored, found.seconds, found.peak_bytes));
    }
    cells
}

fn figures(stored: Option<u64>, seconds: Option<f64>, bytes: Option<u64>) -> [Cell; 3] {
    let figures = [
        stored.map(|it| (it as f64, text::number(it))),
        seconds.map(|it| (it, text::seconds(it))),
        bytes.map(|it| (it as f64, text::bytes(it))),
    ];
    figures.map(|figure| Cell {
        class: "number",
        order: figure.as_ref().map(|(order, _)| *order),
        text: figure.map(|(_, text)| text).unwrap_or_default(),
        ..Cell::default()
    })
}

fn seconds(row: &Row) -> Option<f64> {
    Some(row.record.answer.seconds).filter(|&it| row.record.peak_bytes > 0 || it > 0.0)
}

/// A cactus plot of the times, and for each measure that the reference reports, a scatter plot.
fn plots(rows: &[&Row], reference: Option<&str>) -> Vec<Plot> {
    let samples = |measure| {
        let numbered = (1..).zip(rows);
        Vec::from_iter(numbered.map(|(number, row)| sample(number, row, measure)))
    };
    let (times, memory) = (samples(Measure::Time), samples(Measure::Memory));
    let scatters = [(Measure::Time, &times), (Measure::Memory, &memory)];
    let scatters = scatters.map(|(measure, samples)| plot::scatter(measure, reference?, samples));
    let cactus = plot::cactus(reference, &times);
    scatters.into_iter().flatten().chain([cactus]).collect()
}

fn sample(number: usize, row: &Row, measure: Measure) -> Sample {
    let (record, found) = (&row.record, row.record.reference.as_ref());
    let cost = |verdict, seconds: Option<f64>, bytes: Option<u64>| {
        Some(Cost {
            amount: match measure {
                Measure::Time => seconds?,
                Measure::Memory => bytes.filter(|&it| it > 0)? as f64,
            },
            is_decided: matches!(verdict, Verdict::Satisfied | Verdict::NotSatisfied),
        })
    };
    let formula = text::shortened(&record.answer.formula, 60);
    Sample {
        row: number,
        name: format!("{}, {formula}", record.subject.label()),
        ours: cost(record.answer.verdict, seconds(row), Some(record.peak_bytes)),
        theirs: found.and_then(|it| cost(it.verdict, it.seconds, it.peak_bytes)),
    }
}
