//! A trace for people: the whole state at both ends, and between them only what changes.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use tazo_checker::trace::Time;
use tazo_support::text::{count, one_line};

use super::{EdgeView, EndingView, Named, StateView, TraceView};
use crate::run::moment::RunView;

/// Lists wrap after this many characters.
const WIDTH: usize = 88;

/// Of more variables or clocks than this, a state shows only those that are not zero.
const FEW: usize = 16;

/// What stands left of each line but a step's first.
const MARGIN: &str = "       ";

impl TraceView {
    /// The trace under a heading such as `Counter-example`.
    pub fn titled<'a>(&'a self, title: &'a str) -> impl Display + 'a {
        Titled { title, trace: self }
    }
}

struct Titled<'a> {
    title: &'a str,
    trace: &'a TraceView,
}

impl Display for Titled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { title, trace } = self;
        let actions = trace.steps.iter().filter(|step| !step.edges.is_empty());
        let total = trace.end();
        let actions = count(actions.count(), "step");
        writeln!(f, "{title} ({actions}, ending at time {total}):")?;
        write_state(f, "start", &trace.initial, false)?;
        for moment in trace.moments() {
            if moment.starts_loop {
                writeln!(f, "{MARGIN}-- the loop starts here --")?;
            }
            if let Some((wait, now)) = moment.wait.zip(moment.time) {
                writeln!(f, "{MARGIN}wait {wait}, until time {now}")?;
            }
            write_action(f, trace, moment.index)?;
        }
        write_state(f, "end", trace.last(), true)?;
        trace.ending.fmt(f)
    }
}

fn write_action(f: &mut Formatter<'_>, trace: &TraceView, index: usize) -> fmt::Result {
    fn entry(named: &Named<impl Display>, index: usize) -> String {
        format!("{} = {}", named.name(index), named.values[index])
    }
    let (number, step) = (index + 1, &trace.steps[index]);
    for (i, edge) in step.edges.iter().enumerate() {
        match i {
            0 => writeln!(f, "{number:>4}.  {edge}")?,
            _ => writeln!(f, "{MARGIN}{edge}")?,
        }
    }
    let variables = (trace.changed_variables(index)).map(|it| entry(&step.state.variables, it));
    let clocks = (trace.changed_clocks(index)).map(|it| entry(&step.state.clocks, it));
    write_list(f, &format!("{MARGIN}  now "), variables.chain(clocks))
}

fn write_state(f: &mut Formatter<'_>, name: &str, state: &StateView, clocks: bool) -> fmt::Result {
    let locations = state.locations.iter();
    let locations = locations.map(|(process, location)| format!("{process}.{location}"));
    write_list(f, &format!("{name:>5}  "), locations)?;
    write_values(f, "variables", state.variables.iter(), |value| *value == 0)?;
    if clocks
        || state
            .clocks
            .values
            .iter()
            .any(|value| value.0 != Time::ZERO)
    {
        write_values(f, "clocks", state.clocks.iter(), |value| {
            value.0 == Time::ZERO
        })?;
    }
    Ok(())
}

fn write_values<'a, T: Display + 'a>(
    f: &mut Formatter<'_>,
    kind: &str,
    values: impl ExactSizeIterator<Item = (&'a String, &'a T)>,
    is_zero: impl Fn(&T) -> bool,
) -> fmt::Result {
    let all = values.len();
    let shown = values.filter(|(_, value)| all <= FEW || !is_zero(value));
    let mut items: Vec<_> = shown.map(assignment).collect();
    if items.len() < all {
        let other = if items.is_empty() { "" } else { "other " };
        items.push(format!("all {other}{kind} are 0"));
    }
    write_list(f, MARGIN, items)
}

fn assignment((name, value): (&String, &impl Display)) -> String {
    format!("{name} = {value}")
}

/// Writes nothing for no items.
fn write_list(
    f: &mut Formatter<'_>,
    lead: &str,
    items: impl IntoIterator<Item = String>,
) -> fmt::Result {
    let mut used = 0;
    for item in items {
        let length = item.chars().count();
        if used == 0 {
            f.write_str(lead)?;
        } else if used + length > WIDTH {
            write!(f, ",\n{}", " ".repeat(lead.len()))?;
            used = 0;
        } else {
            f.write_str(", ")?;
        }
        f.write_str(&item)?;
        used += length + 2;
    }
    if used > 0 { writeln!(f) } else { Ok(()) }
}

impl Display for EdgeView {
    /// `P: a -> b  with i = 1  when x > 2  sync go!  do x = 0  (model.xml:40)`
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} -> {}", self.process, self.from, self.to)?;
        let select: Vec<_> = self.select.iter().map(assignment).collect();
        let select = Some(select.join(", ")).filter(|select| !select.is_empty());
        let labels = [
            ("with", &select),
            ("when", &self.guard),
            ("sync", &self.sync),
            ("do", &self.update),
        ];
        for (word, label) in labels {
            if let Some(label) = label {
                write!(f, "  {word} {}", one_line(label))?;
            }
        }
        let file = Path::new(&self.place.file).file_name().unwrap_or_default();
        write!(f, "  ({}:{})", file.display(), self.place.line)
    }
}

impl Display for EndingView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reached => Ok(()),
            Self::WaitsForever => writeln!(f, "Time now passes for ever, and nothing happens."),
            Self::Loop { loop_start, zeno } => {
                let first = loop_start + 1;
                writeln!(f, "The steps from {first} on repeat for ever.")?;
                if *zeno {
                    writeln!(f, "The loop is Zeno: all its rounds fit in a bounded time.")?;
                }
                Ok(())
            }
            Self::Deadlock {
                time_locked,
                disabled,
            } => {
                writeln!(f, "Deadlock: no step is possible, now or later.")?;
                if *time_locked {
                    writeln!(f, "Time cannot pass for ever either: this is a time lock.")?;
                }
                if disabled.is_empty() {
                    writeln!(f, "No edge leaves these locations.")?;
                }
                disabled.iter().try_for_each(|disabled| {
                    writeln!(f, "{MARGIN}{}", disabled.edge)?;
                    writeln!(f, "{MARGIN}  is disabled: {}", disabled.reason)
                })
            }
            Self::Error { failing } if failing.is_empty() => {
                writeln!(f, "The evaluation fails in this state.")
            }
            Self::Error { failing } => {
                writeln!(f, "The evaluation fails on trying")?;
                (failing.iter()).try_for_each(|edge| writeln!(f, "{MARGIN}{edge}"))
            }
        }
    }
}
