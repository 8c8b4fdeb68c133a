//! Azure DevOps' REST API, for the collection `team` and its project `shop`. It checks no anchor.

use serde_json::{Value, json};

use super::state::{Anchor, Pull, State, Thread, Version};
use super::{DATE, PAGE, scope_of, site, text};
use crate::forges::host::{Answer, Call, Person, Scope, Standing};

const PROJECT: &str = "11111111-0000-4000-8000-000000000001";
const REPOSITORY: &str = "22222222-0000-4000-8000-000000000002";

pub fn answer(state: &mut State, call: &Call) -> Answer {
    let path = call.url.path().to_lowercase();
    let path: Vec<_> = path.split('/').skip(1).collect();
    let answer = match (scope_of(state, call.basic_password().or(call.authorization("bearer"))), &path[..]) {
        (None, _) if call.header("x-tfs-fedauthredirect") == Some("Suppress") => {
            Some(Answer::new(401, "text/html", ""))
        }
        (None, _) => Some(Answer::new(203, "text/html", "<html><title>Sign In</title></html>")),
        (Some(Scope::Read), _) if call.is_write() => Some(Answer::new(401, "text/html", "")),
        (_, ["team", "_apis", "connectiondata"]) => {
            let user = json!({"id": identity(Person::Bot)["id"], "providerDisplayName": Person::Bot.name()});
            Some(Answer::json(200, json!({"authenticatedUser": user, "authorizedUser": user})))
        }
        _ if call.query("api-version").is_none() => Some(failure(400, "No api-version was supplied for the request.")),
        (_, ["team", "shop" | PROJECT, "_apis", "git", "repositories", "app" | REPOSITORY, rest @ ..]) => {
            within_repository(state, call, rest)
        }
        _ => None,
    };
    answer.unwrap_or_else(|| failure(404, "TF401180: The requested pull request was not found."))
}

fn within_repository(state: &mut State, call: &Call, path: &[&str]) -> Option<Answer> {
    let body = call.json();
    Some(match (call.method.as_str(), path) {
        ("GET", []) => Answer::json(200, repository()),
        ("GET", ["pushes"]) => {
            let pusher = identity(Person::Maintainer);
            let is_asked_for = call.query("searchCriteria.pusherId").is_none_or(|id| pusher["id"] == id);
            list(is_asked_for.then(|| json!({"pushId": 1, "pushedBy": pusher})).into_iter())
        }
        ("GET", ["pullrequests"]) => {
            let pulls = state.listed(call.query("searchCriteria.status")).skip(call.number("$skip").unwrap_or(0));
            list(pulls.take(call.number("$top").unwrap_or(100)).map(|pull| pull_request(call, pull)))
        }
        ("POST", ["pullrequests", number, "statuses"]) => {
            let versions = &state.pull(number)?.versions;
            let iteration = body["iterationId"].as_u64().map_or(versions.len(), |id| id as usize);
            let commit = versions.get(iteration - 1)?.head.clone();
            set_status(state, commit, &body)
        }
        (_, ["pullrequests", number, rest @ ..]) => within_pull(state.pull(number)?, call, rest)?,
        _ => return None,
    })
}

