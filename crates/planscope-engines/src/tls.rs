//! What the clients that speak TLS share.

use std::path::Path;
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;

#[allow(deprecated, reason = "it lacks only post-quantum key exchange, and is far quicker to build")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// The certificates or revocation lists in a file, which must hold some.
pub fn read_pem<T: PemObject>(path: &Path) -> Result<Vec<T>, String> {
    let items = T::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>).ok();
    items.filter(|items| !items.is_empty()).ok_or_else(|| format!("cannot read {}. Name a file in PEM", path.display()))
}
