use crate::providers::ProviderError;

/// Why a provider cannot be set up, or cannot list its models.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the provider `{provider}` has no address")]
    NoAddress { provider: String, variable: Option<&'static str> },
    #[error("the provider `{provider}` needs a {setting} that starts with http:// or https://")]
    BadAddress { provider: String, setting: &'static str },
    #[error("the provider `{provider}` takes its key from {key_source}, which is not set")]
    NoKey { provider: String, key_source: String, is_named_in_config: bool },
    #[error("the key in {key_source} holds characters that no key has")]
    BadKey { key_source: String },
    #[error("the api_version of the provider `{provider}` holds characters that no version has")]
    BadVersion { provider: String },
    #[error("cannot set up HTTPS: {0}")]
    Tls(reqwest::Error),
    #[error("{address} did not answer with a list of models")]
    NotAList { address: String },
    #[error(transparent)]
    Call(#[from] ProviderError),
}

impl ApiError {
    pub fn hint(&self) -> String {
        match self {
            Self::NoAddress { provider, variable: Some(variable) } => {
                format!("Export {variable}, or set base_url under [providers.{provider}].")
            }
            Self::NoAddress { provider, variable: None } => format!("Set base_url under [providers.{provider}]."),
            Self::BadAddress { .. } => "Give the whole address, such as http://127.0.0.1:8080/v1.".to_owned(),
            Self::NoKey { key_source, is_named_in_config: true, .. } => {
                format!("Export {key_source}, or remove api_key_env if the server needs no key.")
            }
            Self::NoKey { key_source, .. } => format!("Put a key in {key_source}."),
            Self::BadKey { .. } => "Copy the key again.".to_owned(),
            Self::BadVersion { .. } => "Correct api_version, or remove it.".to_owned(),
            Self::Tls(_) => "Install your system's CA certificates.".to_owned(),
            Self::NotAList { .. } => "Check base_url, which usually ends in /v1.".to_owned(),
            Self::Call(error) => error.hint(),
        }
    }
}
