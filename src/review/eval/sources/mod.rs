//! Files of cases: our own, in TOML, and two public benchmarks, in the JSON that they are published in.

mod benchmarks;
mod own;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use self::benchmarks::Benchmark;
pub use self::own::write;
use super::{Case, EvalError};

const MAX_BYTES: u64 = 32 << 20;

pub fn load(paths: &[PathBuf]) -> Result<Vec<Case>, EvalError> {
    let (mut cases, mut negatives) = (Vec::new(), Vec::new());
    for path in paths {
        let text = read(path).map_err(|cause| EvalError::Unreadable { path: path.clone(), cause })?;
        let text = text.trim_start_matches('\u{feff}');
        let bad = |problem| EvalError::BadFile { path: path.clone(), problem };
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            cases.extend(own::read(text, path.parent().unwrap_or(Path::new(""))).map_err(bad)?);
            continue;
        }
        // AACR-Bench's two files have one shape, and only their names tell them apart.
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        match (benchmarks::read(text).map_err(bad)?, name.contains("positive"), name.contains("negative")) {
            (Benchmark::CodeReview(read), ..) | (Benchmark::Aacr(read), true, false) => cases.extend(read),
            (Benchmark::Aacr(read), false, true) => negatives.extend(read),
            (Benchmark::Aacr(_), ..) => return Err(EvalError::UnsignedSamples { path: path.clone() }),
        }
    }
    if !negatives.is_empty() && !cases.iter().any(|case| negatives.iter().any(|other| other.place == case.place)) {
        return Err(EvalError::OnlyNegatives);
    }
    for Case { name, place, bugs: wrong, .. } in negatives {
        match cases.iter_mut().find(|case| case.place == place) {
            Some(case) => case.false_findings.extend(wrong),
            None => cases.push(Case { name, place, bugs: Vec::new(), false_findings: wrong }),
        }
    }
    Ok(cases)
}

fn read(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?.take(MAX_BYTES);
    let text = io::read_to_string(&mut file)?;
    if file.limit() == 0 { Err(io::Error::other("it is over the limit of 32 MB")) } else { Ok(text) }
}