fn within_pull(pull: &mut Pull, call: &Call, path: &[&str]) -> Option<Answer> {
    let body = call.json();
    Some(match (call.method.as_str(), path) {
        ("GET", []) => Answer::json(200, pull_request(call, pull)),
        ("PATCH", []) if text(&body["description"]).chars().count() > 4000 => {
            failure(400, "A description for a pull request must not be longer than 4000 characters.")
        }
        ("PATCH", []) => {
            pull.title = body["title"].as_str().unwrap_or(&pull.title).to_owned();
            pull.description = body["description"].as_str().unwrap_or(&pull.description).to_owned();
            Answer::json(200, pull_request(call, pull))
        }
        ("GET", ["iterations"]) => list(pull.versions.iter().zip(1..).map(iteration)),
        ("GET", ["iterations", id, "changes"]) => changes(call, pull.versions.get(id.parse::<usize>().ok()? - 1)?),
        ("GET", ["threads"]) => {
            let update = json!({"id": 1, "content": "The reference was updated.", "commentType": "system", "author": identity(Person::Author)});
            let deleted = json!({"id": 1, "isDeleted": true, "commentType": "text", "author": identity(Person::Bot)});
            let noise =
                [json!({"id": 1, "comments": [update]}), json!({"id": 2, "isDeleted": true, "comments": [deleted]})];
            list(noise.into_iter().chain(pull.threads.iter().map(thread)))
        }
        ("POST", ["threads"]) => match anchor(pull, &body) {
            Ok(anchor) => {
                Answer::json(200, thread(&pull.add(Person::Bot, anchor, text(&body["comments"][0]["content"]))))
            }
            Err(why) => failure(400, why),
        },
        ("PATCH", ["threads", id]) => {
            let changed = pull.thread(id)?;
            changed.resolved_by = (!["active", "pending"].contains(&text(&body["status"]))).then_some(Person::Bot);
            Answer::json(200, thread(changed))
        }
        ("PATCH", ["threads", id, "comments", "1"]) => {
            let changed = pull.thread(id)?;
            if changed.opener().author != Person::Bot {
                return Some(failure(403, "Only the comment author and project admins can edit a comment."));
            }
            changed.comments[0].body = text(&body["content"]).to_owned();
            Answer::json(200, thread(changed)["comments"][0].clone())
        }
        ("PUT", ["reviewers", _]) => {
            pull.actions.push(format!("vote {}", body["vote"]));
            Answer::json(200, json!({}))
        }
        _ => return None,
    })
}

fn anchor(pull: &Pull, sent: &Value) -> Result<Option<Anchor>, &'static str> {
    let (context, tracking) = (&sent["threadContext"], &sent["pullRequestThreadContext"]);
    if context.is_null() {
        return Ok(None);
    }
    let is_old = context["rightFileStart"].is_null();
    let position = |end: &str| {
        let position = &context[format!("{}File{end}", if is_old { "left" } else { "right" })];
        let [line, offset] = ["line", "offset"].map(|name| position[name].as_u64().filter(|number| *number > 0));
        line.zip(offset).ok_or("A thread needs both of its ends, each with a line and an offset of 1 or more.")
    };
    let ((first, from), (last, to)) = (position("Start")?, position("End")?);
    let iteration = tracking["iterationContext"]["secondComparingIteration"].as_u64();
    let version =
        iteration.map_or(Some(pull.now()), |id| pull.versions.get(id as usize - 1)).ok_or("No such iteration.")?;
    // A wrong path is stored all the same.
    let is_it = |path: &String| context["filePath"] == format!("/{path}");
    let file =
        version.files.iter().zip(1..).find(|(file, id)| is_it(&file.path) && tracking["changeTrackingId"] == *id);
    let path = file.map_or("(a file that is no longer in the pull request)", |(file, _)| &file.path);
    Ok(Some(Anchor { offsets: (from, to), ..Anchor::new(&version.head, path, is_old, first, last) }))
}

/// Offsets start at 1 and count UTF-16 units, and the end is exclusive.
pub fn replace_span(file: &str, anchor: &Anchor, replacement: &str) -> String {
    let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
    let at = |line: u64, offset: u64| {
        let before: usize = file.split_inclusive('\n').take(line as usize - 1).map(|line| units(line).len()).sum();
        before + offset as usize - 1
    };
    let mut changed = units(file);
    changed.splice(at(anchor.first, anchor.offsets.0)..at(anchor.last, anchor.offsets.1), units(replacement));
    String::from_utf16_lossy(&changed)
}

fn set_status(state: &mut State, commit: String, sent: &Value) -> Answer {
    let new = match text(&sent["state"]) {
        "succeeded" => "success",
        "failed" => "failure",
        "notApplicable" => "skipped",
        same @ ("pending" | "error") => same,
        _ => return failure(400, "The state is not valid."),
    };
    state.statuses.insert((commit, sent["context"].to_string()), new.to_owned());
    Answer::json(200, json!({"id": 1, "state": sent["state"]}))
}

