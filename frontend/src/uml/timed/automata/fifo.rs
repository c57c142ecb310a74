//! A queue of bounded length in the network's variables, and the text that works on it.

use super::automaton::Automata;
use crate::uml::timed::names::Names;

/// Each item has the same number of values, perhaps none. Unused cells hold 0, so that equal
/// queues are equal states.
pub(crate) struct Fifo {
    count: String,
    /// An array for each of an item's values.
    columns: Vec<String>,
    room: usize,
}

impl Fifo {
    pub fn new(
        title: &str,
        width: usize,
        room: usize,
        automata: &mut Automata,
        names: &mut Names,
    ) -> Self {
        let count = names.fresh_for_labels(&format!("{title}_count"));
        automata
            .declarations
            .push(format!("int[0,{room}] {count};"));
        let column = |_| {
            let column = names.fresh_for_labels(&format!("{title}_queue"));
            (automata.declarations).push(format!("{} {column}[{room}];", automata.integer));
            column
        };
        Self {
            columns: (0..width).map(column).collect(),
            count,
            room,
        }
    }

    pub fn is_filled(&self) -> String {
        format!("({} > 0)", self.count)
    }

    pub fn has_room(&self, items: usize) -> String {
        format!("({} + {items} <= {})", self.count, self.room)
    }

    /// The values of the oldest item.
    pub fn head(&self) -> Vec<String> {
        self.columns.iter().map(|it| format!("{it}[0]")).collect()
    }

    pub fn push(&self, values: &[String]) -> Vec<String> {
        let cells = self.columns.iter().zip(values);
        let cells = cells.map(|(column, value)| format!("{column}[{}] = {value}", self.count));
        cells.chain([format!("{}++", self.count)]).collect()
    }

    pub fn pop(&self) -> Vec<String> {
        let shift = |column: &String, index: usize| match index + 1 < self.room {
            true => format!("{column}[{index}] = {column}[{}]", index + 1),
            false => format!("{column}[{index}] = 0"),
        };
        self.each_cell(shift)
            .chain([format!("{}--", self.count)])
            .collect()
    }

    pub fn clear(&self) -> Vec<String> {
        let cells = self.each_cell(|column, index| format!("{column}[{index}] = 0"));
        cells.chain([format!("{} = 0", self.count)]).collect()
    }

    fn each_cell(&self, update: impl Fn(&String, usize) -> String) -> impl Iterator<Item = String> {
        let cells = self
            .columns
            .iter()
            .flat_map(|it| (0..self.room).map(move |index| (it, index)));
        cells.map(move |(column, index)| update(column, index))
    }
}
