//! Values that pass between [ranks](Ranks), which all run the same build.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Ranks;

fn encode(value: &impl BorshSerialize) -> Vec<u8> {
    borsh::to_vec(value).expect("memory can be written")
}

fn decode<V: BorshDeserialize>(bytes: &[u8]) -> V {
    borsh::from_slice(bytes).expect("the ranks are in step")
}

/// On rank 0: tells the others a value.
pub(crate) fn announce(ranks: &dyn Ranks, value: &impl BorshSerialize) {
    ranks.broadcast(encode(value));
}

/// On any other rank: waits for what rank 0 [announces](announce).
pub(crate) fn hear<V: BorshDeserialize>(ranks: &dyn Ranks) -> V {
    decode(&ranks.broadcast(Vec::new()))
}

/// The value of each rank, given this one's.
pub(crate) fn gather<V: BorshSerialize + BorshDeserialize>(ranks: &dyn Ranks, own: &V) -> Vec<V> {
    let own = encode(own);
    let all = ranks.exchange(&vec![&own[..]; ranks.count()]);
    all.iter().map(|bytes| decode(bytes)).collect()
}

/// The first error of any rank, given this one's result.
pub(crate) fn agree<E>(ranks: &dyn Ranks, own: Result<(), E>) -> Result<(), E>
where
    E: BorshSerialize + BorshDeserialize,
{
    gather(ranks, &own).into_iter().collect()
}
