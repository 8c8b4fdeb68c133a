//! Each of these is turned away before the forge or a model is asked anything.

use std::io::{Read, Write};
use std::net::TcpStream;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::hooks::{Action, Hook, SECRET, exchange, status};
use super::running::Bot;
use crate::forges::host::{Call, Kind, Person};
use crate::forges::stage::Stage;

const LIMIT: usize = 25 << 20;

fn start(kind: Kind, more: &str) -> (Stage, Bot, Hook) {
    let stage = Stage::with_bug(kind);
    let bot = Bot::start(&stage, kind, more);
    let hook = bot.hook(&stage, Action::Opened);
    (stage, bot, hook)
}

#[track_caller]
fn assert_untouched(stage: &Stage, bot: &Bot) {
    assert!(bot.is_idle());
    assert_eq!((stage.host.front().calls().len(), stage.panel.server.requests().len()), (0, 0));
}

#[test]
fn a_wrong_or_missing_proof_is_refused_before_the_body_is_parsed() {
    for kind in [Kind::Github, Kind::Gitlab] {
        let (stage, bot, hook) = start(kind, "");
        let broken = Hook { body: "{".to_owned(), ..hook.clone() };
        assert_eq!(bot.send(&Hook { secret: "guess", ..hook.clone() }), 401);
        assert_eq!(bot.send(&Hook { secret: "", ..hook.clone() }), 401);
        assert_eq!((bot.send(&Hook { secret: "guess", ..broken.clone() }), bot.send(&broken)), (401, 400));
        let by_another_route = hook.request().replacen(&kind.name(), "gitea", 1);
        assert_eq!(exchange(&bot.address, &by_another_route).unwrap(), 401);
        assert_eq!(Call::new("POST", &format!("http://{}/webhook/{}", bot.address, kind.name())).send().status, 401);
        assert_eq!(bot.metric("deliveries_total{outcome=\"unproven\"}"), 5.0);
        assert_untouched(&stage, &bot);
    }
}

#[test]
fn an_edited_body_fails_its_signature_on_github_and_on_gitlab() {
    let (stage, bot, hook) = start(Kind::Github, "");
    assert_eq!(exchange(&bot.address, &hook.request().replace("\"number\":7", "\"number\":8")).unwrap(), 401);
    assert_untouched(&stage, &bot);

    let (_stage, bot, hook) = start(Kind::Gitlab, "");
    let key = hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(&SECRET["whsec_".len()..]).unwrap());
    let now = jiff::Timestamp::now().as_second().to_string();
    let tag = BASE64_STANDARD.encode(hmac::sign(&key, format!("one.{now}.{}", hook.body).as_bytes()));
    let send = |body: &str| {
        let call = Call::new("POST", &format!("http://{}/webhook/gitlab", bot.address)).with("webhook-id", "one");
        let call = call.with("webhook-timestamp", &now).with("webhook-signature", &format!("v1,{tag}"));
        Call { body: body.into(), ..call.with("x-gitlab-event", &hook.event) }.send().status
    };
    assert_eq!([send(&hook.body.replace("\"iid\":7", "\"iid\":8")), send(&hook.body)], [401, 202]);
}

#[test]
fn a_replay_is_known_by_its_id_and_by_its_body_even_after_a_kill() {
    let (stage, bot, _) = start(Kind::Github, "");
    stage.host.comment(stage.number, Person::Maintainer, None, "@magpie review");
    let hook =
        bot.hook(&stage, Action::Commented { id: stage.host.posted(stage.number)[0].id, body: "@magpie review" });
    assert_eq!(bot.send(&hook), 202);
    bot.wait_for(1, "reviewed").settle();
    drop(bot);
    stage.host.front().forget_calls();
    stage.panel.server.take_requests();

    let bot = Bot::start(&stage, Kind::Github, "");
    let same_id = Hook { id: hook.id.clone(), ..bot.hook(&stage, Action::Pushed) };
    assert_eq!([&hook, &Hook { id: "new".into(), ..hook.clone() }, &same_id].map(|hook| bot.send(hook)), [200; 3]);
    assert_eq!(bot.metric("deliveries_total{outcome=\"replayed\"}"), 3.0);
    assert_untouched(&stage, &bot);
}

