//! Plots of time and memory, which span many orders of magnitude.

use serde::Serialize;
use tazo_support::text;

/// The inside of a plot's frame. The template leaves room around it.
const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 300.0;

const MEBIBYTE: f64 = (1 << 20) as f64;

#[derive(Serialize)]
pub struct Plot {
    title: &'static str,
    explanation: String,
    x: Axis,
    y: Axis,
    /// Whether the line on which both tools are equal is drawn.
    diagonal: bool,
    series: Vec<Series>,
    size: [f64; 2],
}

#[derive(Serialize)]
struct Axis {
    title: String,
    /// Each with its distance from the origin.
    ticks: Vec<(i64, String)>,
}

#[derive(Serialize)]
struct Series {
    name: String,
    class: &'static str,
    joined: bool,
    points: Vec<Dot>,
}

/// A row, by its distances from the origin.
#[derive(Serialize)]
struct Dot {
    x: i64,
    y: i64,
    row: usize,
    hint: String,
}

#[derive(Clone, Copy)]
pub enum Measure {
    /// In seconds.
    Time,
    /// In bytes.
    Memory,
}

/// What one row cost tazo and the reference, as far as that is known.
pub struct Sample {
    /// The row's number in the table.
    pub row: usize,
    pub name: String,
    pub ours: Option<Cost>,
    pub theirs: Option<Cost>,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub amount: f64,
    pub is_decided: bool,
}

impl Measure {
    /// The logarithm of seconds or of mebibytes. A tiny amount is drawn as a small one.
    fn log(self, amount: f64) -> f64 {
        match self {
            Self::Time => amount.clamp(1e-4, 1e9).log10(),
            Self::Memory => (amount / MEBIBYTE).clamp(0.1, 1e9).log10(),
        }
    }

    fn tick(self, power: i32) -> String {
        match self {
            Self::Time if power < 0 => format!("{} ms", 10_f64.powi(power + 3)),
            Self::Time => format!("{} s", 10_f64.powi(power)),
            Self::Memory => format!("{} MiB", 10_f64.powi(power)),
        }
    }

    fn text(self, amount: f64) -> String {
        match self {
            Self::Time => text::seconds(amount),
            Self::Memory => text::bytes(amount as u64),
        }
    }
}

/// A scale from one power of ten to another.
struct Decades {
    measure: Measure,
    low: i32,
    high: i32,
}

impl Decades {
    fn around(measure: Measure, amounts: impl Iterator<Item = f64> + Clone) -> Self {
        let logs = amounts.map(|it| measure.log(it));
        let low = logs.clone().reduce(f64::min).unwrap_or(0.0).floor() as i32;
        let high = (logs.reduce(f64::max).unwrap_or(0.0).ceil() as i32).max(low + 1);
        Self { measure, low, high }
    }

    fn place(&self, amount: f64, length: f64) -> i64 {
        self.place_power(self.measure.log(amount), length)
    }

    fn place_power(&self, power: f64, length: f64) -> i64 {
        let share = (power - f64::from(self.low)) / f64::from(self.high - self.low);
        (share * length).round() as i64
    }

    fn axis(&self, title: &str, length: f64) -> Axis {
        let tick = |power: i32| {
            (
                self.place_power(power.into(), length),
                self.measure.tick(power),
            )
        };
        let most = match self.measure {
            Measure::Time => 6,
            Measure::Memory => 4,
        };
        let step = (self.high - self.low) as usize / most + 1;
        Axis {
            title: title.to_owned(),
            ticks: (self.low..=self.high).step_by(step).map(tick).collect(),
        }
    }
}

