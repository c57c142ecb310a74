//! Conditions over variables and clocks, and the convex cases that they fall into.

use tazo_checker::trace::Time;

use super::term::{Sort, SymbolId, Term};
use crate::uml::limits::TIMED_CASES;

/// An expression over integers, in UPPAAL's syntax, that is safe as an operand.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Data {
    pub text: String,
    pub reads: Vec<SymbolId>,
    pub term: Term,
}

/// A length of time, in the diagram's unit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Amount {
    Fixed(Time),
    Varying(Data),
}

/// `clock RELATION bound`, where the clock may be a difference.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClockTest {
    pub clock: Data,
    /// Any comparison but `!=`.
    pub relation: &'static str,
    pub bound: Amount,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Condition {
    Known(bool),
    /// A condition that is not understood, and so can go either way.
    Unknown,
    Data(Data),
    Clock(ClockTest),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// A conjunction, which is what the guard of an automaton's edge can be.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Case {
    /// The tests of variables, each with whether it must hold or fail.
    data: Vec<(Data, bool)>,
    clocks: Vec<ClockTest>,
}

/// A condition has more cases than the limit allows.
pub(crate) struct TooManyCases;

impl Data {
    /// Text that reads no clock or variable of the user's.
    pub fn own(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            reads: Vec::new(),
            term: Term::Opaque,
        }
    }

    pub fn constant(text: impl Into<String>, value: i32, sort: Sort) -> Self {
        Self {
            term: Term::Constant(value, sort),
            ..Self::own(text)
        }
    }
}

impl Amount {
    pub fn reads(&self) -> &[SymbolId] {
        match self {
            Self::Fixed(_) => &[],
            Self::Varying(data) => &data.reads,
        }
    }

    pub fn text(&self, scale: u32) -> String {
        match self {
            Self::Fixed(time) => (time * i128::from(scale)).to_string(),
            Self::Varying(data) if scale == 1 => data.text.clone(),
            Self::Varying(data) => format!("{} * {scale}", data.text),
        }
    }
}

impl ClockTest {
    pub fn text(&self, scale: u32) -> String {
        format!(
            "{} {} {}",
            self.clock.text,
            self.relation,
            self.bound.text(scale)
        )
    }

    fn opposites(&self) -> Vec<Self> {
        let relations: &[_] = match self.relation {
            "<" => &[">="],
            "<=" => &[">"],
            ">" => &["<="],
            ">=" => &["<"],
            _ => &["<", ">"],
        };
        relations
            .iter()
            .map(|relation| Self {
                relation,
                ..self.clone()
            })
            .collect()
    }

    /// Whether the test keeps the clock below all the values that the other allows.
    fn is_below(&self, other: &Self) -> bool {
        let (Amount::Fixed(upper), Amount::Fixed(lower)) = (&self.bound, &other.bound) else {
            return false;
        };
        let is_strict = self.relation == "<" || other.relation == ">";
        self.clock == other.clock
            && !self.relation.starts_with('>')
            && !other.relation.starts_with('<')
            && (upper < lower || upper == lower && is_strict)
    }
}

impl Condition {
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// The same where it may hold, with nothing unknown. Its negation is where it cannot hold.
    pub fn possible(&self) -> Self {
        self.assuming(true)
    }

