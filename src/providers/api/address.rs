//! Turns an address as people write it into the URL that routes are added to.

use reqwest::Url;

use super::ApiError;
use super::preset::{Preset, dated_azure_version};
use crate::config::{OLLAMA_PORT, ProviderConfig, ProviderKind};

/// People paste these along with the address.
const ROUTES: [&[&str]; 5] =
    [&["chat", "completions"], &["responses"], &["messages"], &["interactions"], &["api", "chat"]];

pub(super) fn base_url(name: &str, config: &ProviderConfig, preset: &Preset) -> Result<Url, ApiError> {
    let in_config = config.base_url.clone().map(|address| (address, "base_url"));
    let from_env = || {
        let variable = preset.variable?;
        Some((std::env::var(variable).ok().filter(|address| !address.trim().is_empty())?, variable))
    };
    let (address, setting) = (in_config.or_else(from_env))
        .or_else(|| Some((preset.origin?.to_owned(), "base_url")))
        .ok_or_else(|| ApiError::NoAddress { provider: name.to_owned(), variable: preset.variable })?;
    let url = match config.kind {
        ProviderKind::Ollama => ollama_host(&address),
        _ => Url::parse(address.trim()).ok(),
    };
    let mut url = url
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| ApiError::BadAddress { provider: name.to_owned(), setting })?;
    url.set_path(&base_path(url.path(), config, preset));
    if let (ProviderKind::Azure, Some(version)) = (config.kind, &config.api_version) {
        url.query_pairs_mut().clear().append_pair("api-version", version);
    }
    Ok(url)
}

fn base_path(path: &str, config: &ProviderConfig, preset: &Preset) -> String {
    let given: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let before_route = ROUTES.iter().find_map(|route| given.strip_suffix(*route));
    let mut parts = before_route.unwrap_or(&given).to_vec();
    let has_version = parts.last().is_some_and(|last| is_version(last));
    if config.kind == ProviderKind::Ollama {
        parts.pop_if(|last| matches!(*last, "v1" | "api"));
    } else if dated_azure_version(config).is_some() {
        parts.truncate(parts.iter().position(|part| *part == "openai").unwrap_or(parts.len()));
        parts.push("openai");
    } else if before_route.is_none() && preset.root.starts_with(&parts) {
        parts = preset.root.to_vec();
    } else if before_route.is_none() && preset.adds_version && !has_version {
        parts.push("v1");
    }
    if let (ProviderKind::Gemini, Some(version)) = (config.kind, &config.api_version) {
        parts.pop_if(|last| is_version(last));
        parts.push(version);
    }
    parts.join("/")
}

/// `v1`, `v1beta`
fn is_version(part: &str) -> bool {
    matches!(part.as_bytes(), [b'v', b'0'..=b'9', ..])
}

/// OLLAMA_HOST also tells the server where to listen, so it may lack a scheme, a host or a port.
fn ollama_host(address: &str) -> Option<Url> {
    let address = address.trim().trim_matches(['"', '\'']);
    let mut url = if address.contains("://") {
        Url::parse(address).ok()?
    } else {
        let (host, path) = address.split_once('/').unwrap_or((address, ""));
        let host = match host.rsplit_once(':') {
            _ if host.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{host}]:{OLLAMA_PORT}"),
            Some(("", port)) => format!("127.0.0.1:{port}"),
            Some(_) if !host.ends_with(']') => host.to_owned(),
            _ => format!("{host}:{OLLAMA_PORT}"),
        };
        Url::parse(&format!("http://{host}/{path}")).ok()?
    };
    match url.host_str()? {
        "0.0.0.0" => url.set_host(Some("127.0.0.1")).ok()?,
        "[::]" => url.set_host(Some("[::1]")).ok()?,
        _ => {}
    }
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base(kind: ProviderKind, address: &str, version: Option<&str>) -> String {
        let (base_url, api_version) = (Some(address.to_owned()), version.map(String::from));
        let config = ProviderConfig { base_url, api_version, ..ProviderConfig::of_kind(kind) };
        super::base_url("p", &config, &Preset::of(kind)).unwrap().to_string()
    }

    #[test]
    fn an_address_may_come_with_or_without_its_version_and_route() {
        use ProviderKind::*;
        for (kind, given, path) in [
            (OpenaiCompatible, "", "/v1"),
            (OpenaiCompatible, "/v1/", "/v1"),
            (OpenaiCompatible, "/v1beta/openai", "/v1beta/openai"),
            (OpenaiCompatible, "/chat/completions", "/"),
            (Openai, "/v1/responses?token=t", "/v1?token=t"),
            (Anthropic, "/gateway", "/gateway/v1"),
            (Anthropic, "/gateway/v1", "/gateway/v1"),
            (Minimax, "", "/anthropic/v1"),
            (Minimax, "/anthropic", "/anthropic/v1"),
            (Openrouter, "/api", "/api/v1"),
            (Azure, "/", "/openai/v1"),
            (Gemini, "/v1beta", "/v1beta"),
            (Ollama, "/v1", "/"),
            (Ollama, "/ollama/api/chat", "/ollama"),
        ] {
            assert_eq!(base(kind, &format!("https://h.invalid{given}"), None), format!("https://h.invalid{path}"));
        }
    }

    #[test]
    fn api_version_goes_where_each_service_wants_it() {
        let at = |kind, version| base(kind, "https://h.invalid", Some(version));
        assert_eq!(at(ProviderKind::Gemini, "v1beta"), "https://h.invalid/v1beta");
        assert_eq!(at(ProviderKind::Azure, "preview"), "https://h.invalid/openai/v1?api-version=preview");
        assert_eq!(at(ProviderKind::Azure, "2024-10-21"), "https://h.invalid/openai?api-version=2024-10-21");
    }

    #[test]
    fn ollamas_host_is_read_as_people_write_it() {
        for (given, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            ("0.0.0.0:8000", "http://127.0.0.1:8000/"),
            (":8000", "http://127.0.0.1:8000/"),
            ("box", "http://box:11434/"),
            ("box:80", "http://box/"),
            ("::", "http://[::1]:11434/"),
            ("[::1]", "http://[::1]:11434/"),
            ("https://box", "https://box/"),
        ] {
            assert_eq!(base(ProviderKind::Ollama, given, None), url);
        }
    }
}
