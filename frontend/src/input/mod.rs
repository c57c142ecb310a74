//! What all readers share: a file's text and positions in it, XML, errors, and the limits on size.

pub(crate) mod error;
pub(crate) mod limits;
pub(crate) mod sites;
pub(crate) mod source;
pub(crate) mod xml;
