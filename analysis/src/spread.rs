//! How the search for an answer was spread over the ranks of an MPI job.

use std::fmt;

use serde::{Deserialize, Serialize};
use tazo_checker::{Outcome, Query};
use tazo_support::text;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Spread {
    Over {
        ranks: usize,
        rounds: u64,
        sent_bytes: u64,
        /// The mean work of a rank, over that of the busiest in each round.
        balance: f64,
    },
    Alone {
        ranks: usize,
        reason: String,
    },
}

impl Spread {
    pub fn of(query: &Query, outcome: &Outcome) -> Self {
        let reason = match (outcome.traffic, query) {
            (Some(traffic), _) => {
                let most = traffic.busiest * traffic.ranks as u64;
                return Self::Over {
                    ranks: traffic.ranks,
                    rounds: traffic.rounds,
                    sent_bytes: traffic.sent_bytes,
                    balance: traffic.work.max(1) as f64 / most.max(1) as f64,
                };
            }
            (_, Query::PotentiallyAlways(_) | Query::Eventually(_) | Query::LeadsTo(..)) => {
                "a search for cycles cannot be spread"
            }
            _ => "the other ranks had no part in it",
        };
        Self::Alone {
            ranks: 1,
            reason: reason.to_owned(),
        }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Over {
                ranks,
                rounds,
                sent_bytes,
                balance,
            } => write!(
                f,
                "on {ranks} ranks: {}, {} sent, {:.0}% balance",
                text::count(rounds as usize, "round"),
                text::bytes(sent_bytes),
                100.0 * balance
            ),
            Self::Alone { ref reason, .. } => write!(f, "on one rank: {reason}"),
        }
    }
}
