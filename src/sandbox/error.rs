use std::io;
use std::path::PathBuf;

use super::Tier;

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("there is no sandbox: {program} is not installed")]
    Missing { program: String, tier: Tier },
    #[error("the sandbox does not start: {said}")]
    DoesNotStart { said: String, tier: Tier },
    #[error("there is no sandbox: {} does not confine what it runs", program.display())]
    DoesNotConfine { program: PathBuf },
    #[error("there is no sandbox on Windows")]
    OnWindows,
    #[error("sandbox.runtime is set, but sandbox.image is not")]
    RuntimeWithoutImage,
    #[error("sandbox.read_only names {}, which does not exist", .0.display())]
    NoSuchPath(PathBuf),
    #[error("the sandbox could not be set up: {0}")]
    Io(#[from] io::Error),
}

impl SandboxError {
    pub fn hint(&self) -> String {
        match self {
            Self::Missing { tier: Tier::Bubblewrap, .. } => {
                "On Linux, install bubblewrap. There or on macOS, set `image` under [sandbox] to use Podman or Docker."
            }
            Self::Missing { tier: Tier::Container, .. } => {
                "Install Podman, or set `program` under [sandbox] to docker or a program like it."
            }
            Self::DoesNotStart { tier: Tier::Bubblewrap, .. } => {
                "It needs bubblewrap 0.8 or later, and leave to make user namespaces. Or set `image` under [sandbox]."
            }
            Self::DoesNotStart { tier: Tier::Container, .. } => {
                "Pull the image first, and check that it has /bin/sh. `runtime` under [sandbox] picks another runtime."
            }
            Self::DoesNotConfine { .. } => "Check `program` and `read_only` under [sandbox].",
            Self::OnWindows => "Run magpie-tui in WSL for what needs one.",
            Self::RuntimeWithoutImage => "Name the image that the runtime is to run.",
            Self::NoSuchPath(_) => "Correct the path, or remove it.",
            Self::Io(_) => "Check that the temporary folder can be written to.",
        }
        .to_owned()
    }
}
