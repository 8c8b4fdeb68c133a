//! Decides which changed files no seat is given. Whatever a change could forge is read from its base.

use super::objects::{Objects, SUBMODULE_MODE, is_binary};
use super::patch::FilePatch;
use super::{ChangedFile, GitError, MAX_FILE_BYTES, ObjectId, Omission, Repo};
use crate::config::{PathPatterns, QUEUE_FILE, REPO_CONFIG, RepoConfig};
use crate::text::{Language, LanguageKind, secrets};

const LOCK_FILES: &[&str] = &[
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "bun.lockb",
    "go.sum",
    "go.work.sum",
    "packages.lock.json",
    "package.resolved",
    "gradle.lockfile",
    ".terraform.lock.hcl",
];
const BUNDLES: &[&str] = &[".min.js", ".min.mjs", ".min.css", ".bundle.js", ".js.map", ".mjs.map", ".css.map"];
const GENERATED: &[&str] = &[".pb.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2_grpc.py", ".g.dart", ".freezed.dart"];
const VENDOR_FOLDERS: &[&str] = &["vendor", "node_modules", "third_party", "bower_components"];
const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico", "icns", "tif", "tiff", "psd", "svg", "mp3", "wav",
    "ogg", "flac", "mp4", "mov", "avi", "webm", "mkv", "woff", "woff2", "ttf", "otf", "eot", "pdf",
];

/// The files that no model may see.
#[derive(Debug, Clone, Default)]
pub(super) struct Withheld(Vec<PathPatterns>);

impl Withheld {
    pub fn holds(&self, path: &str) -> bool {
        secrets::is_secret_file(path) || self.0.iter().any(|patterns| patterns.matches(path))
    }
}

pub(super) struct Screen {
    pub rules: RepoConfig,
    /// Where they were read. `None` is the disk.
    pub rules_commit: Option<ObjectId>,
    pub withheld: Withheld,
    pub max_bytes: u64,
    marked_generated: PathPatterns,
    marked_vendored: PathPatterns,
}

impl Screen {
    /// Reads the rules of `base`, or with no base those on the disk.
    pub fn new(repo: &Repo, objects: &Objects, base: Option<ObjectId>) -> Result<Self, GitError> {
        let on_disk = RepoConfig::on_disk(&repo.root)?.unwrap_or_default();
        let (rules, attributes) = match base {
            Some(commit) => {
                let tree = objects.tree_of(commit)?;
                let text = objects.text_at(tree, REPO_CONFIG)?.unwrap_or_default();
                (RepoConfig::parse(&format!("at {}", commit.short()), &text)?, objects.text_at(tree, ".gitattributes")?)
            }
            None => (RepoConfig::parse("on disk", &on_disk)?, None),
        };
        let mut screen = Self {
            withheld: Withheld(vec![rules.withhold.clone(), RepoConfig::parse_withhold("on disk", &on_disk)?]),
            max_bytes: rules.max_file_kb.map_or(MAX_FILE_BYTES, |kb| kb.saturating_mul(1024).min(MAX_FILE_BYTES)),
            marked_generated: PathPatterns::default(),
            marked_vendored: PathPatterns::default(),
            rules,
            rules_commit: base,
        };
        screen.heed(&attributes.unwrap_or_default());
        Ok(screen)
    }

    /// Takes a `.gitattributes` at its word on what is generated or vendored.
    pub fn heed(&mut self, attributes: &str) {
        self.marked_generated = paths_marked(attributes, "linguist-generated");
        self.marked_vendored = paths_marked(attributes, "linguist-vendored");
    }

    pub fn by_name(&self, file: &ChangedFile) -> Option<Omission> {
        if self.withheld.holds(&file.path) || self.withheld.holds(file.old_path()) {
            return Some(Omission::Withheld);
        }
        // Moving code under a skipped name does not excuse its edits from review.
        self.unwritten(file.old_path()).and(self.unwritten(&file.path))
    }

