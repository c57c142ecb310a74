//! Writes a certificate. No check depends on this module.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;
use num_integer::Integer;
use serde::Serialize;
use tazo_checker::evidence::{self, Evidence, Recorder};
use tazo_checker::trace::{Step, Trace};

use crate::format::{
    Body, Claim, Constants, END, Header, Heading, Legend, NAME, Start, StepLine, VERSION,
};

/// A certificate that is being put together. Its proofs wait, compressed, in a temporary file.
pub struct Draft(Mutex<Contents>);

struct Contents {
    spool: File,
    proofs: Vec<Spooled>,
    /// The first failure to write.
    error: Option<io::Error>,
}

struct Spooled {
    heading: Heading,
    /// Where each part of the body starts in the spool, and its size.
    parts: BTreeMap<usize, (u64, u64)>,
}

/// One member of a gzip file, with a line for each value.
fn compressed(lines: &[impl Serialize]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    for line in lines {
        serde_json::to_writer(&mut text, line)?;
        text.push(b'\n');
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&text)?;
    encoder.finish()
}

/// A trace in whole ticks, if those fit 64 bits.
fn in_ticks(trace: &Trace) -> Option<(Start, Vec<StepLine>)> {
    let finer = |ticks: u64, step: &Step| {
        let parts = u64::try_from(*step.delay.denom()).ok()?;
        ticks.checked_mul(parts / ticks.gcd(&parts))
    };
    let ticks = trace.steps.iter().try_fold(1, finer)?;
    let line = |step: &Step| {
        let delay = (step.delay.numer()).checked_mul(i128::from(ticks) / step.delay.denom())?;
        let moves = step.moves.iter();
        let moves = moves.map(|it| (it.process.0, it.edge.0, it.selection.clone()));
        Some((delay.try_into().ok()?, moves.collect()))
    };
    let locations = trace.initial.locations.iter().map(|it| it.0).collect();
    let lines = trace.steps.iter().map(line).collect::<Option<_>>()?;
    Some((Start { locations, ticks }, lines))
}

impl Draft {
    /// A certificate without proofs.
    pub fn new() -> io::Result<Self> {
        Ok(Self(Mutex::new(Contents {
            spool: tempfile::tempfile()?,
            proofs: Vec::new(),
            error: None,
        })))
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin_proof(&self, body: Body) -> usize {
        let (claims, constants, parts) = Default::default();
        let heading = Heading {
            claims,
            constants,
            body,
        };
        let proofs = &mut self.contents().proofs;
        proofs.push(Spooled { heading, parts });
        proofs.len() - 1
    }

    fn add_part(&self, proof: usize, part: usize, lines: &[impl Serialize]) {
        let (bytes, mut contents) = (compressed(lines), self.contents());
        let spooled = bytes.and_then(|bytes| {
            let start = contents.spool.seek(SeekFrom::End(0))?;
            contents.spool.write_all(&bytes)?;
            Ok((start, bytes.len() as u64))
        });
        match spooled {
            Ok(place) => _ = contents.proofs[proof].parts.insert(part, place),
            Err(error) => _ = contents.error.get_or_insert(error),
        }
    }

    /// Adds a verdict, whose search had this draft as its recorder; or gives why it has no proof.
    pub fn claim(
        &self,
        constants: Constants,
        claim: Claim,
        evidence: &Evidence,
    ) -> Result<(), String> {
        let proof = match evidence {
            Evidence::States { set, .. } => *set,
            Evidence::Run(trace) => {
                let (start, lines) = in_ticks(trace).ok_or("the trace's times are too fine")?;
                let proof = self.begin_proof(Body::Run(start));
                self.add_part(proof, 0, &lines);
                proof
            }
            Evidence::Lacking(why) => return Err((*why).into()),
        };
        let heading = &mut self.contents().proofs[proof].heading;
        heading.constants = constants;
        heading.claims.push(claim);
        Ok(())
    }

    /// Writes the file, with the proofs that have claims. Of those for the same constants, runs come first,
    /// as they are quick to check.
    pub fn write_to(&self, file: &mut dyn Write) -> io::Result<()> {
        let Contents {
            spool,
            proofs,
            error,
        } = &mut *self.contents();
        if let Some(error) = error {
            return Err(io::Error::new(error.kind(), error.to_string()));
        }
        let (format, version) = (NAME.into(), VERSION);
        file.write_all(&compressed(&[Header { format, version }])?)?;
        let mut claimed = Vec::from_iter(proofs.iter().filter(|it| !it.heading.claims.is_empty()));
        for alike in claimed.chunk_by_mut(|a, b| a.heading.constants == b.heading.constants) {
            alike.sort_by_key(|it| matches!(it.heading.body, Body::States(_)));
        }
        for proof in claimed {
            file.write_all(&compressed(&[&proof.heading])?)?;
            for &(start, size) in proof.parts.values() {
                spool.seek(SeekFrom::Start(start))?;
                io::copy(&mut (&*spool).take(size), file)?;
            }
        }
        file.write_all(&compressed(&[END.trim_matches('"')])?)
    }
}

impl Recorder for Draft {
    fn begin(&self, legend: &evidence::Legend) -> usize {
        self.begin_proof(Body::States(Legend {
            variables: legend.variables.clone(),
            forgotten: legend.forgotten.clone(),
            diagonals: legend.diagonals.clone(),
        }))
    }

    fn add(&self, set: usize, part: usize, entries: &[evidence::Entry]) {
        let lines = entries.iter().map(|it| (&it.values, &it.bounds, &it.zones));
        self.add_part(set, part, &Vec::from_iter(lines));
    }
}