#[test]
fn an_unlisted_repository_is_refused_and_so_is_the_listed_path_on_another_kind_of_forge() {
    let (stage, bot, _) = start(Kind::Github, "");
    let sent = |kind, path| bot.send(&Hook::of(kind, path, 7, "", Action::Opened));
    assert_eq!(["team/other", "team/app2", "team/app/../x", ""].map(|path| sent(Kind::Github, path)), [403; 4]);
    assert_eq!((sent(Kind::Gitlab, "team/app"), bot.metric("deliveries_total{outcome=\"unlisted\"}")), (200, 5.0));
    assert_untouched(&stage, &bot);
}

#[test]
fn what_calls_for_no_review_is_acknowledged_and_not_stored() {
    let (stage, bot, _) = start(Kind::Github, "");
    let chat = bot.hook(&stage, Action::Commented { id: 1, body: "> @magpie review\n\nWhat does that do?" });
    let ping = Hook::new(Kind::Github, "ping", &json!({"zen": "Hello."}));
    assert_eq!([chat, ping, bot.hook(&stage, Action::Closed)].map(|hook| bot.send(&hook)), [200; 3]);
    assert_eq!([bot.get("/webhook/github").status, bot.get("/").status], [405, 404]);
    assert_untouched(&stage, &bot);
}

#[test]
fn a_body_over_the_limit_is_cut_off_whether_or_not_it_says_its_length() {
    let (stage, bot, hook) = start(Kind::Github, "");
    assert_eq!(exchange(&bot.address, &hook.head(LIMIT + 1)).unwrap(), 413);
    let head = hook.head(0).replace("Content-Length: 0", "Transfer-Encoding: chunked");
    assert_eq!(exchange(&bot.address, &format!("{head}{:x}\r\n{}", LIMIT + 1, " ".repeat(LIMIT + 1))).unwrap(), 413);
    assert_untouched(&stage, &bot);
    let large = Hook { body: hook.body.clone() + &" ".repeat(1 << 20), ..hook };
    assert_eq!(bot.send(&large), 202);
}

#[cfg(target_os = "linux")]
#[test]
fn bodies_at_and_past_the_limit_fit_under_a_cap_on_memory() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    for kind in [Kind::Github, Kind::Gitlab] {
        let (stage, bot, hook) = start(kind, "");
        let cap = Rlimit { current: Some(250 << 20), maximum: Some(250 << 20) };
        prlimit(Some(Pid::from_child(&bot.process)), Resource::Data, cap).unwrap();
        assert_eq!(exchange(&bot.address, &hook.head(1 << 40)).unwrap(), 413);
        // Held as values, these would take sixteen times the room of their text.
        let padding = format!("{{\"padding\":[{}0],", "0,".repeat((LIMIT - hook.body.len()) / 2 - 10));
        let full = Hook { body: hook.body.replacen('{', &padding, 1), ..hook };
        assert_eq!(bot.send(&Hook { secret: "guess", ..full.clone() }), 401);
        assert_untouched(&stage, &bot);
        assert_eq!(bot.send(&full), 202);
    }
}

#[test]
fn a_slow_body_or_head_is_cut_off() {
    let (stage, bot, hook) = start(Kind::Github, "read_timeout = 1");
    let [mut half_a_head, half_a_body] =
        ["POST /webhook/github HTTP/1.1\r\nX".to_owned(), hook.head(100) + "{"].map(|start| {
            let mut connection = TcpStream::connect(&bot.address).unwrap();
            connection.write_all(start.as_bytes()).unwrap();
            connection
        });
    assert_eq!(status(&half_a_body).unwrap(), 408);
    half_a_head.read_to_end(&mut Vec::new()).unwrap();
    assert_untouched(&stage, &bot);
}

#[test]
fn idle_connections_give_way_to_a_delivery() {
    let (_stage, bot, hook) = start(Kind::Github, "read_timeout = 600");
    let mut idle: Vec<_> = (0..260).map(|_| TcpStream::connect(&bot.address).unwrap()).collect();
    assert_eq!((bot.send(&hook), idle[0].read(&mut [0]).unwrap()), (202, 0));
    assert!(bot.metric("connections_evicted_total") >= 5.0);
}
