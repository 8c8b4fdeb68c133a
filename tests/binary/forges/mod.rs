//! Pull requests, through the built program, on fakes of GitHub, GitLab and Azure DevOps and on a real Gitea.

pub mod host;
pub mod panel;
pub mod stage;

/// Makes a test of each function for each forge.
macro_rules! on_every_forge {
    ($($test:ident),* $(,)?) => {
        on_every_forge!(@ github Github [] $($test)*);
        on_every_forge!(@ gitlab Gitlab [] $($test)*);
        on_every_forge!(@ azure Azure [] $($test)*);
        mod gitea {
            $(#[test] #[ignore = "scripts/real-gitea.sh runs it"] fn $test() {
                super::$test(crate::forges::host::Kind::Gitea);
            })*
        }
    };
    (@ $forge:ident $kind:ident [] $($test:ident)*) => {
        mod $forge {
            $(#[test] fn $test() {
                super::$test(crate::forges::host::Kind::$kind);
            })*
        }
    };
}

mod anchors;
mod bad_input;
mod fetching;
mod interruptions;
mod jobs;
mod planted_keys;
pub mod posting;
mod purposes;
mod rereview;
mod standing;
mod stats;
mod story;
mod strictness;
mod trust;
