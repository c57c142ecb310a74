//! Finding an activity's lanes by name while it is read.

use hashbrown::HashMap;

use crate::uml::{Lane, LaneId, Origin};

#[derive(Default)]
pub(super) struct Lanes {
    pub list: Vec<Lane>,
    by_key: HashMap<String, LaneId>,
    /// Partitions serve as lanes until a swimlane is seen.
    has_swimlanes: bool,
    /// For each open group, the lane around it.
    groups: Vec<Option<LaneId>>,
}

impl Lanes {
    /// The lane known by a key, which is added under that name if it is new.
    pub fn get(&mut self, key: &str, origin: Origin) -> LaneId {
        *self.by_key.entry_ref(key).or_insert_with(|| {
            let name = key.to_owned();
            self.list.push(Lane { name, origin });
            LaneId::new(self.list.len() - 1)
        })
    }

    /// The lane of `|key| title`.
    pub fn swimlane(&mut self, key: &str, title: String, origin: &Origin) -> LaneId {
        let lane = self.get(key, origin.clone());
        if !title.is_empty() {
            self.list[lane.index()].name = title;
        }
        self.has_swimlanes = true;
        lane
    }

    pub fn open_group(
        &mut self,
        partition: Option<String>,
        current: &mut Option<LaneId>,
        origin: &Origin,
    ) {
        self.groups.push(*current);
        if let Some(name) = partition.filter(|_| !self.has_swimlanes) {
            *current = Some(self.get(&name, origin.clone()));
        }
    }

    /// `None` if no group is open.
    pub fn close_group(&mut self, current: &mut Option<LaneId>) -> Option<()> {
        let outer = self.groups.pop()?;
        if !self.has_swimlanes {
            *current = outer;
        }
        Some(())
    }
}
