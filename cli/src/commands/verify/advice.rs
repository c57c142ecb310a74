//! What to try next, for a query that is `unknown`.

use tazo_analysis::{Answer, Reductions, Stop, TraceKind};

use crate::args::SearchArgs;

/// What the advice depends on, besides the answer.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub search: &'a SearchArgs,
    pub has_query_limit: bool,
    pub has_checkpoint: bool,
    /// Other queries were asked too.
    pub has_company: bool,
}

impl Circumstances<'_> {
    /// For the query with this number: things to try, the most likely to help first.
    pub fn advice(self, answer: &Answer, number: usize) -> Vec<String> {
        let (stop, search) = (answer.stopped, self.search);
        let (is_late, is_large) = (
            stop == Some(Stop::TimeLimit),
            stop == Some(Stop::MemoryLimit),
        );
        let is_limited = is_late || is_large;
        let wants_best = matches!(search.trace, Some(TraceKind::Shortest | TraceKind::Fastest));
        let longer = match (search.time_limit.is_some(), self.has_query_limit) {
            (true, true) => "a longer --time-limit and --query-time-limit",
            (false, true) => "a longer --query-time-limit",
            _ => "a longer --time-limit",
        };
        let advice = [
            (
                is_limited && search.reduce != Reductions::default(),
                "--reduce auto",
            ),
            (
                is_limited && wants_best,
                "--trace some, which allows walks and more reductions",
            ),
            (
                is_late && self.has_company && search.time_limit.is_some() && !self.has_checkpoint,
                &format!("--query {number}, to give it all the time"),
            ),
            (
                is_limited
                    && (answer.certificate.as_ref()).is_some_and(|it| !it.switched_off.is_empty()),
                "no --certificate, which allows more reductions",
            ),
            (is_late, longer),
            (is_large, "a higher --memory-limit"),
            (
                stop.is_some() && self.has_checkpoint,
                "the same --checkpoint, to go on from here",
            ),
            (
                stop.is_some() && !self.has_checkpoint,
                "--checkpoint DIR, so that a run goes on from the last",
            ),
            (is_limited, "smaller constants, with --set"),
            (
                stop.is_none() && answer.walks > 0,
                "another --seed, for other walks",
            ),
            (
                stop.is_none() && !search.reduce.walks,
                "--reduce auto, for walks",
            ),
        ];
        let given = advice.into_iter().filter(|it| it.0);
        given.map(|it| it.1.to_owned()).collect()
    }
}
