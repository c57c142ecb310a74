//! Reads a certificate line by line, within limits.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;
use tazo_checker::limits::poll;

use crate::format::{END, Header, Heading, NAME, VERSION};

/// The longest line, once it is decompressed.
const LINE_BYTES: u64 = 64 << 20;
const HEADER_BYTES: u64 = 1 << 10;

/// Why a file is no certificate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Malformed {
    /// The line of the decompressed text, from 1.
    pub line: u64,
    /// What is wrong.
    pub cause: String,
}

/// A line that has not been parsed.
pub struct Line {
    pub number: u64,
    pub text: Vec<u8>,
}

impl Line {
    pub fn malformed(&self, cause: impl Into<String>) -> Malformed {
        let (line, cause) = (self.number, cause.into());
        Malformed { line, cause }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Malformed> {
        serde_json::from_slice(self.text.trim_ascii_end()).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            self.malformed(format!("it is damaged: {cause}"))
        })
    }
}

pub struct Lines<R> {
    reader: BufReader<MultiGzDecoder<R>>,
    count: u64,
    /// The line that has ended the body of a proof.
    ahead: Option<Line>,
}

impl<R: Read> Lines<R> {
    pub fn open(file: R) -> Result<Self, Malformed> {
        let mut lines = Self {
            reader: BufReader::new(MultiGzDecoder::new(file)),
            count: 0,
            ahead: None,
        };
        let header = lines.read(HEADER_BYTES).and_then(|it| it.parse::<Header>());
        let cause = match header.map(|it| (it.format == NAME, it.version)) {
            Ok((true, VERSION)) => return Ok(lines),
            Ok((true, other)) => {
                format!("its format is version {other}, and this tazo reads version {VERSION}")
            }
            _ => "it is no certificate, or is damaged".into(),
        };
        Err(Malformed { line: 1, cause })
    }

    /// The next line, which is empty at the end of the file.
    fn read(&mut self, most: u64) -> Result<Line, Malformed> {
        poll();
        self.count += 1;
        let (number, text) = (self.count, Vec::new());
        let mut line = Line { number, text };
        match (&mut self.reader)
            .take(most + 1)
            .read_until(b'\n', &mut line.text)
        {
            Ok(size) if size as u64 <= most => Ok(line),
            Ok(_) => Err(line.malformed(format!("it is past the limit of {} MiB", most >> 20))),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Err(line.malformed("it is cut short"))
            }
            Err(error) => Err(line.malformed(format!("it is damaged: {error}"))),
        }
    }

    /// The next line of the current proof, if it has one more.
    pub fn next_in_body(&mut self) -> Result<Option<Line>, Malformed> {
        if self.ahead.is_none() {
            let line = self.read(LINE_BYTES)?;
            if line.text.starts_with(b"[") {
                return Ok(Some(line));
            }
            if line.text.is_empty() {
                return Err(line.malformed("it is cut short"));
            }
            self.ahead = Some(line);
        }
        Ok(None)
    }

    /// Skips what is left of the current proof. Reading on to the end of the file tests the checksum.
    pub fn next_heading(&mut self) -> Result<Option<Heading>, Malformed> {
        while self.next_in_body()?.is_some() {}
        let line = self.ahead.take().expect("it has ended the body");
        if line.text.trim_ascii_end() != END.as_bytes() {
            return line.parse().map(Some);
        }
        match self.read(LINE_BYTES)? {
            more if more.text.is_empty() => Ok(None),
            more => Err(more.malformed("it goes on after its end")),
        }
    }
}
