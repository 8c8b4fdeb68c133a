//! Keys of known formats, and the files that exist to hold them. Nothing is guessed from entropy.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{LazyLock, PoisonError, RwLock};

use regex::Regex;

/// Stands where a key stood.
pub const MASK: &str = "[masked secret]";

/// What each key is called, and its pattern. The pattern's one group is the part to hide.
const FORMATS: &[(&str, &str)] = &[
    ("AWS access key", r"((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    ("AWS secret key", r#"(?i:aws_?secret_?(?:access_?)?key)["']?[ \t]*[:=]+[ \t]*["']?([A-Za-z0-9/+]{40})"#),
    ("GitHub token", r"(ghs_[0-9]+_eyJ[\w-]+(?:\.[\w-]+){0,2}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    ("GitLab token", r"(gl(?:pat|rt|dt|ptt|cbt|oas)-[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?)"),
    ("Azure DevOps token", r"([A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{18,19}AZDO[A-Za-z0-9]{4,5})\b"),
    ("Anthropic key", r"(sk-ant-[\w-]{20,})"),
    ("OpenRouter key", r"(sk-or-v1-\w{32,})"),
    ("OpenAI-style key", r"(sk-(?:proj|svcacct|admin|api|cp)-[\w-]{20,}|sk-[A-Za-z0-9]{32,})"),
    ("Groq key", r"(gsk_[A-Za-z0-9]{48,})"),
    ("xAI key", r"(xai-[A-Za-z0-9]{60,})"),
    ("Google API key", r"(AIza[\w-]{35,})"),
    ("Google OAuth secret", r"(GOCSPX-[\w-]{24,})"),
    ("Slack token", r"(xox[abeprs]-[0-9][A-Za-z0-9-]{15,})"),
    ("Slack webhook", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    ("Stripe key", r"([sr]k_live_[A-Za-z0-9]{20,})"),
    ("npm token", r"(npm_[A-Za-z0-9]{36,})"),
    ("PyPI token", r"(pypi-AgE[\w-]{40,})"),
    ("Hugging Face token", r"(hf_[A-Za-z0-9]{34,})"),
    ("SendGrid key", r"(SG\.[\w-]{22}\.[\w-]{43})"),
    ("Azure storage key", r"AccountKey=([A-Za-z0-9+/]{80,}=*)"),
    (PRIVATE_KEY, r"(BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)"),
];
const PRIVATE_KEY: &str = "private key";

static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let formats: Vec<_> = FORMATS.iter().map(|(_, pattern)| *pattern).collect();
    // A key may follow an escape such as `\n` in a string literal, where there is no word boundary.
    ascii_regex(&format!(r"(?:\b|_|\\[nrt])(?:{})", formats.join("|")))
});

/// One line of a private key's body, after whatever a source file puts between such lines.
static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(
        r#"^(?:\\[nr]|\\\s|[\s"'`,;#*.]|//\s|\+\s|(?:Proc-Type|DEK-Info|Version|Comment): [ -\[\]-~]*)*([A-Za-z0-9+/=]*)"#,
    )
});

/// The keys and tokens that this process holds, oldest first. Some look like any hash.
static HELD: RwLock<VecDeque<String>> = RwLock::new(VecDeque::new());

/// From now on, `token` is masked whatever its format.
pub fn remember(token: &str) {
    /// Masking anything shorter would garble ordinary words.
    const SHORTEST: usize = 8;
    /// A server gets new tokens for as long as it runs, and the old ones expire.
    const MOST: usize = 256;
    if token.len() < SHORTEST || token.contains('\n') || mask(token) == MASK {
        return;
    }
    let mut held = HELD.write().unwrap_or_else(PoisonError::into_inner);
    if held.len() == MOST {
        held.pop_front();
    }
    held.push_back(token.to_owned());
}

fn ascii_regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("a valid pattern")
}

/// A key, or one line of a private key. It never spans a line break, so masking keeps line numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    pub range: Range<usize>,
    pub format: &'static str,
    /// False for a vendor's published example, a placeholder and a private key's later lines.
    pub worth_reporting: bool,
}

pub fn find(text: &str) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    for captures in KEY.captures_iter(text) {
        let Some((found, (format, _))) = captures.iter().skip(1).zip(FORMATS).find_map(|(m, f)| Some((m?, f))) else {
            continue;
        };
        if keys.last().is_some_and(|last| found.start() < last.range.end) {
            continue;
        }
        if *format == PRIVATE_KEY {
            push_private_key(text, found.end(), &mut keys);
        } else {
            keys.push(Key { range: found.range(), format, worth_reporting: !is_example(found.as_str()) });
        }
    }
    for token in HELD.read().unwrap_or_else(PoisonError::into_inner).iter() {
        let ranges = text.match_indices(token).map(|(at, _)| at..at + token.len());
        keys.extend(ranges.map(|range| Key {
            range,
            format: "one that this review itself uses",
            worth_reporting: true,
        }));
    }
    keys.sort_by_key(|key| key.range.start);
    keys.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
    keys
}

/// A header with no body after it is code that handles keys, and must stay readable.
fn push_private_key(text: &str, header_end: usize, keys: &mut Vec<Key>) {
    const FULL_LINE: usize = 24;
    let mut at = header_end;
    while let Some(line) = KEY_LINE.captures(&text[at..]).and_then(|captures| captures.get(1)) {
        let (is_first, is_short) = (at == header_end, line.len() < FULL_LINE);
        if line.is_empty() || (is_first && is_short) {
            return;
        }
        keys.push(Key { range: at + line.start()..at + line.end(), format: PRIVATE_KEY, worth_reporting: is_first });
        if is_short {
            return;
        }
        at += line.end();
    }
}

