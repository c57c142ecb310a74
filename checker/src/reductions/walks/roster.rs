//! A set of processes that can be changed, and drawn from, in constant time.

use fastrand::Rng;

use crate::network::ProcessId;

const ABSENT: usize = usize::MAX;

#[derive(Default)]
pub(super) struct Roster {
    pub members: Vec<ProcessId>,
    /// Where each process is among the members.
    places: Vec<usize>,
}

impl Roster {
    pub fn clear(&mut self, processes: usize) {
        self.members.clear();
        self.places.clear();
        self.places.resize(processes, ABSENT);
    }

    #[inline]
    pub fn set(&mut self, process: ProcessId, is_member: bool) {
        match (self.places[process.index()], is_member) {
            (ABSENT, true) => {
                self.places[process.index()] = self.members.len();
                self.members.push(process);
            }
            (ABSENT, false) | (_, true) => {}
            (place, false) => {
                self.swap(place, self.members.len() - 1);
                self.members.pop();
                self.places[process.index()] = ABSENT;
            }
        }
    }

    /// Draws a member that is not among the first so many, and makes it the next of them.
    #[inline]
    pub fn draw(&mut self, drawn: usize, rng: &mut Rng) -> ProcessId {
        self.swap(drawn, rng.usize(drawn..self.members.len()));
        self.members[drawn]
    }

    #[inline]
    fn swap(&mut self, a: usize, b: usize) {
        self.members.swap(a, b);
        self.places[self.members[a].index()] = a;
        self.places[self.members[b].index()] = b;
    }
}
