//! GitLab's REST API, for a project in a subgroup.

use serde_json::{Value, json};

use super::state::{Pull, State, Version};
use super::{gitlab_notes, markdown, page, pull_url, scope_of, site, text};
use crate::forges::host::{Answer, Call, Kind, Person, Scope, Standing};

pub fn answer(state: &mut State, call: &Call) -> Answer {
    let path: Vec<_> = call.url.path_segments().unwrap().collect();
    let token = call.header("private-token").map(String::from).or(call.authorization("bearer"));
    let answer = match (scope_of(state, token.clone()), &path[..]) {
        (None, ["api", "v4", "projects", ..]) if token.is_none() => Some(failure(404, "404 Project Not Found")),
        (None, _) => Some(failure(401, "401 Unauthorized")),
        (_, [.., "user" | "discussions" | "notes" | "versions"]) if token.is_none() => {
            Some(failure(401, "401 Unauthorized"))
        }
        (Some(Scope::Read), _) if call.is_write() => {
            let why = "The request requires higher privileges than provided by the access token.";
            Some(Answer::json(403, json!({"error": "insufficient_scope", "error_description": why, "scope": "api"})))
        }
        (_, ["api", "v4", "user"]) => Some(Answer::json(200, user(Person::Bot))),
        (_, ["api", "v4", "projects", "42" | "team%2Ftools%2Fapp", rest @ ..]) => project(state, call, rest),
        _ => None,
    };
    answer.unwrap_or_else(|| failure(404, "404 Not found"))
}

fn project(state: &mut State, call: &Call, path: &[&str]) -> Option<Answer> {
    Some(match (call.method.as_str(), path) {
        ("GET", []) => Answer::json(200, json!({"id": 42, "path_with_namespace": "team/tools/app"})),
        ("GET", ["merge_requests"]) => page(call, state.listed(call.query("state")).map(|pull| listed(call, pull))),
        (_, ["merge_requests", number, rest @ ..]) => within(state.pull(number)?, call, rest)?,
        ("GET", ["members", "all", id]) => {
            let person = Person::ALL.into_iter().find(|person| user(*person)["id"].as_u64() == id.parse().ok())?;
            let mut member = user(person);
            member["access_level"] = json!([20, 40, 30][person as usize]);
            Answer::json(200, member)
        }
        ("POST", ["statuses", commit]) => set_status(state, commit, &call.json()),
        _ => return None,
    })
}

fn within(pull: &mut Pull, call: &Call, path: &[&str]) -> Option<Answer> {
    Some(match (call.method.as_str(), path) {
        ("GET", []) => Answer::json(200, merge_request(call, pull)),
        ("PUT", []) => {
            let body = call.json();
            pull.title = body["title"].as_str().unwrap_or(&pull.title).to_owned();
            pull.description = body["description"].as_str().unwrap_or(&pull.description).to_owned();
            pull.actions.extend(markdown::quick_actions(text(&body["description"])));
            Answer::json(200, merge_request(call, pull))
        }
        ("GET", ["versions"]) => page(call, pull.versions.iter().enumerate().rev().map(|(at, it)| version(at, it))),
        ("GET", ["versions", id]) => {
            let at = id.parse::<usize>().ok()?.checked_sub(1)?;
            let mut answer = version(at, pull.versions.get(at)?);
            answer["diffs"] = diffs(&pull.versions[at]).collect();
            Answer::json(200, answer)
        }
        ("GET", ["diffs"]) => page(call, diffs(pull.now())),
        ("POST", [action @ ("approve" | "unapprove")]) => {
            pull.actions.push(action.to_string());
            Answer::json(201, json!({}))
        }
        _ => gitlab_notes::answer(pull, call, path)?,
    })
}

fn set_status(state: &mut State, commit: &str, sent: &Value) -> Answer {
    let new = match text(&sent["state"]) {
        "pending" | "running" => "pending",
        "success" => "success",
        "failed" => "failure",
        "canceled" | "skipped" => "skipped",
        _ => return Answer::json(400, json!({"error": "state does not have a valid value"})),
    };
    if text(&sent["description"]).chars().count() > 255 {
        return failure(400, "description is too long (maximum is 255 characters)");
    }
    let name = text(sent.get("name").unwrap_or(&sent["context"]));
    match state.statuses.insert((commit.to_owned(), name.to_owned()), new.to_owned()) {
        Some(old) if old == "pending" && new == "pending" => {
            failure(400, "Cannot transition status via :enqueue from :pending")
        }
        _ => Answer::json(201, json!({"id": 1, "status": sent["state"]})),
    }
}

fn listed(call: &Call, pull: &Pull) -> Value {
    json!({
        "id": 900 + pull.number, "iid": pull.number, "project_id": 42, "draft": pull.standing == Standing::Draft,
        "state": if pull.standing == Standing::Closed { "closed" } else { "opened" }, "updated_at": pull.updated,
        "title": pull.title, "description": Some(&pull.description).filter(|text| !text.is_empty()),
        "web_url": pull_url(Kind::Gitlab, &site(call), pull.number), "author": user(Person::Author),
        "source_branch": pull.proposal.branch, "target_branch": pull.proposal.base, "sha": pull.now().head,
        "source_project_id": if pull.proposal.is_fork { 43 } else { 42 }, "target_project_id": 42,
    })
}

fn merge_request(call: &Call, pull: &Pull) -> Value {
    let (mut request, Version { head, target, merge_base, .. }) = (listed(call, pull), pull.now());
    request["diff_refs"] = json!({"base_sha": merge_base, "start_sha": target, "head_sha": head});
    request
}

fn version(at: usize, Version { head, target, merge_base, .. }: &Version) -> Value {
    json!({"id": at + 1, "head_commit_sha": head, "base_commit_sha": merge_base, "start_commit_sha": target})
}

fn diffs(version: &Version) -> impl Iterator<Item = Value> {
    version.files.iter().map(|file| {
        json!({
            "old_path": file.old_path, "new_path": file.path,
            "diff": if file.patch.is_empty() { String::new() } else { format!("{}\n", file.patch) },
            "new_file": file.status == 'A', "deleted_file": file.status == 'D', "renamed_file": file.status == 'R',
        })
    })
}

pub fn user(person: Person) -> Value {
    json!({"id": 100 + person as u32, "username": person.name(), "name": person.name().to_uppercase()})
}

pub fn failure(status: u16, message: &str) -> Answer {
    Answer::json(status, json!({"message": message}))
}
