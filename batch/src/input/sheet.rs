//! Tables as people type them and as spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use csv::{ReaderBuilder, StringRecord, Trim};
use tazo_analysis::{Error, Format, Result};

/// The largest table or log.
const MAX_BYTES: u64 = 256 << 20;

/// How far down the header may be, below titles and notes.
const MAX_TITLE_LINES: usize = 50;

/// A table with a `model` column.
pub struct Sheet {
    path: PathBuf,
    header: Vec<String>,
    rows: Vec<(u64, StringRecord)>,
}

/// A row of a [`Sheet`].
pub struct Cells<'a> {
    sheet: &'a Sheet,
    record: &'a StringRecord,
    /// The row's line in its file, from 1.
    pub line: u64,
}

/// As [`read_verbatim`], with `\n` at the end of each line.
pub fn read_text(path: &Path) -> Result<String> {
    let text = read_verbatim(path)?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads UTF-8, or UTF-16 with its byte order mark. Bytes that are neither become U+FFFD.
pub fn read_verbatim(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(Error::io("read", path))?;
    if bytes.len() as u64 > MAX_BYTES {
        let message = format!("it is above the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Error::in_file(path, None, message));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl Sheet {
    /// Reads a table whose cells are parted by tabs, semicolons or commas, as its header's are.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let fault = |line: usize, message: &str| Error::in_file(path, Some(line as u64), message);
        if let Some(line) = text.lines().position(|l| l.contains(['\u{fffd}', '\0'])) {
            let message = "this is not UTF-8 text; save the table as UTF-8 .tsv or .csv";
            return Err(fault(line + 1, message));
        }
        let mut lines = text.lines().take(MAX_TITLE_LINES).enumerate();
        let (above, (delimiter, header)) = lines
            .find_map(|(index, line)| Some((index, header(line)?)))
            .ok_or_else(|| fault(1, NO_HEADER))?;
        let twice = |name: &&String| header.iter().filter(|other| other == name).count() > 1;
        if let Some(name) = header.iter().filter(|name| !name.is_empty()).find(twice) {
            return Err(fault(above + 1, &format!("there are two `{name}` columns")));
        }

        let body = text.splitn(above + 2, '\n').nth(above + 1).unwrap_or("");
        let (mut rows, mut records) = (Vec::new(), reader(delimiter, body).into_records());
        while let Some(record) = records.next() {
            let record = record.map_err(|error| Error::in_file(path, None, error.to_string()))?;
            // The reader's position is before the blank lines that it skipped.
            let (byte, line) = record
                .position()
                .map_or((0, 1), |at| (at.byte(), at.line()));
            let blanks = body[byte as usize..].bytes().take_while(|&b| b == b'\n');
            let line = above + 1 + line as usize + blanks.count();
            let text = &body[byte as usize..records.reader().position().byte() as usize];
            let names_model = |it: &str| !it.contains(' ') && Format::of(Path::new(it)).is_some();
            let is_row = |it: &str| {
                it.contains(char::from(delimiter))
                    && it.split(char::from(delimiter)).any(names_model)
            };
            if text.trim().contains('\n') && record.iter().flat_map(str::lines).any(is_row) {
                let message = "a quotation mark here opens a cell that takes in the next rows";
                return Err(fault(line, message));
            }
            let first = record.iter().find(|cell| !cell.is_empty());
            let repeats_header = || record.iter().map(column_name).eq(header.iter().cloned());
            if first.is_none_or(|cell| cell.starts_with('#')) || repeats_header() {
                continue;
            }
            if record.iter().skip(header.len()).any(|c| !c.is_empty()) {
                let message = "more cells than the header has; quote a cell that holds a separator";
                return Err(fault(line, message));
            }
            rows.push((line as u64, record));
        }
        let path = path.to_owned();
        Ok(Self { path, header, rows })
    }

    /// Fails unless the header has this column.
    pub fn require(&self, column: &str) -> Result<()> {
        match self.has(column) {
            true => Ok(()),
            false => {
                let message = format!("the header has no `{column}` column");
                Err(Error::in_file(&self.path, None, message))
            }
        }
    }

    /// Whether the header has this column.
    pub fn has(&self, column: &str) -> bool {
        self.header.iter().any(|name| name == column)
    }

    /// The number of named columns.
    pub fn width(&self) -> usize {
        self.header.iter().filter(|name| !name.is_empty()).count()
    }

    /// The rows below the header, without blank ones and `#` comments.
    pub fn rows(&self) -> impl Iterator<Item = Cells<'_>> {
        self.rows.iter().map(|(line, record)| Cells {
            sheet: self,
            record,
            line: *line,
        })
    }
}

impl Cells<'_> {
    /// A cell, unless it is blank or the table has no such column.
    pub fn get(&self, column: &str) -> Option<&str> {
        let index = self.sheet.header.iter().position(|name| name == column)?;
        self.record.get(index).filter(|cell| !cell.is_empty())
    }

    /// A cell that must be filled.
    pub fn require(&self, column: &str) -> Result<&str> {
        let blank = || self.fault(format!("the `{column}` cell is blank"));
        self.get(column).ok_or_else(blank)
    }

    /// An error at this row.
    pub fn fault(&self, message: String) -> Error {
        Error::in_file(&self.sheet.path, Some(self.line), message)
    }
}

const NO_HEADER: &str =
    "no header with a `model` column was found; columns are parted by tabs, commas or semicolons";

fn reader(delimiter: u8, text: &str) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false);
    (builder.flexible(true).trim(Trim::All)).from_reader(text.as_bytes())
}

/// The delimiter and the column names, if this line is the header.
fn header(line: &str) -> Option<(u8, Vec<String>)> {
    [b'\t', b';', b','].into_iter().find_map(|delimiter| {
        let record = reader(delimiter, line).into_records().next()?.ok()?;
        let names: Vec<_> = record.iter().map(column_name).collect();
        let has_model = names.iter().any(|name| name == "model");
        has_model.then_some((delimiter, names))
    })
}

fn column_name(cell: &str) -> String {
    match cell.to_lowercase().as_str() {
        "formula" => "query".to_owned(),
        name => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(u64, String, String)>> {
        let sheet = Sheet::parse(Path::new("t.tsv"), text)?;
        let cell = |row: &Cells, name| row.get(name).unwrap_or("").to_owned();
        let rows = sheet.rows();
        Ok(rows
            .map(|row| (row.line, cell(&row, "model"), cell(&row, "query")))
            .collect())
    }

    #[test]
    fn delimiters_titles_and_blank_rows_change_only_line_numbers() {
        for (text, line) in [
            ("model\tquery\né.xml\tsup: x, y\n", 2),
            (
                "Tonight;;\n;;\nFormula ;Model;\n;;\n\nsup: x, y; é.xml;\n",
                6,
            ),
            ("model,query\n# note\né.xml,\"sup: x, y\"\nmodel,query", 3),
        ] {
            let row = (line, "é.xml".to_owned(), "sup: x, y".to_owned());
            assert_eq!(read(text).unwrap(), [row], "{text}");
        }
    }

    #[test]
    fn what_would_be_misread_is_refused_with_its_line() {
        for (text, message) in [
            (
                "model,query\na.xml,sup: x, y\n",
                "t.tsv:2: error: more cells",
            ),
            (
                "model\tquery\n\u{fffd}.xml\tq\n",
                "t.tsv:2: error: this is not",
            ),
            ("a.xml\tE<> true\n", "t.tsv:1: error: no header"),
            ("model\tquery\tformula\n", "t.tsv:1: error: there are two"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
