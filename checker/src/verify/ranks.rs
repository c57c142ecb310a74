//! Makes sure that all [ranks](Ranks) are about to answer the same queries in the same way.

use std::path::{Path, PathBuf};

use crate::support::checkpoint::Identity;
use crate::support::collective::gather;
use crate::{Options, Ranks, Undecided};

/// Where this rank saves: rank 0 in the checkpoint's folder, and each other in its own inside that.
pub(super) fn own_folder(folder: &Path, options: &Options) -> PathBuf {
    match options.ranks.as_ref().map_or(0, |it| it.rank()) {
        0 => folder.to_owned(),
        rank => folder.join(format!("rank-{rank}")),
    }
}

/// Why the ranks cannot start, given what this one has made ready or why it has not.
pub(super) fn objection(
    (ranks, options): (&dyn Ranks, &Options),
    own: Result<Identity, Undecided>,
) -> Option<Undecided> {
    let all = gather(ranks, &own.map(|it| (it, options.checkpoint.is_some())));
    let all: Vec<_> = match all.into_iter().collect() {
        Ok(all) => all,
        Err(why) => return Some(why),
    };
    let (first, saves) = all[0];
    all.iter().enumerate().find_map(|(rank, it)| {
        let other = (first.difference(it.0)).or((it.1 != saves).then(|| "other options".into()))?;
        Some(Undecided::Ranks(format!(
            "rank {rank} has {other} than rank 0"
        )))
    })
}
