//! Plots of times, which span many orders of magnitude.

use serde::Serialize;
use tazo_support::text;

/// The inside of a plot's frame. The template leaves room around it.
const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 260.0;

/// A shorter time is drawn as this one.
const LEAST_SECONDS: f64 = 1e-4;

#[derive(Serialize)]
pub struct Plot {
    title: &'static str,
    explanation: String,
    x: Axis,
    y: Axis,
    /// Whether the line on which both times are equal is drawn.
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
    /// Distances from the origin, and what the point stands for.
    points: Vec<(i64, i64, String)>,
}

/// A row that a tool decided, and how long that took.
pub struct Solved {
    pub name: String,
    pub seconds: f64,
}

/// A row that both tools ran.
pub struct Pair {
    pub name: String,
    /// tazo's time and the reference's.
    pub seconds: [f64; 2],
    pub both_decided: bool,
}

/// A scale from one power of ten to another.
struct Decades(i32, i32);

impl Decades {
    fn around(times: impl Iterator<Item = f64> + Clone) -> Self {
        let logs = times.map(log);
        let low = logs.clone().reduce(f64::min).unwrap_or(0.0).floor() as i32;
        let high = logs.reduce(f64::max).unwrap_or(0.0).ceil() as i32;
        Self(low, high.max(low + 1))
    }

    fn place(&self, seconds: f64, length: f64) -> i64 {
        let share = (log(seconds) - f64::from(self.0)) / f64::from(self.1 - self.0);
        (share * length).round() as i64
    }

    fn axis(&self, title: String, length: f64) -> Axis {
        let tick = |power: i32| {
            let label = match power {
                ..0 => format!("{} ms", 10_f64.powi(power + 3)),
                _ => format!("{} s", 10_f64.powi(power)),
            };
            (self.place(10_f64.powi(power), length), label)
        };
        let step = (self.1 - self.0) as usize / 8 + 1;
        let ticks = (self.0..=self.1).step_by(step).map(tick).collect();
        Axis { title, ticks }
    }
}

fn log(seconds: f64) -> f64 {
    seconds.clamp(LEAST_SECONDS, 1e9).log10()
}

/// For each tool, the rows that it decided from the quickest to the slowest.
pub fn cactus(tools: Vec<(String, Vec<Solved>)>) -> Plot {
    let times = tools.iter().flat_map(|(_, rows)| rows);
    let decades = Decades::around(times.map(|row| row.seconds));
    let most = tools.iter().map(|(_, rows)| rows.len()).max().unwrap_or(0);
    let steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.take(45).find(|step| step * 6 >= most).unwrap_or(most);
    let end = most.max(1).next_multiple_of(step);
    let x = |count: usize| (count as f64 / end as f64 * WIDTH).round() as i64;
    let series = |((name, mut rows), class): ((String, Vec<Solved>), _)| {
        rows.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let point = |(index, row): (usize, &Solved)| {
            let hint = format!("{}: {}", row.name, text::seconds(row.seconds));
            (x(index + 1), decades.place(row.seconds, HEIGHT), hint)
        };
        Series {
            name: format!("{name} ({})", rows.len()),
            class,
            joined: true,
            points: rows.iter().enumerate().map(point).collect(),
        }
    };
    let ticks = (0..=end).step_by(step);
    Plot {
        title: "Cactus plot",
        explanation: "How many rows are decided within a time each. Lower is faster.".to_owned(),
        x: Axis {
            title: "rows decided".to_owned(),
            ticks: ticks.map(|it| (x(it), text::number(it as u64))).collect(),
        },
        y: decades.axis("time".to_owned(), HEIGHT),
        diagonal: false,
        series: (tools.into_iter().zip(["first", "second"]).map(series)).collect(),
        size: [WIDTH, HEIGHT],
    }
}

/// tazo's time against the reference's.
pub fn scatter(reference: &str, pairs: &[Pair]) -> Plot {
    let decades = Decades::around(pairs.iter().flat_map(|pair| pair.seconds));
    let point = |pair: &Pair| {
        let [ours, theirs] = pair.seconds;
        let [shown, other] = pair.seconds.map(text::seconds);
        let hint = format!("{}: {shown} against {other}", pair.name);
        (
            decades.place(theirs, WIDTH),
            decades.place(ours, HEIGHT),
            hint,
        )
    };
    let kinds = [
        (true, "both decided", "first"),
        (false, "one or both undecided", "second"),
    ];
    let series = kinds.map(|(decided, name, class)| Series {
        name: name.to_owned(),
        class,
        joined: false,
        points: (pairs
            .iter()
            .filter(|it| it.both_decided == decided)
            .map(point))
        .collect(),
    });
    Plot {
        title: "Scatter plot",
        explanation: format!("Below the diagonal, tazo took less time than {reference}."),
        x: decades.axis(reference.to_owned(), WIDTH),
        y: decades.axis("tazo".to_owned(), HEIGHT),
        diagonal: true,
        series: (series.into_iter().filter(|it| !it.points.is_empty())).collect(),
        size: [WIDTH, HEIGHT],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(series: &Series) -> Vec<(i64, i64)> {
        series.points.iter().map(|&(x, y, _)| (x, y)).collect()
    }

    #[test]
    fn a_cactus_rises_on_a_logarithmic_axis() {
        let name = String::new;
        let rows = [1.0, 0.01, 0.1].map(|seconds| Solved {
            name: name(),
            seconds,
        });
        let plot = cactus(vec![(name(), rows.into())]);
        assert_eq!(places(&plot.series[0]), [(140, 0), (280, 130), (420, 260)]);
        assert_eq!(plot.y.ticks[1], (130, "100 ms".to_owned()));
    }

    #[test]
    fn a_row_that_tazo_wins_is_below_the_diagonal() {
        let pair = Pair {
            name: String::new(),
            seconds: [0.0, 10.0],
            both_decided: true,
        };
        assert_eq!(places(&scatter("other", &[pair]).series[0]), [(420, 0)]);
    }
}
