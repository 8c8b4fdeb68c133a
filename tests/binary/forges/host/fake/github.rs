//! GitHub Enterprise Server's REST API.

use serde_json::{Value, json};

use super::state::{Anchor, Comment, Pull, State, Thread, Version};
use super::{github_graph, page, pull_url, scope_of, site, text};
use crate::forges::host::{Answer, Call, Kind, Person, Scope, Standing};

const LONGEST_BODY: usize = 65_536;

pub fn answer(state: &mut State, call: &Call) -> Answer {
    if call.header("user-agent").is_none() {
        return failure(403, "Request forbidden by administrative rules. Make sure your request has a User-Agent.");
    }
    let path: Vec<_> = call.url.path_segments().unwrap().collect();
    if let Some(answer) = state.app.as_mut().and_then(|app| app.answer(call, &path)) {
        return answer;
    }
    let scope = scope_of(state, call.authorization("bearer").or(call.authorization("token")));
    let answer = match (scope, &path[..]) {
        // A private repository is not admitted to exist.
        (None, ["api", "v3", "repos", ..]) if call.header("authorization").is_none() => None,
        (None, _) => Some(failure(401, "Bad credentials")),
        (_, ["api", "graphql"] | ["api", "v3", "user"]) if call.header("authorization").is_none() => {
            Some(failure(401, "Requires authentication"))
        }
        (Some(scope), ["api", "graphql"]) => Some(github_graph::answer(state, call, scope)),
        (Some(Scope::Read), _) if call.is_write() => Some(
            failure(403, "Resource not accessible by personal access token")
                .with("x-accepted-github-permissions", "pull_requests=write"),
        ),
        (_, ["api", "v3", "user"]) => Some(Answer::json(200, user(Person::Bot))),
        (_, ["api", "v3", "repos", "team", "app", rest @ ..]) => repository(state, call, rest),
        _ => None,
    };
    answer.unwrap_or_else(|| failure(404, "Not Found"))
}

fn repository(state: &mut State, call: &Call, path: &[&str]) -> Option<Answer> {
    let body = call.json();
    if text(&body["body"]).chars().count() > LONGEST_BODY {
        return Some(unprocessable("Body is too long (maximum is 65536 characters)"));
    }
    Some(match (call.method.as_str(), path) {
        ("GET", ["pulls"]) => page(call, state.listed(call.query("state")).map(|pull| pull_request(call, pull))),
        ("PATCH", [list @ ("issues" | "pulls"), "comments", id]) => {
            let pull = state.pulls.iter_mut().find(|pull| pull.threads.iter().any(|it| it.id.to_string() == *id))?;
            let thread = pull.thread(id).filter(|thread| thread.anchor.is_some() == (*list == "pulls"))?;
            thread.comments[0].body = text(&body["body"]).to_owned();
            let thread = thread.clone();
            Answer::json(200, comment(call, pull, &thread))
        }
        (_, [list @ ("issues" | "pulls"), number, rest @ ..]) => within(state.pull(number)?, call, list, rest)?,
        ("GET", ["compare", range]) => {
            let (_, head) = range.split_once("...")?;
            let version = state.pulls.iter().find_map(|pull| pull.version(head))?;
            Answer::json(200, json!({"files": files(version).take(300).collect::<Value>()}))
        }
        ("GET", ["collaborators", name, "permission"]) => {
            let person = Person::ALL.into_iter().find(|person| person.name() == *name)?;
            let (permission, role) = [("read", "read"), ("write", "maintain"), ("write", "write")][person as usize];
            Answer::json(200, json!({"permission": permission, "role_name": role, "user": user(person)}))
        }
        ("POST", ["statuses", commit]) => {
            if !["error", "failure", "pending", "success"].contains(&text(&body["state"])) {
                return Some(unprocessable("state is not included in the list"));
            }
            if text(&body["description"]).chars().count() > 140 {
                return Some(unprocessable("description is too long (maximum is 140 characters)"));
            }
            let key = (commit.to_string(), text(&body["context"]).to_owned());
            state.statuses.insert(key, text(&body["state"]).to_owned());
            Answer::json(201, json!({"id": 1, "state": body["state"]}))
        }
        _ => return None,
    })
}