fn is_example(key: &str) -> bool {
    const AZURITE: &str = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq";
    let lower = key.to_ascii_lowercase();
    key.starts_with(AZURITE) || ["example", "xxxxxxxx", "your-", "your_"].iter().any(|sign| lower.contains(sign))
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let keys = find(text);
    if keys.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut at) = (String::with_capacity(text.len()), 0);
    for key in keys {
        masked.push_str(&text[at..key.range.start]);
        masked.push_str(MASK);
        at = key.range.end;
    }
    Cow::Owned(masked + &text[at..])
}

/// Whether a line could be the middle of a private key whose header is out of sight.
pub fn resembles_key_body(line: &str) -> bool {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    line.contains("PRIVATE KEY") || line.split(|c| !is_base64(c)).any(|run| run.len() >= 60)
}

/// Whether a file's name says that it holds credentials.
pub fn is_secret_file(path: &str) -> bool {
    const NAMES: &[&str] = &[
        ".env",
        ".envrc",
        ".dev.vars",
        ".netrc",
        "_netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".htpasswd",
        ".git-credentials",
        "credentials.json",
        "id_rsa",
        "id_dsa",
        "id_ecdsa",
        "id_ed25519",
    ];
    const ENDINGS: &[&str] = &[
        ".env",
        ".pem",
        ".key",
        ".p12",
        ".pfx",
        ".p8",
        ".ppk",
        ".jks",
        ".keystore",
        ".kdbx",
        ".tfstate",
        ".aws/credentials",
        ".docker/config.json",
        ".kube/config",
    ];
    const TEMPLATES: &[&str] = &[".example", ".sample", ".template", ".dist", ".js", ".ts", ".py"];
    const COPIES: &[&str] = &["~", "#", ".bak", ".backup", ".old", ".orig", ".save"];
    let path = path.to_ascii_lowercase();
    let path = COPIES.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(&path);
    let name = path.rsplit('/').next().unwrap_or_default().trim_start_matches('#');
    let is_env_variant = name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']));
    NAMES.contains(&name)
        || ENDINGS.iter().any(|ending| path.ends_with(ending))
        || (is_env_variant && !TEMPLATES.iter().any(|ending| name.replace(['-', '_'], ".").ends_with(ending)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(length: usize) -> String {
        "Zq7Lm2Xw9Tb4".chars().cycle().take(length).collect()
    }

    #[test]
    fn keys_of_known_formats_are_masked_wherever_they_stand() {
        for key in
            [format!("ghp_{}", body(36)), format!("sk-ant-{}", body(40)), format!("AKIA{}", body(16).to_uppercase())]
        {
            assert_eq!(mask(&format!("t = \"{key}\" \\n{key}")), format!("t = \"{MASK}\" \\n{MASK}"));
        }
    }

    #[test]
    fn forge_tokens_are_masked_to_their_last_part() {
        for key in [
            format!("ghs_12345_eyJ{}.{}.{}-_a", body(20), body(60), body(80)),
            format!("glpat-{}.01.121abcdef", body(40)),
            format!("{}JQQJ99{}AZDO{}", body(52), body(18), body(4)),
        ] {
            assert_eq!(mask(&format!("use {key}. Then")), format!("use {MASK}. Then"));
        }
    }

    #[test]
    fn a_held_token_of_no_format_is_masked_even_where_it_overlaps_another() {
        let text = format!("a 5f1c0de7-held-9b b ghp_{}5f1c0de7-held-9b c", body(36));
        assert!(mask(&text).contains("5f1c0de7-held-9b"));
        remember("5f1c0de7-held-9b");
        assert_eq!(mask(&text), format!("a {MASK} b {MASK} c"));
    }

    #[test]
    fn hashes_and_long_names_are_left_alone() {
        let text = format!("sha512-{} task-{} sk-button-primary-large-rounded-outline", body(88), body(40));
        assert_eq!(mask(&text), text);
    }

    #[test]
    fn a_private_key_is_masked_line_by_line_however_it_is_quoted() {
        let (begin, end) = (concat!("-----BEGIN RSA ", "PRIVATE KEY-----"), "-----END RSA PRIVATE KEY-----");
        for between in ["\n", "\r\n", "\\n", "\\r\\n", "\\n\" +\n  \"", "\n# "] {
            let text = [begin, &body(64), &body(64), "Zq7L==", end].join(between);
            assert_eq!(mask(&text), [begin, MASK, MASK, MASK, end].join(between));
        }
    }

    #[test]
    fn code_that_names_a_key_header_stays_readable() {
        let text = "const HEAD = \"-----BEGIN PRIVATE KEY-----\";\nrun(input);\n";
        assert_eq!(mask(text), text);
    }

    #[test]
    fn a_published_example_is_masked_but_not_reported() {
        let keys = find("AKIAIOSFODNN7EXAMPLE");
        assert_eq!(keys.iter().map(|key| key.worth_reporting).collect::<Vec<_>>(), [false]);
    }

    #[test]
    fn env_files_are_secret_and_their_templates_are_not() {
        assert!([".env", "app/.env.local", "deploy/prod.env", "tls/Server.KEY"].into_iter().all(is_secret_file));
        assert!(
            [".env~", "#.env#", ".env-prod", ".env_local", "id_rsa.bak", "a.tfstate.backup"]
                .into_iter()
                .all(is_secret_file)
        );
        assert!(
            ![".env.example", ".env-sample", ".environment", "src/env.rs", "id_rsa.pub", "src/key.rs"]
                .into_iter()
                .any(is_secret_file)
        );
    }
}
