//! Stateful fakes of GitHub, GitLab and Azure DevOps. They refuse what the real ones refuse, and store what those store.

mod azure;
mod github;
mod github_app;
mod github_graph;
mod gitlab;
mod gitlab_notes;
mod graphql;
mod markdown;
mod repository;
mod state;

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde_json::{Value, json};

use self::repository::Repository;
use self::state::{Anchor, Pull, State, Version};
use super::{Answer, App, Call, Front, Host, Kind, Person, Posted, Proposal, Scope, Standing};
use crate::support::Scratch;

/// Lists come in pages this small, whatever is asked for, so that an ordinary test reads several.
const PAGE: usize = 8;
const DATE: &str = "2027-01-02T12:00:00Z";

pub struct Fake {
    kind: Kind,
    front: Front,
    state: Arc<Mutex<State>>,
}

impl Fake {
    pub fn start(kind: Kind) -> Self {
        let state = State {
            repository: Repository::new(),
            pulls: Vec::new(),
            statuses: Default::default(),
            is_public: false,
            app: None,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        Self { kind, front: Front::start(move |call| answer(kind, &mut shared.lock().unwrap(), call)), state }
    }

    fn with<T>(&self, number: u64, act: impl FnOnce(&mut Pull) -> T) -> T {
        act(self.state.lock().unwrap().pull(number).unwrap())
    }

    /// Records where the pull request's branch now stands.
    fn follow(&self, repository: &Repository, pull: &mut Pull) {
        let Proposal { base, branch, is_fork, .. } = pull.proposal;
        let commit = |args: &[&str]| repository.git(args).trim().to_owned();
        let (head, target) = (commit(&["rev-parse", &branch_ref(branch, is_fork)]), commit(&["rev-parse", base]));
        let merge_base = commit(&["merge-base", &target, &head]);
        let head_ref = match self.kind {
            Kind::Gitlab => Some(format!("refs/merge-requests/{}/head", pull.number)),
            Kind::Azure => is_fork.then(|| format!("refs/pull/{}/source", pull.number)),
            _ => Some(format!("refs/pull/{}/head", pull.number)),
        };
        head_ref.map(|name| repository.git(&["update-ref", &name, &head]));
        pull.updated = Timestamp::now();
        pull.versions.push(Version { files: repository.changes(&merge_base, &head), head, target, merge_base });
    }
}

impl Host for Fake {
    fn front(&self) -> &Front {
        &self.front
    }

    fn path(&self) -> String {
        path(self.kind).to_owned()
    }

    fn pull_url(&self, number: u64) -> String {
        pull_url(self.kind, &self.front.url, number)
    }

    fn make_public(&self) {
        self.state.lock().unwrap().is_public = true;
    }

    fn token(&self, scope: Scope) -> String {
        token(scope).to_owned()
    }

    fn push(&self, from: &Scratch, branch: &str, is_fork: bool) {
        let State { repository, pulls, .. } = &mut *self.state.lock().unwrap();
        from.sh(&format!("git push -qf {} HEAD:{}", repository.folder().display(), branch_ref(branch, is_fork)));
        let moved = pulls.iter_mut().filter(|pull| (pull.proposal.branch, pull.proposal.is_fork) == (branch, is_fork));
        moved.for_each(|pull| self.follow(repository, pull));
    }

    fn open(&self, proposal: Proposal) -> u64 {
        let State { repository, pulls, .. } = &mut *self.state.lock().unwrap();
        let number = 7 + pulls.len() as u64;
        let mut pull = Pull {
            number,
            title: proposal.title.to_owned(),
            description: proposal.description.to_owned(),
            proposal,
            standing: Standing::Open,
            updated: Timestamp::now(),
            versions: Vec::new(),
            threads: Vec::new(),
            draft: None,
            reviews: Vec::new(),
            actions: Vec::new(),
        };
        self.follow(repository, &mut pull);
        pulls.push(pull);
        number
    }

    fn retarget(&self, number: u64, base: &'static str) {
        let State { repository, pulls, .. } = &mut *self.state.lock().unwrap();
        let pull = pulls.iter_mut().find(|pull| pull.number == number).unwrap();
        pull.proposal.base = base;
        self.follow(repository, pull);
    }

    fn set_standing(&self, number: u64, standing: Standing) {
        self.with(number, |pull| pull.standing = standing);
    }

    fn add_webhook(&self, _: &str, _: &str) -> bool {
        false
    }

    fn install(&self, app: App) {
        self.state.lock().unwrap().app = Some(github_app::Installed { app, tokens: Vec::new() });
    }

    fn posted(&self, number: u64) -> Vec<Posted> {
        self.with(number, |pull| pull.threads.iter().map(state::Thread::posted).collect())
    }

    fn comment(&self, number: u64, by: Person, line: Option<(&str, u32)>, body: &str) {
        self.with(number, |pull| {
            let anchor = line.map(|(path, line)| Anchor::new(&pull.now().head, path, false, line.into(), line.into()));
            pull.add(by, anchor, body);
        });
    }

    fn resolve(&self, number: u64, thread: &Posted, by: Person) {
        self.resolve_saying(number, thread, by, (self.kind == Kind::Azure).then_some("/dismiss Not a fault."));
    }

    fn resolve_saying(&self, number: u64, thread: &Posted, by: Person, reply: Option<&str>) {
        self.with(number, |pull| {
            let thread = pull.thread(thread.id).unwrap();
            let id = thread.id + 1000 * thread.comments.len() as u64;
            thread.comments.extend(reply.map(|body| state::Comment { id, author: by, body: body.to_owned() }));
            thread.resolved_by = Some(by);
        });
    }

