//! The ranks of an MPI job, in a build that has the feature `mpi`.

#[cfg(feature = "mpi")]
mod world;

#[cfg(feature = "mpi")]
pub use world::with_ranks;

/// This build has no ranks to work with.
#[cfg(not(feature = "mpi"))]
pub fn with_ranks<T>(
    _: impl FnOnce(std::sync::Arc<dyn tazo_checker::Ranks>) -> tazo_analysis::Result<T>,
) -> tazo_analysis::Result<T> {
    Err(tazo_analysis::Error::Usage(
        "this tazo was built without MPI; to use --mpi, install an MPI and libclang, and build with \
         `cargo build --release --features mpi` (see docs/clusters.md)"
            .into(),
    ))
}
