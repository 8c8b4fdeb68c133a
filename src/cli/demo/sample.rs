//! A small shop, with a branch that adds coupons.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;

use crate::git::GitError;

macro_rules! files {
    ($version:literal: $($path:literal from $name:literal),*) => {
        &[$(($path, include_str!(concat!("../../../assets/demo/", $version, "/", $name)))),*]
    };
}

const BEFORE: &[(&str, &str)] = files!("before": "src/cart.rs" from "cart.rs", "src/price.rs" from "price.rs", "src/checkout.rs" from "checkout.rs");
const AFTER: &[(&str, &str)] = files!("after": "src/cart.rs" from "cart.rs", "src/price.rs" from "price.rs",
    "src/coupon.rs" from "coupon.rs", "Cargo.lock" from "lock.txt");

pub fn create(root: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(root.join("src"))?;
    git(root, &["init", "--initial-branch=main"])?;
    commit(root, BEFORE, "Add the cart and the checkout")?;
    git(root, &["switch", "--create", "feature/coupons"])?;
    commit(root, AFTER, "Let customers pay with a coupon")
}

fn commit(root: &Path, files: &[(&str, &str)], message: &str) -> anyhow::Result<()> {
    files.iter().try_for_each(|(path, text)| fs::write(root.join(path), text))?;
    git(root, &["add", "--all"])?;
    git(root, &["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "commit", "--message", message])
}

/// With none of the user's settings, so that no hook runs, nothing is signed and no other repository is touched.
fn git(root: &Path, args: &[&str]) -> anyhow::Result<()> {
    let needed = std::env::vars_os()
        .filter(|(name, _)| name.eq_ignore_ascii_case("PATH") || name.eq_ignore_ascii_case("SYSTEMROOT"));
    let mut git = Command::new("git");
    git.current_dir(root).env_clear().envs(needed).env("GIT_CONFIG_NOSYSTEM", "1").args(args);
    let output = git.output().map_err(GitError::NotRunnable)?;
    ensure!(output.status.success(), "cannot make the sample repository: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