fn changes(call: &Call, version: &Version) -> Answer {
    let largest = if version.files.len() > 100 { 100 } else { PAGE };
    let (skip, top) = (call.number("$skip").unwrap_or(0), call.number("$top").unwrap_or(100).min(largest));
    let entries = version.files.iter().zip(1..).skip(skip).take(top).map(|(file, id)| {
        let kinds = [('A', "add"), ('D', "delete"), ('R', "rename")];
        let kind = kinds.into_iter().find(|(letter, _)| *letter == file.status).map_or("edit", |it| it.1);
        // A deleted file has only the path that it had.
        let path = (file.status != 'D').then(|| format!("/{}", file.path));
        let mut entry = json!({"changeTrackingId": id, "changeId": id, "changeType": kind, "item": {"path": path}});
        if "DR".contains(file.status) {
            entry["originalPath"] = json!(format!("/{}", file.old_path));
        }
        entry
    });
    let (skip, top) = if skip + top < version.files.len() { (skip + top, top) } else { (0, 0) };
    Answer::json(200, json!({"changeEntries": entries.collect::<Value>(), "nextSkip": skip, "nextTop": top}))
}

fn repository() -> Value {
    json!({"id": REPOSITORY, "name": "app", "project": {"id": PROJECT, "name": "shop"}})
}

fn pull_request(call: &Call, pull: &Pull) -> Value {
    let (branch, first) = (format!("refs/heads/{}", pull.proposal.branch), &pull.versions[0]);
    let mut request = json!({
        "pullRequestId": pull.number, "status": "active", "title": pull.title, "isDraft": false, "creationDate": DATE,
        "createdBy": identity(Person::Author), "repository": repository(), "url": site(call),
        "sourceRefName": branch, "targetRefName": format!("refs/heads/{}", pull.proposal.base),
        // These are only as new as the last trial merge.
        "lastMergeSourceCommit": {"commitId": first.head}, "lastMergeTargetCommit": {"commitId": first.target},
    });
    if !pull.description.is_empty() {
        request["description"] = json!(pull.description);
    }
    if pull.standing == Standing::Closed {
        (request["status"], request["closedDate"]) = (json!("completed"), json!(pull.updated));
    }
    if pull.proposal.is_fork {
        request["sourceRefName"] = json!(format!("refs/pull/{}/source", pull.number));
        request["forkSource"] = json!({"name": branch, "repository": {"name": "app.ada"}});
    }
    request
}

fn iteration((Version { head, target, merge_base, .. }, id): (&Version, u32)) -> Value {
    let [source, target, common] = [head, target, merge_base].map(|commit| json!({"commitId": commit}));
    json!({"id": id, "sourceRefCommit": source, "targetRefCommit": target, "commonRefCommit": common})
}

/// It does not say who resolved it.
fn thread(thread: &Thread) -> Value {
    let comments = thread.comments.iter().zip(1..).map(|(comment, id)| {
        json!({"id": id, "content": comment.body, "commentType": "text", "author": identity(comment.author)})
    });
    let context = thread.anchor.as_ref().map(|Anchor { path, is_old, first, last, offsets, .. }| {
        let side = if *is_old { "left" } else { "right" };
        json!({
            "filePath": format!("/{path}"),
            format!("{side}FileStart"): {"line": first, "offset": offsets.0},
            format!("{side}FileEnd"): {"line": last, "offset": offsets.1},
        })
    });
    let status = if thread.resolved_by.is_some() { "fixed" } else { "active" };
    json!({"id": thread.id, "status": status, "isDeleted": false, "threadContext": context, "comments": comments.collect::<Value>()})
}

fn identity(person: Person) -> Value {
    let (id, name) = (format!("33333333-0000-4000-8000-00000000000{}", person as u8), person.name());
    json!({"id": id, "displayName": name, "uniqueName": format!("{name}@example.invalid")})
}

fn list(items: impl Iterator<Item = Value>) -> Answer {
    let items: Vec<_> = items.collect();
    Answer::json(200, json!({"count": items.len(), "value": items}))
}

fn failure(status: u16, message: &str) -> Answer {
    Answer::json(status, json!({"message": message}))
}
