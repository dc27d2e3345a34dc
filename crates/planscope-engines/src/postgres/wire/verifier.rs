//! Checks a server's certificate.
//!
//! PostgreSQL's manual has people make certificates that the web's rules reject and psql accepts: authorities
//! as servers, X.509 version 1, and a host's name in the common name alone.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, ServerName, SignatureVerificationAlgorithm, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

use super::conninfo::Outcome;

#[derive(Debug)]
pub struct Verifier {
    /// Absent when any certificate will do.
    chains: Option<Arc<WebPkiServerVerifier>>,
    /// The roots for the cases that `chains` cannot judge. Empty if there are revocations, which only it can check.
    roots: Vec<CertificateDer<'static>>,
    checks_name: bool,
    provider: Arc<CryptoProvider>,
}

impl Verifier {
    pub fn new(
        roots: Option<Vec<CertificateDer<'static>>>,
        revoked: Vec<CertificateRevocationListDer<'static>>,
        checks_name: bool,
        provider: Arc<CryptoProvider>,
    ) -> Outcome<Self> {
        let chains = roots.clone().map(|roots| {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots);
            WebPkiServerVerifier::builder_with_provider(store.into(), provider.clone())
                .with_crls(revoked.clone())
                .build()
        });
        let chains = chains.transpose().map_err(|error| format!("{error}. Check sslrootcert and sslcrl"))?;
        Ok(Self { chains, roots: roots.filter(|_| revoked.is_empty()).unwrap_or_default(), checks_name, provider })
    }

    /// Whether the certificate is in date, and is a root, or an authority or of version 1 and signed by a root.
    fn is_vouched_for(&self, der: &CertificateDer, certificate: &Certificate, now: UnixTime) -> bool {
        let in_date = |certificate: &Certificate| {
            let validity = certificate.tbs_certificate().validity();
            let [from, to] = [validity.not_before, validity.not_after].map(|time| time.to_unix_duration().as_secs());
            (from..=to).contains(&now.as_secs())
        };
        let (body, signature) = (certificate.tbs_certificate(), certificate.signature().raw_bytes());
        let algorithms = self.provider.signature_verification_algorithms.all;
        let signs = |root: Certificate| {
            root.tbs_certificate().subject() == body.issuer()
                && in_date(&root)
                && body.to_der().is_ok_and(|message| is_signed(&root, algorithms, &message, signature))
        };
        let is_authority = matches!(body.get_extension::<BasicConstraints>(), Ok(Some((_, limits))) if limits.ca);
        let is_unusual = is_authority || body.version() == Version::V1;
        let vouches = |root: &CertificateDer| root == der || is_unusual && parse(root).is_ok_and(signs);
        in_date(certificate) && self.roots.iter().any(vouches)
    }

    fn check_handshake(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let certificate = parse(certificate)?;
        let mut schemes = self.provider.signature_verification_algorithms.mapping.iter();
        let valid = schemes.any(|(scheme, algorithms)| {
            *scheme == signed.scheme && is_signed(&certificate, algorithms, message, signed.signature())
        });
        if valid { Ok(HandshakeSignatureValid::assertion()) } else { Err(CertificateError::BadSignature.into()) }
    }
}

fn parse(der: &CertificateDer) -> Result<Certificate, Error> {
    Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding.into())
}

fn is_signed(
    signer: &Certificate,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = signer.tbs_certificate().subject_public_key_info().subject_public_key.raw_bytes();
    algorithms.iter().any(|algorithm| algorithm.verify_signature(key, message, signature).is_ok())
}

/// libpq's rule: the common name counts if there is no alternative name of the host's kind.
fn has_common_name(certificate: &Certificate, host: &ServerName) -> bool {
    let body = certificate.tbs_certificate();
    let Ok(alternatives) = body.get_extension::<SubjectAltName>() else { return false };
    let overruled = alternatives.iter().flat_map(|(_, names)| &names.0).any(|name| match host {
        ServerName::IpAddress(_) => matches!(name, GeneralName::IpAddress(_)),
        _ => matches!(name, GeneralName::DnsName(_)),
    });
    let common = body.subject().iter().find(|part| part.oid == COMMON_NAME);
    let host = host.to_str();
    !overruled
        && common.map(|common| common.value.value()).is_some_and(|name| match name.strip_prefix(b"*.") {
            Some(domain) => host.split_once('.').is_some_and(|(_, rest)| rest.as_bytes().eq_ignore_ascii_case(domain)),
            None => name.eq_ignore_ascii_case(host.as_bytes()),
        })
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(chains) = &self.chains else { return Ok(ServerCertVerified::assertion()) };
        let certificate = parse(der)?;
        match chains.verify_server_cert(der, intermediates, host, ocsp, now) {
            // The name is checked last, so these two mean that the chain is sound.
            Ok(_)
            | Err(Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) => {}
            Err(_) if self.is_vouched_for(der, &certificate, now) => {}
            Err(_) if certificate.tbs_certificate().version() == Version::V1 => {
                return Err(CertificateError::UnknownIssuer.into());
            }
            Err(error) => return Err(error),
        }
        if self.checks_name && !has_common_name(&certificate, host) {
            let parsed = ParsedCertificate::try_from(der).map_err(|_| CertificateError::NotValidForName)?;
            verify_server_name(&parsed, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.check_handshake(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.check_handshake(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