fn within(pull: &mut Pull, call: &Call, list: &str, path: &[&str]) -> Option<Answer> {
    let body = call.json();
    Some(match (call.method.as_str(), list, path) {
        ("GET", "pulls", []) if call.header("accept").is_some_and(|accept| accept.contains("diff")) => {
            Answer::json(406, json!({"message": "Sorry, the diff is too large.", "errors": [{"code": "too_large"}]}))
        }
        ("GET", "pulls", []) => Answer::json(200, pull_request(call, pull)),
        ("PATCH", "pulls", []) => {
            pull.title = body["title"].as_str().unwrap_or(&pull.title).to_owned();
            pull.description = body["body"].as_str().unwrap_or(&pull.description).to_owned();
            Answer::json(200, pull_request(call, pull))
        }
        ("GET", "pulls", ["files"]) => page(call, files(pull.now())),
        ("GET", "pulls", ["reviews"]) => {
            let sent = pull.reviews.iter().map(|sent| review("COMMENTED", &sent.body));
            page(call, sent.chain(pull.draft.iter().map(|draft| review("PENDING", draft))))
        }
        ("POST", "pulls", ["reviews"]) => post_review(pull, &body).unwrap_or_else(unprocessable),
        ("GET", _, ["comments"]) => {
            let listed = pull.threads.iter().filter(|thread| thread.anchor.is_some() == (list == "pulls"));
            page(call, listed.map(|thread| comment(call, pull, thread)))
        }
        ("POST", "issues", ["comments"]) => {
            let note = pull.add(Person::Bot, None, text(&body["body"]));
            Answer::json(201, comment(call, pull, &note))
        }
        _ => return None,
    })
}

/// All or nothing, and the error does not say which comment is at fault.
fn post_review(pull: &mut Pull, sent: &Value) -> Result<Answer, &'static str> {
    let (event, body) = (text(&sent["event"]), text(&sent["body"]));
    if pull.draft.is_some() {
        return Err("User can only have one pending review per pull request");
    }
    let version = sent["commit_id"].as_str().map_or(Some(pull.now()), |commit| pull.version(commit));
    let version = version.ok_or("The commitOID is not part of the pull request")?;
    let comments = sent["comments"].as_array().cloned().unwrap_or_default();
    let anchors = comments.iter().map(|comment| anchor(version, comment)).collect::<Result<Vec<_>, _>>()?;
    match event {
        "" => {
            pull.draft = Some(body.to_owned());
            return Ok(Answer::json(200, review("PENDING", body)));
        }
        "COMMENT" | "REQUEST_CHANGES" if body.is_empty() => return Err("Body can't be blank"),
        "COMMENT" => {}
        "APPROVE" | "REQUEST_CHANGES" => pull.actions.push(event.to_owned()),
        _ => return Err("Variable $event of type PullRequestReviewEvent was provided invalid value"),
    }
    pull.reviews.push(Comment { id: pull.next_id(), author: Person::Bot, body: body.to_owned() });
    for (anchor, comment) in anchors.into_iter().zip(&comments) {
        pull.add(Person::Bot, Some(anchor), text(&comment["body"]));
    }
    Ok(Answer::json(200, review("COMMENTED", body)))
}

