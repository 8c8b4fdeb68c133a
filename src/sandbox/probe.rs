//! Finds out whether there is a sandbox by running something in it. That its program is installed says little.

use super::bubblewrap::Names;
use super::container::Container;
use super::script::private_folder;
use super::toolchains::Toolchains;
use super::{Backend, Sandbox, SandboxError, Tier};
use crate::config::SandboxConfig;
use crate::programs::installed;

/// Prints a fact a line. Rootless Podman takes limits that it cannot enforce, so the kernel is asked, in both of its layouts.
const QUESTIONS: &str = r#"test -e "$(cat outside)" || echo hidden
while read -r name value; do test "$name" = CapEff: && echo "capabilities $value"; done </proc/self/status
cd /sys/fs/cgroup || exit
echo "memory $(cat memory.max 2>/dev/null || cat memory/memory.limit_in_bytes)"
echo "processes $(cat pids.max 2>/dev/null || cat pids/pids.max)""#;

impl Sandbox {
    /// Blocks, and can be called from any thread. There is no falling back: a config that asks for a container never
    /// gets less.
    pub fn probe(config: &SandboxConfig) -> Result<Self, SandboxError> {
        let on_a_runtime =
            || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(find(config));
        std::thread::scope(|scope| scope.spawn(on_a_runtime).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    async fn tried(self) -> Result<Self, SandboxError> {
        let (folder, outside) = (private_folder()?, private_folder()?);
        std::fs::write(folder.path().join("outside"), outside.path().as_os_str().as_encoded_bytes())?;
        let answers = self.run(QUESTIONS, folder.path(), &[]).await?.output;
        let says = |fact: &str| answers.lines().any(|line| line == fact);
        if !says("hidden") || !says("capabilities 0000000000000000") {
            return Err(SandboxError::DoesNotConfine { program: self.program });
        }
        let has_limits = says(&format!("memory {}", u64::from(self.config.memory_mb.get()) << 20))
            && says(&format!("processes {}", self.config.max_processes));
        Ok(Self { has_limits, ..self })
    }
}

async fn find(config: &SandboxConfig) -> Result<Sandbox, SandboxError> {
    // What removes a container once we have gone is a shell script.
    if cfg!(windows) {
        return Err(SandboxError::OnWindows);
    }
    let (tier, usual) = match (&config.image, &config.runtime) {
        (Some(_), _) => (Tier::Container, "podman"),
        (None, None) => (Tier::Bubblewrap, "bwrap"),
        (None, Some(_)) => return Err(SandboxError::RuntimeWithoutImage),
    };
    if let Some(path) = config.read_only.iter().find(|path| !path.exists()) {
        return Err(SandboxError::NoSuchPath(path.clone()));
    }
    let name = config.program.as_deref().unwrap_or(usual);
    let program = installed(name).into_iter().next().ok_or(SandboxError::Missing { program: name.to_owned(), tier })?;
    let with =
        |backend| Sandbox { program: program.clone(), backend, config: config.clone(), has_limits: false }.tried();
    let Some(image) = &config.image else {
        return with(Backend::Bubblewrap(Toolchains::find().await, Names::write()?)).await;
    };
    // A rootless engine makes us root inside, and any other leaves us who we are. Only the right one can read our folders.
    let as_user = |user: String| with(Backend::Container(Container { image: image.clone(), user }));
    match (as_user("0:0".to_owned()).await, own_ids()) {
        (Err(error), Some(ids)) => as_user(ids).await.or(Err(error)),
        (tried, _) => tried,
    }
}

#[cfg(unix)]
fn own_ids() -> Option<String> {
    let (user, group) = (rustix::process::getuid(), rustix::process::getgid());
    (!user.is_root()).then(|| format!("{}:{}", user.as_raw(), group.as_raw()))
}

#[cfg(not(unix))]
fn own_ids() -> Option<String> {
    None
}