    fn start_draft(&self, number: u64, _: (&str, u32), body: &str) {
        self.with(number, |pull| pull.draft = Some(body.to_owned()));
    }

    fn apply_suggestion(&self, number: u64, thread: &Posted) -> Option<String> {
        let anchor = self.with(number, |pull| pull.thread(thread.id).unwrap().anchor.clone())?;
        let (info, lines) = markdown::suggestion(&thread.body).filter(|_| !anchor.is_old)?;
        let file = self.state.lock().unwrap().repository.git(&["show", &format!("{}:{}", anchor.commit, anchor.path)]);
        let (first, last) = match (self.kind, info.as_str()) {
            (Kind::Gitlab, info) => gitlab_notes::suggested_lines(info, anchor.last)?,
            (Kind::Azure, "suggestion") => return Some(azure::replace_span(&file, &anchor, &lines.join("\n"))),
            (_, "suggestion") => (anchor.first, anchor.last),
            _ => return None,
        };
        let mut file: Vec<_> = file.lines().map(String::from).collect();
        file.splice(first as usize - 1..last as usize, lines);
        Some(file.join("\n") + "\n")
    }

    fn statuses(&self, commit: &str) -> Vec<String> {
        let statuses = &self.state.lock().unwrap().statuses;
        statuses.iter().filter(|((on, _), _)| on == commit).map(|(_, state)| state.clone()).collect()
    }

    fn actions(&self, number: u64) -> Vec<String> {
        self.with(number, |pull| pull.actions.clone())
    }
}

fn answer(kind: Kind, state: &mut State, call: &Call) -> Answer {
    if call.is_git() {
        let bearer = call.authorization("bearer").filter(|_| kind == Kind::Azure);
        let repository = call.url.path().trim_end_matches("/info/refs").trim_end_matches("/git-upload-pack");
        let suffix = if kind == Kind::Azure { "" } else { ".git" };
        return match scope_of(state, call.basic_password().or(bearer)) {
            None => Answer::new(401, "text/plain", "").with("www-authenticate", "Basic realm=\"forge\""),
            Some(_) if repository[1..].trim_end_matches(suffix) == path(kind) => state.repository.serve(call),
            Some(_) => Answer::new(404, "text/plain", "Repository not found."),
        };
    }
    let answer = match kind {
        Kind::Gitlab => gitlab::answer(state, call),
        Kind::Azure => azure::answer(state, call),
        _ => github::answer(state, call),
    };
    log(kind, call, &answer);
    answer
}

/// `scripts/check-forge-requests.sh` compares this with the forges' own descriptions of their APIs.
fn log(kind: Kind, call: &Call, answer: &Answer) {
    let Some(file) = std::env::var_os("MAGPIE_TEST_TRAFFIC") else { return };
    let line = json!({
        "forge": kind.name(), "method": call.method, "url": call.url.as_str(), "body": call.json(),
        "status": answer.status, "answer": answer.value(),
    });
    let mut file = OpenOptions::new().create(true).append(true).open(file).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn path(kind: Kind) -> &'static str {
    match kind {
        Kind::Gitlab => "team/tools/app",
        Kind::Azure => "team/shop/_git/app",
        _ => "team/app",
    }
}

fn pull_url(kind: Kind, site: &str, number: u64) -> String {
    let page = match kind {
        Kind::Gitlab => "-/merge_requests",
        Kind::Azure => "pullrequest",
        _ => "pull",
    };
    format!("{site}/{}/{page}/{number}", path(kind))
}

/// A fork's branches are kept in the same repository, where no fetch can see them.
fn branch_ref(branch: &str, is_fork: bool) -> String {
    format!("refs/{}/{branch}", if is_fork { "fork" } else { "heads" })
}

fn token(scope: Scope) -> &'static str {
    ["made-up-token-that-reads", "made-up-token-that-writes"][scope as usize]
}

fn scope_of(state: &State, sent: Option<String>) -> Option<Scope> {
    let Some(sent) = sent else { return state.is_public.then_some(Scope::Read) };
    let of_app = state.app.as_ref().filter(|app| app.has_issued(&sent)).map(|_| Scope::Write);
    of_app.or([Scope::Read, Scope::Write].into_iter().find(|scope| sent == token(*scope)))
}

fn site(call: &Call) -> String {
    call.url.origin().ascii_serialization()
}

/// One page of a list, with a `Link` to the next, as GitHub and GitLab send it.
fn page(call: &Call, items: impl IntoIterator<Item = Value>) -> Answer {
    let items: Vec<_> = items.into_iter().collect();
    // A list of 300 would otherwise take 38 requests.
    let largest = if items.len() > 100 { 100 } else { PAGE };
    let (number, size) = (call.number("page").unwrap_or(1), call.number("per_page").unwrap_or(20).min(largest));
    let answer = Answer::json(200, items.chunks(size).nth(number - 1).unwrap_or_default().into());
    if number * size >= items.len() {
        return answer;
    }
    let mut next = call.url.clone();
    let kept = call.url.query_pairs().filter(|(name, _)| name != "page");
    next.query_pairs_mut().clear().extend_pairs(kept).append_pair("page", &(number + 1).to_string());
    answer.with("link", format!("<{next}>; rel=\"next\""))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
