//! What reaches the network, which happens only when the user asks for it.

mod clone;
#[cfg(feature = "online")]
mod http;
mod link;
#[cfg(feature = "online")]
mod mirrors;
#[cfg(feature = "online")]
mod model;
#[cfg(feature = "online")]
mod probe;
#[cfg(feature = "online")]
mod registry;
mod scratch;

pub(crate) use clone::Download;
pub(crate) use link::Link;
#[cfg(feature = "online")]
pub(crate) use model::{LONGEST_ANSWER, Provider};
#[cfg(feature = "online")]
pub(crate) use probe::probe;
#[cfg(feature = "online")]
pub(crate) use registry::{latest, releases};

#[cfg(feature = "online")]
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds where aws-lc takes minutes")]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