    fn unwritten(&self, path: &str) -> Option<Omission> {
        let lower = path.to_ascii_lowercase();
        let (folders, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        if self.rules.ignore.matches(path) {
            Some(Omission::Ignored)
        } else if LOCK_FILES.contains(&name) || name.ends_with(".lock") {
            Some(Omission::LockFile)
        } else if name.rsplit_once('.').is_some_and(|(_, extension)| MEDIA.contains(&extension)) {
            Some(Omission::Media)
        } else if ends_in(BUNDLES) {
            Some(Omission::Bundle)
        } else if ends_in(GENERATED) || name == QUEUE_FILE || self.marked_generated.matches(path) {
            Some(Omission::Generated)
        } else if is_vendored(folders) || self.marked_vendored.matches(path) {
            Some(Omission::Vendored)
        } else {
            None
        }
    }

    /// `start` is the file's first bytes.
    pub fn by_content(&self, path: &str, size: u64, start: &[u8]) -> Option<Omission> {
        let kind = Language::of(path).map(|language| language.kind);
        match kind {
            Some(LanguageKind::Code) if size > self.max_bytes => Some(Omission::TooLarge),
            Some(LanguageKind::Code) if is_binary(start) => Some(Omission::NotText),
            _ if is_binary(start) => Some(Omission::Binary),
            Some(_) if size > self.max_bytes => Some(Omission::LargeData),
            None if size > self.max_bytes => Some(Omission::TooLarge),
            _ => None,
        }
    }

    pub fn judge(&self, patch: &FilePatch, objects: &Objects) -> Result<Option<Omission>, GitError> {
        if patch.mode == SUBMODULE_MODE {
            return Ok(Some(Omission::Submodule));
        }
        if let Some(omission) = self.by_name(&patch.file) {
            return Ok(Some(omission));
        }
        let [old, new] = [patch.old_blob, patch.new_blob].map(|blob| blob.filter(|blob| objects.has(*blob)));
        let Some(blob) = new.or(old) else {
            let size = patch.file.lines().map(|line| line.text.len() as u64).sum();
            return Ok(self.by_content(&patch.file.path, size, if patch.called_binary { b"\0" } else { b"" }));
        };
        let (size, content) = objects.sniff(blob)?;
        if let Some(omission) = self.by_content(&patch.file.path, size, &content) {
            return Ok(Some(omission));
        }
        let was_generated = |old| objects.bytes(old).is_ok_and(|content| says_generated(&content));
        Ok((says_generated(&content) && old.is_some_and(was_generated)).then_some(Omission::Generated))
    }
}

/// Below `src` or `app`, a folder named `vendor` is as likely to hold code about vendors.
fn is_vendored(folders: &str) -> bool {
    let mut in_own_code = false;
    folders.split('/').any(|folder| {
        in_own_code |= matches!(folder, "src" | "app" | "lib" | "internal" | "pkg");
        VENDOR_FOLDERS.contains(&folder) && !(in_own_code && folder == "vendor")
    })
}

pub(super) fn says_generated(content: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&content[..content.len().min(1024)]);
    start.lines().take(5).any(|line| {
        let is_comment = line.trim_start().starts_with(['/', '#', '*', '-', '<', ';']);
        is_comment && (line.contains("@generated") || (line.contains("enerated") && line.contains("DO NOT EDIT")))
    })
}

/// The paths for which a `.gitattributes` file sets `attribute`.
fn paths_marked(attributes: &str, attribute: &str) -> PathPatterns {
    let patterns = attributes.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        let pattern = words.next()?;
        let word = words.find(|word| word.contains(attribute))?;
        let is_set = matches!(word.strip_prefix(attribute), Some("" | "=true"));
        Some(if is_set { pattern.to_owned() } else { format!("!{pattern}") })
    });
    PathPatterns::new(patterns).unwrap_or_default()
}