    fn assuming(&self, unknown: bool) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.assuming(unknown)).collect();
        match self {
            Self::Unknown => Self::Known(unknown),
            Self::Not(inner) => inner.assuming(!unknown).negated(),
            Self::All(parts) => Self::All(each(parts)),
            Self::Any(parts) => Self::Any(each(parts)),
            other => other.clone(),
        }
    }

    pub fn is_certain(&self) -> bool {
        self.assuming(true) == self.assuming(false)
    }

    /// The tests of variables in it.
    pub fn data(&self) -> Vec<&Data> {
        match self {
            Self::Data(data) => vec![data],
            Self::Not(inner) => inner.data(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::data).collect(),
            Self::Known(_) | Self::Unknown | Self::Clock(_) => Vec::new(),
        }
    }

    /// The user's clocks and variables that it tests.
    pub fn reads(&self) -> Vec<SymbolId> {
        match self {
            Self::Data(data) => data.reads.clone(),
            Self::Clock(test) => [&test.clock.reads, test.bound.reads()].concat(),
            Self::Not(inner) => inner.reads(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::reads).collect(),
            Self::Known(_) | Self::Unknown => Vec::new(),
        }
    }

    /// The one test of variables that it is, and whether it says that this holds.
    fn literal(&self) -> Option<(&Data, bool)> {
        match self {
            Self::Data(data) => Some((data, true)),
            Self::Not(inner) => inner.literal().map(|(data, holds)| (data, !holds)),
            _ => None,
        }
    }

    /// The cases in which it may hold.
    pub fn cases(&self) -> Result<Vec<Case>, TooManyCases> {
        self.cases_for(true)
    }

    fn cases_for(&self, holds: bool) -> Result<Vec<Case>, TooManyCases> {
        let always = || vec![Case::default()];
        let clock = |test| {
            Case::default().and(&Case {
                data: Vec::new(),
                clocks: vec![test],
            })
        };
        Ok(match self {
            Self::Known(value) if *value != holds => Vec::new(),
            Self::Known(_) | Self::Unknown => always(),
            Self::Data(data) => vec![Case {
                data: vec![(data.clone(), holds)],
                clocks: Vec::new(),
            }],
            Self::Clock(test) if holds => Vec::from_iter(clock(test.clone())),
            Self::Clock(test) => test.opposites().into_iter().filter_map(clock).collect(),
            Self::Not(inner) => inner.cases_for(!holds)?,
            Self::All(parts) | Self::Any(parts) => {
                let is_conjunction = matches!(self, Self::All(_)) == holds;
                let mut cases = if is_conjunction { always() } else { Vec::new() };
                // The tests of variables that have not decided it, and so may be what makes a division valid.
                let mut passed = Some(Case::default());
                for part in parts {
                    let mut own = part.cases_for(holds)?;
                    if !is_conjunction && part.text(1).contains(['/', '%']) {
                        own = Vec::from_iter(own.iter().filter_map(|it| passed.as_ref()?.and(it)));
                    }
                    if let Some((data, is_plain)) = part.literal() {
                        let (data, clocks) = (vec![(data.clone(), is_plain != holds)], Vec::new());
                        passed = passed.and_then(|it| it.and(&Case { data, clocks }));
                    }
                    if is_conjunction {
                        let pairs = cases
                            .iter()
                            .flat_map(|case| own.iter().filter_map(|own| case.and(own)));
                        cases = pairs.take(TIMED_CASES.max + 1).collect();
                    } else {
                        cases.extend(own);
                    }
                    if cases.iter().any(Case::is_true) {
                        cases = always();
                    } else if cases.len() > TIMED_CASES.max {
                        return Err(TooManyCases);
                    }
                }
                cases
            }
        })
    }

    /// The condition as a query writes it.
    pub fn text(&self, scale: u32) -> String {
        let joined = |parts: &[Self], operator, empty: bool| match parts {
            [] => empty.to_string(),
            [only] => only.text(scale),
            _ => format!(
                "({})",
                Vec::from_iter(parts.iter().map(|part| part.text(scale))).join(operator)
            ),
        };
        match self {
            Self::Known(value) => value.to_string(),
            Self::Unknown => true.to_string(),
            Self::Data(data) => data.text.clone(),
            Self::Clock(test) => format!("({})", test.text(scale)),
            Self::Not(inner) => format!("!{}", inner.text(scale)),
            Self::All(parts) => joined(parts, " && ", true),
            Self::Any(parts) => joined(parts, " || ", false),
        }
    }
}

impl Case {
    pub fn of_clocks(clocks: Vec<ClockTest>) -> Self {
        Self {
            data: Vec::new(),
            clocks,
        }
    }

    pub fn of_texts(texts: impl IntoIterator<Item = String>) -> Self {
        let data = texts.into_iter().map(|text| (Data::own(text), true));
        Self {
            data: data.collect(),
            clocks: Vec::new(),
        }
    }

    pub fn is_true(&self) -> bool {
        self.data.is_empty() && self.clocks.is_empty()
    }

    /// The user's clocks and variables that it tests.
    pub fn reads(&self) -> impl Iterator<Item = SymbolId> {
        let bounds = self.clocks.iter().flat_map(|test| test.bound.reads());
        let clocks = self.clocks.iter().map(|test| &test.clock);
        let others = clocks.chain(self.data.iter().map(|it| &it.0));
        others.flat_map(|data| &data.reads).chain(bounds).copied()
    }

    pub fn text(&self, scale: u32) -> String {
        let data = self.data.iter().map(|(data, holds)| match holds {
            true => data.text.clone(),
            false => format!("!{}", data.text),
        });
        let tests: Vec<_> = data
            .chain(self.clocks.iter().map(|test| test.text(scale)))
            .collect();
        tests.join(" && ")
    }

    /// The conjunction of two cases, unless they plainly contradict each other.
    fn and(&self, other: &Self) -> Option<Self> {
        let mut both = self.clone();
        for (data, holds) in &other.data {
            match both.data.iter().find(|known| known.0 == *data) {
                Some((_, known)) if known != holds => return None,
                Some(_) => {}
                None => both.data.push((data.clone(), *holds)),
            }
        }
        for test in &other.clocks {
            let least = ClockTest {
                relation: ">=",
                bound: Amount::Fixed(0.into()),
                clock: test.clock.clone(),
            };
            let is_negative = test.clock.reads.len() == 1 && test.is_below(&least);
            if is_negative
                || both
                    .clocks
                    .iter()
                    .any(|known| known.is_below(test) || test.is_below(known))
            {
                return None;
            }
            if !both.clocks.contains(test) {
                both.clocks.push(test.clone());
            }
        }
        Some(both)
    }
}
