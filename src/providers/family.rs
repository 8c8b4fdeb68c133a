/// How a model's id may start, and the lineage that it then has.
const FAMILIES: &[(&str, &[&str])] = &[
    ("claude", &["claude", "sonnet", "opus", "haiku"]),
    ("gpt", &["gpt", "chatgpt", "codex", "o1", "o3", "o4"]),
    ("gemini", &["gemini", "gemma"]),
    ("qwen", &["qwen", "qwq"]),
    ("llama", &["llama", "meta-llama", "codellama"]),
    ("mistral", &["mistral", "mixtral", "codestral", "devstral", "magistral"]),
    ("deepseek", &["deepseek"]),
    ("minimax", &["minimax"]),
    ("kimi", &["kimi"]),
    ("glm", &["glm"]),
    ("grok", &["grok"]),
    ("opencode", &["opencode"]),
];

/// A model's own name, without the vendor that a router puts before it.
pub(super) fn bare_name(id: &str) -> String {
    id.rsplit('/').next().unwrap_or(id).to_ascii_lowercase()
}

/// A model that we do not know is a family of its own.
pub(super) fn family_of(id: &str) -> String {
    let name = bare_name(id);
    // Bedrock and some gateways write `us.anthropic.claude-…`.
    let starts_a_part = |start: &&str| name.split('.').any(|part| part.starts_with(start));
    let known = FAMILIES.iter().find(|(_, starts)| starts.iter().any(starts_a_part));
    known.map_or(name, |(family, _)| (*family).to_owned())
}
