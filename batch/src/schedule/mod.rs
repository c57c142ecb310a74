//! Running the jobs of a batch, on this machine or on a cluster.

mod ledger;
pub mod local;
pub mod slurm;

pub use ledger::Ledger;
