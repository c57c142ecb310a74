//! The symbolic states of a proof, by their discrete parts.

use std::io::Read;

use indexmap::IndexMap;
use indexmap::map::Entry as Place;
use rayon::prelude::*;
use tazo_checker::limits::poll;

use super::layout::{self, Layout, Values, misfit};
use crate::constraint::{Constraint, LARGEST};
use crate::format::StateLine;
use crate::interpreter::Valid;
use crate::names;
use crate::read::{Line, Lines, Malformed};
use crate::zone::{Lu, Zone};

/// About this much text is parsed at once, on all threads.
const BATCH_BYTES: usize = 1 << 20;

/// The bounds and the zones of one discrete state.
pub struct Entry {
    /// The first line that has it.
    pub line: u64,
    /// The clocks of its zones, ascending from clock 0. Any other has no bounds, and may have any value.
    pub clocks: Box<[usize]>,
    pub bounds: Box<[Lu]>,
    pub zones: Vec<Zone>,
}

impl Entry {
    /// What comes before the start: one zone, without clocks.
    pub fn origin() -> Self {
        Self {
            line: 0,
            clocks: [0].into(),
            bounds: [Lu { lower: 0, upper: 0 }].into(),
            zones: vec![Zone::universe(1)],
        }
    }

    /// Where the zones have a clock.
    pub fn position(&self, clock: usize) -> Option<usize> {
        self.clocks.binary_search(&clock).ok()
    }

    /// A constraint over the positions of its clocks.
    pub fn locate(&self, it: Constraint) -> Option<Constraint> {
        Some(Constraint::new(
            self.position(it.left)?,
            self.position(it.right)?,
            it.bound,
        ))
    }

    /// A zone over its clocks, without the differences that the bounds on single clocks imply.
    pub fn describe(&self, layout: &Layout<'_>, zone: &Zone) -> String {
        let is_needed = |it: &Constraint| {
            !it.is_diagonal() || it.bound < zone.at(it.left, 0) + zone.at(0, it.right)
        };
        let name = |it: Constraint| {
            let it = Constraint::new(self.clocks[it.left], self.clocks[it.right], it.bound);
            names::constraint(layout.network, it)
        };
        format!(
            "{{{}}}",
            names::list(zone.constraints().filter(is_needed).map(name))
        )
    }

    fn new(
        layout: &Layout<'_>,
        line: u64,
        (key, bounds, zones): StateLine,
    ) -> Valid<(Box<[i32]>, Self)> {
        let all = || [(0, 0, 0)].iter().chain(&bounds);
        let mut entry = Self {
            line,
            clocks: all().map(|it| it.0 as usize).collect(),
            bounds: all()
                .map(|&(_, lower, upper)| Lu { lower, upper })
                .collect(),
            zones: Vec::with_capacity(zones.len()),
        };
        if !layout.fits(&key) {
            return misfit("a state has other processes or variables");
        }
        if !entry.clocks.is_sorted_by(|a, b| a < b)
            || all().any(|it| it.0 as usize > layout.network.clocks.len())
            || all().any(|it| it.1.min(it.2) < -1 || it.1.max(it.2) > LARGEST)
        {
            return misfit("a state's clocks or bounds are out of range");
        }
        let universe = Zone::universe(entry.clocks.len());
        for zone in &zones {
            poll();
            let locate = |it| match entry.locate(layout::constraint(layout.network, it)?) {
                Some(constraint) => Ok(constraint),
                None => misfit("a zone has a clock that its state lacks"),
            };
            let constraints = zone.iter().map(locate).collect::<Valid<Vec<_>>>()?;
            entry.zones.extend(universe.and(&constraints));
        }
        Ok((key.into(), entry))
    }
}

pub struct Table<'a> {
    pub layout: Layout<'a>,
    /// By the values, with 0 for each that is unknown.
    entries: IndexMap<Box<[i32]>, Entry>,
}

impl<'a> Table<'a> {
    pub fn read(
        layout: Layout<'a>,
        lines: &mut Lines<impl Read>,
    ) -> Result<Valid<Self>, Malformed> {
        let mut entries = IndexMap::<_, Entry>::new();
        loop {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BATCH_BYTES
                && let Some(line) = lines.next_in_body()?
            {
                bytes += line.text.len();
                batch.push(line);
            }
            if batch.is_empty() {
                return Ok(Ok(Self { layout, entries }));
            }
            let parse = |it: &Line| Ok(Entry::new(&layout, it.number, it.parse()?));
            let parsed: Vec<Result<_, Malformed>> = batch.par_iter().map(parse).collect();
            for (line, parsed) in batch.iter().zip(parsed) {
                let added = parsed?.and_then(|(key, entry)| add(entries.entry(key), entry));
                if let Err(flaw) = added {
                    return Ok(Err(format!("line {}: {flaw}", line.number)));
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, index: usize) -> (Values, &Entry) {
        let (key, entry) = self.entries.get_index(index).expect("it is in the table");
        let mut values = Vec::from_iter(key.iter().copied().map(Some));
        for at in self.layout.unknown(&values) {
            values[at] = None;
        }
        (values, entry)
    }

    pub fn find(&self, values: &[Option<i32>]) -> Option<&Entry> {
        let key = Vec::from_iter(values.iter().map(|it| it.unwrap_or(0)));
        self.entries.get(&key[..])
    }
}

fn add(place: Place<'_, Box<[i32]>, Entry>, entry: Entry) -> Valid<()> {
    match place {
        Place::Vacant(place) => _ = place.insert(entry),
        Place::Occupied(mut place) => {
            let known = place.get_mut();
            if (&known.clocks, &known.bounds) != (&entry.clocks, &entry.bounds) {
                return Err(format!(
                    "the state has other bounds than on line {}",
                    known.line
                ));
            }
            known.zones.extend(entry.zones);
        }
    }
    Ok(())
}
