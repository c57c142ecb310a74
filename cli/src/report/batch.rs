//! The page of `tazo batch`: plots and a table.

use std::path::PathBuf;

use serde::Serialize;
use tazo_analysis::Verdict;
use tazo_batch::{Report, Row, render};
use tazo_support::text;

use super::page::tone;
use super::plot::{self, Pair, Plot, Solved};

#[derive(Serialize)]
struct Page {
    command: &'static str,
    title: String,
    summary: String,
    plots: Vec<Plot>,
    /// Each with whether it holds numbers.
    columns: Vec<(String, bool)>,
    rows: Vec<Vec<Cell>>,
}

#[derive(Default, Serialize)]
struct Cell {
    text: String,
    class: &'static str,
    /// What it sorts by, if not by its text.
    key: Option<f64>,
    detail: String,
}

pub fn html(inputs: &[PathBuf], report: &Report) -> String {
    let mut rows: Vec<_> = report.rows.iter().collect();
    rows.sort_by_key(|row| row.result);
    let reference = rows.iter().find_map(|row| row.record.reference.as_ref());
    let reference = reference.map(|found| found.tool.as_str());
    let words = ["Result", "Model", "Query", "Verdict", "Expected"];
    let figures = ["Stored", "Time", "Memory"];
    let mut columns: Vec<_> = words.map(|it| (it.to_owned(), false)).into();
    columns.extend(figures.map(|it| (it.to_owned(), true)));
    if let Some(tool) = reference {
        columns.push((tool.to_owned(), false));
        columns.extend(figures.map(|it| (format!("Its {}", it.to_lowercase()), true)));
    }
    let padded = |row: &&Row| {
        let mut cells = cells(row);
        cells.resize_with(columns.len(), Cell::default);
        cells
    };
    let page = Page {
        command: "batch",
        title: super::title(inputs),
        summary: render::summary(report),
        plots: plots(&rows, reference),
        rows: rows.iter().map(padded).collect(),
        columns,
    };
    super::render("batch.html", &page)
}

fn cells(row: &Row) -> Vec<Cell> {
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
            key: Some(f64::from(row.result as u8)),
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
        key: figure.as_ref().map(|(key, _)| *key),
        text: figure.map(|(_, text)| text).unwrap_or_default(),
        ..Cell::default()
    })
}

fn seconds(row: &Row) -> Option<f64> {
    Some(row.record.answer.seconds).filter(|&it| row.record.peak_bytes > 0 || it > 0.0)
}

fn plots(rows: &[&Row], reference: Option<&str>) -> Vec<Plot> {
    let decided = |verdict| matches!(verdict, Verdict::Satisfied | Verdict::NotSatisfied);
    let (mut ours, mut theirs, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        let (record, found) = (&row.record, row.record.reference.as_ref());
        let formula = text::shortened(&record.answer.formula, 60);
        let name = format!("{}, {formula}", record.subject.label());
        let own = seconds(row).map(|time| (time, decided(record.answer.verdict)));
        let other = found.and_then(|found| Some((found.seconds?, decided(found.verdict))));
        for (solved, result) in [(&mut ours, own), (&mut theirs, other)] {
            if let Some((seconds, true)) = result {
                let name = name.clone();
                solved.push(Solved { name, seconds });
            }
        }
        pairs.extend(own.zip(other).map(|(own, other)| Pair {
            name,
            seconds: [own.0, other.0],
            both_decided: own.1 && other.1,
        }));
    }
    let mut tools = vec![("tazo".to_owned(), ours)];
    let timed = reference.filter(|_| !pairs.is_empty());
    tools.extend(timed.map(|tool| (tool.to_owned(), theirs)));
    let scatter = timed.map(|tool| plot::scatter(tool, &pairs));
    [plot::cactus(tools)].into_iter().chain(scatter).collect()
}
