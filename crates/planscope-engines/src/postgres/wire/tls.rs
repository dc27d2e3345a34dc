//! TLS, with libpq's meaning for each `sslmode`.

use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, version};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::conninfo::{ConnInfo, Outcome};
use super::verifier::Verifier;
use crate::tls::{provider, read_pem};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub fn of(info: &ConnInfo) -> Outcome<Self> {
        let modes = [
            ("prefer", Self::Prefer),
            ("disable", Self::Disable),
            ("allow", Self::Allow),
            ("require", Self::Require),
            ("verify-ca", Self::VerifyCa),
            ("verify-full", Self::VerifyFull),
        ];
        match (info.get("sslrootcert"), info.get("sslmode")) {
            (Some("system"), None | Some("verify-full")) => Ok(Self::VerifyFull),
            (Some("system"), _) => Err("anyone can get a certificate that the system trusts: use verify-full".into()),
            _ => info.choice("sslmode", &modes),
        }
    }
}

pub fn connector(info: &ConnInfo, mode: Mode) -> Outcome<MakeRustlsConnect> {
    let provider = provider();
    let file = |key, name| info.file(key, &format!(".postgresql/{name}"), &format!("postgresql/{name}"));
    let usable = |path: &Path| mode != Mode::Disable && path.exists();

    let (root_file, revoked_file) = (file("sslrootcert", "root.crt"), file("sslcrl", "root.crl"));
    let roots = if mode != Mode::Disable && info.get("sslrootcert") == Some("system") {
        Some(rustls_native_certs::load_native_certs().certs)
    } else if usable(&root_file) {
        Some(read_pem(&root_file)?)
    } else if mode >= Mode::VerifyCa {
        let path = root_file.display();
        return Err(format!("there is no root certificate at {path}. Name one with sslrootcert=FILE or =system"));
    } else {
        None
    };
    let revoked = if usable(&revoked_file) { read_pem(&revoked_file)? } else { Vec::new() };
    let verifier = Verifier::new(roots, revoked, mode == Mode::VerifyFull, provider.clone())?;

    let only_newest = info.get("ssl_min_protocol_version").is_some_and(|oldest| oldest.eq_ignore_ascii_case("TLSv1.3"));
    let newest = [&version::TLS13];
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(if only_newest { &newest } else { rustls::ALL_VERSIONS })
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));

    let (certificate_file, key_file) = (file("sslcert", "postgresql.crt"), file("sslkey", "postgresql.key"));
    let mut config = if usable(&certificate_file) {
        let chain: Vec<CertificateDer> = read_pem(&certificate_file)?;
        let key = PrivateKeyDer::from_pem_file(&key_file).ok();
        let key = key.and_then(|key| provider.key_provider.load_private_key(key).ok()).ok_or_else(|| {
            format!("{} is not an unencrypted private key in PEM. Name one with sslkey=FILE", key_file.display())
        })?;
        builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key))))
    } else {
        builder.with_no_client_auth()
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    config.enable_sni = info.get("sslsni") != Some("0");
    Ok(MakeRustlsConnect::new(config))
}