fn anchor(version: &Version, comment: &Value) -> Result<Anchor, &'static str> {
    if !(1..=LONGEST_BODY).contains(&text(&comment["body"]).chars().count()) {
        return Err("Body is blank or too long (maximum is 65536 characters)");
    }
    let file = version.files.iter().find(|file| comment["path"] == file.path).ok_or("Path could not be resolved")?;
    let rows = file.rows();
    let find = |line: &Value, side: &Value| {
        let at = match side.as_str().unwrap_or("RIGHT") {
            "LEFT" => rows.iter().position(|row| row.old.is_some() && row.old == line.as_u64()),
            "RIGHT" => rows.iter().position(|row| row.new.is_some() && row.new == line.as_u64()),
            _ => None,
        };
        at.ok_or("Line could not be resolved")
    };
    let end = find(&comment["line"], &comment["side"])?;
    if !comment["start_line"].is_null() {
        let start = find(&comment["start_line"], &comment["start_side"])?;
        if start >= end || rows[start].hunk != rows[end].hunk {
            return Err("Pull request review thread start line must precede the end line, in the same hunk");
        }
    }
    let last = comment["line"].as_u64().unwrap();
    let first = comment["start_line"].as_u64().unwrap_or(last);
    Ok(Anchor::new(&version.head, &file.path, comment["side"] == "LEFT", first, last))
}

fn files(version: &Version) -> impl Iterator<Item = Value> {
    version.files.iter().map(|file| {
        let statuses = [('A', "added"), ('D', "removed"), ('R', "renamed")];
        let status = statuses.into_iter().find(|(letter, _)| *letter == file.status).map_or("modified", |it| it.1);
        let mut entry = json!({"filename": file.path, "status": status});
        if file.status == 'R' {
            entry["previous_filename"] = json!(file.old_path);
        }
        if !file.patch.is_empty() {
            entry["patch"] = json!(file.patch);
        }
        entry
    })
}

fn pull_request(call: &Call, pull: &Pull) -> Value {
    let end = |branch: &str, commit: &str, id: u32, name: &str| json!({"ref": branch, "sha": commit, "repo": {"id": id, "full_name": name, "fork": id != 1, "default_branch": "main"}});
    let (id, name) = if pull.proposal.is_fork { (2, "ada/app") } else { (1, "team/app") };
    json!({
        "number": pull.number, "html_url": pull_url(Kind::Github, &site(call), pull.number),
        "state": if pull.standing == Standing::Closed { "closed" } else { "open" },
        "title": pull.title, "body": Some(&pull.description).filter(|text| !text.is_empty()),
        "draft": pull.standing == Standing::Draft,
        "user": user(Person::Author), "updated_at": pull.updated,
        "base": end(pull.proposal.base, &pull.now().target, 1, "team/app"),
        "head": end(pull.proposal.branch, &pull.now().head, id, name),
    })
}

fn review(state: &str, body: &str) -> Value {
    json!({"id": 1, "state": state, "body": body, "user": user(Person::Bot)})
}

fn comment(call: &Call, pull: &Pull, thread: &Thread) -> Value {
    let Comment { id, author, body } = thread.opener();
    let mut comment =
        json!({"id": id, "body": body, "user": user(*author), "html_url": comment_url(call, pull, thread)});
    if let Some(anchor) = &thread.anchor {
        (comment["path"], comment["line"]) = (json!(anchor.path), json!(anchor.last));
        comment["commit_id"] = json!(pull.now().head);
    }
    comment
}

pub fn comment_url(call: &Call, pull: &Pull, thread: &Thread) -> String {
    let prefix = if thread.anchor.is_some() { "discussion_r" } else { "issuecomment-" };
    format!("{}#{prefix}{}", pull_url(Kind::Github, &site(call), pull.number), thread.id)
}

pub fn user_id(person: Person) -> u32 {
    100 + person as u32
}

fn user(person: Person) -> Value {
    json!({"login": person.name(), "id": user_id(person), "type": "User"})
}

pub fn failure(status: u16, message: &str) -> Answer {
    Answer::json(status, json!({"message": message}))
}

fn unprocessable(why: &str) -> Answer {
    Answer::json(422, json!({"message": "Unprocessable Entity", "errors": [why]}))
}