/// For each tool with times, the rows that it decided from the quickest to the slowest.
pub fn cactus(reference: Option<&str>, times: &[Sample]) -> Plot {
    let decided = |cost: fn(&Sample) -> Option<Cost>| {
        let seconds = |it| Some((cost(it).filter(|cost| cost.is_decided)?.amount, it));
        let mut rows = Vec::from_iter(times.iter().filter_map(seconds));
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        rows
    };
    let mut tools = vec![("tazo", "first", decided(|it| it.ours))];
    let timed = reference.filter(|_| times.iter().any(|it| it.theirs.is_some()));
    tools.extend(timed.map(|name| (name, "second", decided(|it| it.theirs))));
    let all = tools.iter().flat_map(|(.., rows)| rows);
    let decades = Decades::around(Measure::Time, all.map(|row| row.0));
    let most = tools.iter().map(|(.., rows)| rows.len()).max().unwrap_or(0);
    let steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.take(45).find(|step| step * 5 >= most).unwrap_or(most);
    let end = most.max(1).next_multiple_of(step);
    let x = |count: usize| (count as f64 / end as f64 * WIDTH).round() as i64;
    let dot = |(count, &(seconds, sample)): (usize, &(f64, &Sample))| Dot {
        x: x(count),
        y: decades.place(seconds, HEIGHT),
        row: sample.row,
        hint: format!("{}: {}", sample.name, text::seconds(seconds)),
    };
    let series = tools.iter().map(|(name, class, rows)| Series {
        name: format!("{name} ({})", rows.len()),
        class,
        joined: true,
        points: (1..).zip(rows).map(dot).collect(),
    });
    let ticks = (0..=end).step_by(step);
    Plot {
        title: "Cactus plot",
        explanation: "How many rows are decided within a time each. Lower is faster.".to_owned(),
        x: Axis {
            title: "rows decided".to_owned(),
            ticks: ticks.map(|it| (x(it), text::number(it as u64))).collect(),
        },
        y: decades.axis("time", HEIGHT),
        diagonal: false,
        series: series.collect(),
        size: [WIDTH, HEIGHT],
    }
}

/// tazo's cost against the reference's, if some row has both.
pub fn scatter(measure: Measure, reference: &str, samples: &[Sample]) -> Option<Plot> {
    let pairs = samples
        .iter()
        .filter_map(|it| Some((it, [it.ours?, it.theirs?])));
    let amounts = pairs
        .clone()
        .flat_map(|(_, costs)| costs.map(|it| it.amount));
    let decades = Decades::around(measure, amounts);
    let dot = |(sample, costs): (&Sample, [Cost; 2])| {
        let [ours, theirs] = costs.map(|it| measure.text(it.amount));
        Dot {
            x: decades.place(costs[1].amount, WIDTH),
            y: decades.place(costs[0].amount, HEIGHT),
            row: sample.row,
            hint: format!("{}: {ours} against {theirs}", sample.name),
        }
    };
    let kinds = [
        (true, "both decided", "first"),
        (false, "one or both undecided", "second"),
    ];
    let series = kinds.map(|(both, name, class)| {
        let own = (pairs.clone()).filter(|(_, costs)| costs.iter().all(|it| it.is_decided) == both);
        Series {
            name: name.to_owned(),
            class,
            joined: false,
            points: own.map(dot).collect(),
        }
    });
    let series = Vec::from_iter(series.into_iter().filter(|it| !it.points.is_empty()));
    let (title, noun) = match measure {
        Measure::Time => ("Time", "time"),
        Measure::Memory => ("Memory", "memory"),
    };
    (!series.is_empty()).then(|| Plot {
        title,
        explanation: format!("Below the diagonal, tazo took less {noun} than {reference}."),
        x: decades.axis(reference, WIDTH),
        y: decades.axis("tazo", HEIGHT),
        diagonal: true,
        series,
        size: [WIDTH, HEIGHT],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(series: &Series) -> Vec<(i64, i64)> {
        series.points.iter().map(|dot| (dot.x, dot.y)).collect()
    }

    fn sample(ours: f64, theirs: Option<f64>) -> Sample {
        let is_decided = true;
        let cost = |amount| Cost { amount, is_decided };
        Sample {
            row: 1,
            name: String::new(),
            ours: Some(cost(ours)),
            theirs: theirs.map(cost),
        }
    }

    #[test]
    fn a_cactus_rises_on_a_logarithmic_axis() {
        let plot = cactus(Some("other"), &[1.0, 0.01, 0.1].map(|it| sample(it, None)));
        assert_eq!(plot.series.len(), 1);
        assert_eq!(places(&plot.series[0]), [(100, 0), (200, 150), (300, 300)]);
        assert_eq!(plot.y.ticks[1], (150, "100 ms".to_owned()));
    }

    #[test]
    fn a_row_that_tazo_wins_is_below_the_diagonal() {
        let plot = scatter(Measure::Time, "other", &[sample(0.0, Some(10.0))]).unwrap();
        assert_eq!(places(&plot.series[0]), [(300, 0)]);
        let row = sample(10.0 * MEBIBYTE, Some(1000.0 * MEBIBYTE));
        let plot = scatter(Measure::Memory, "other", &[row]).unwrap();
        assert_eq!(places(&plot.series[0]), [(300, 0)]);
        assert_eq!(plot.x.ticks[1], (150, "100 MiB".to_owned()));
        assert!(scatter(Measure::Memory, "other", &[sample(1.0, None)]).is_none());
    }
}
