//! Typed indices.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in the vector that it indexes.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An index into [`Network::variables`](super::Network::variables).
    VariableId,
    /// An index into [`Network::clocks`](super::Network::clocks).
    ClockId,
    /// An index into [`Network::channels`](super::Network::channels).
    ChannelId,
    /// An index into [`Network::functions`](super::Network::functions).
    FunctionId,
    /// An index into [`Network::processes`](super::Network::processes).
    ProcessId,
    /// An index into one process's [`locations`](super::Process::locations).
    LocationId,
    /// An index into one process's [`edges`](super::Process::edges).
    EdgeId,
    /// A label that [`Vector`](super::Vector)s match edges by.
    EventId,
    /// Where an expression came from. The checker only hands it back, in a
    /// [`Fault`](crate::Fault); whoever built the network gives it a meaning.
    Site,
}
