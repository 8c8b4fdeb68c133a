use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use magpie_tui::config::{Config, Dirs};
use magpie_tui::git::{Repo, Target};
use magpie_tui::providers::{Beat, Request, Scripted};
use magpie_tui::review::{Audience, Event, Handle, Launch, Prepared, Resume, Review, Stage, prepare};
use serde_json::{Value, json};

/// A changed line of both `a.rs` and `b.rs`, which also have 100 lines such as `step(7);`.
pub const LINE: &str = "let share = total / count;";

type Script = Arc<dyn Fn(&Asked) -> Vec<Beat> + Send + Sync>;

/// A request, as a script sees it.
#[derive(Debug, Clone)]
pub struct Asked {
    pub model: String,
    pub first_question: String,
    pub question: String,
    pub earlier_messages: usize,
    pub is_verifier: bool,
}

impl Asked {
    pub fn candidates(&self) -> Vec<&str> {
        self.question.split("<candidate id=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
    }

    pub fn is_debate(&self) -> bool {
        self.question.contains("are disputed")
    }
}

/// How a model behaves: what it raises, and its stance on every candidate in the cross-check and in debate.
#[derive(Clone, Default)]
pub struct Part {
    raises: Vec<Value>,
    stances: Vec<Value>,
    delay: u64,
}

pub fn raises(severity: &str) -> Part {
    Part::default().and_raises(json!({"severity": severity}))
}

pub fn says(stance: &str) -> Part {
    Part::default().then(json!({"stance": stance}))
}

pub fn silent() -> Part {
    Part::default()
}

impl Part {
    /// `fields` are laid over a finding on [`LINE`].
    pub fn and_raises(mut self, fields: Value) -> Self {
        let usual = json!({"path": "a.rs", "quote": LINE, "severity": "P2", "title": "Divides by zero", "body": "An empty list has no count."});
        self.raises.push(overlay(usual, fields));
        self
    }

    /// Adds the check that it gives in its next round of checking. The last one serves for every later round.
    pub fn then(mut self, fields: Value) -> Self {
        self.stances.push(fields);
        self
    }

    pub fn after_seconds(self, delay: u64) -> Self {
        Self { delay, ..self }
    }

    pub fn reply(&self, asked: &Asked) -> Vec<Beat> {
        let candidates = asked.candidates();
        let stance = if asked.is_debate() { self.stances.last() } else { self.stances.first() };
        let checks = candidates.iter().filter_map(|id| {
            Some(format!(
                "<check>{}</check>",
                overlay(json!({"id": id, "quote": LINE, "reason": "So it reads."}), stance?.clone())
            ))
        });
        let findings =
            self.raises.iter().filter(|_| candidates.is_empty()).map(|fields| format!("<finding>{fields}</finding>"));
        vec![
            Beat::Wait(Duration::from_secs(self.delay)),
            Beat::say(findings.chain(checks).collect::<String>() + "<done/>"),
        ]
    }
}

fn overlay(mut usual: Value, fields: Value) -> Value {
    usual.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    usual
}

#[derive(Default)]
pub struct Scenario {
    defaults: String,
    seats: String,
    scripts: BTreeMap<String, Script>,
}

pub struct Ran {
    pub review: Review,
    pub asked: Vec<Asked>,
    pub events: Vec<Event>,
    pub launch: Launch,
    handle: Handle,
    log: Arc<Mutex<Vec<Asked>>>,
    _folder: tempfile::TempDir,
}

impl Scenario {
    /// Its model has its name.
    pub fn seat(self, name: &str, part: Part) -> Self {
        self.seat_with(name, name, "").script(name, move |asked| part.reply(asked))
    }

    pub fn seat_with(mut self, name: &str, model: &str, more: &str) -> Self {
        self.seats += &format!("[[seats]]\nname = '{name}'\nmodel = 's:{model}'\n{more}\n");
        self
    }

    pub fn verifier(self, part: Part) -> Self {
        self.script("verifier", move |asked| part.reply(asked))
    }

    pub fn script(mut self, model: &str, script: impl Fn(&Asked) -> Vec<Beat> + Send + Sync + 'static) -> Self {
        self.scripts.insert(model.to_owned(), Arc::new(script));
        self
    }

    pub fn with(mut self, default: &str) -> Self {
        self.defaults += &format!("{default}\n");
        self
    }

    pub async fn run(self) -> Ran {
        let mut ran = self.start(Audience::Headless);
        ran.until_done().await;
        ran
    }

    /// A role with a script has a model of its own name. Any other is chosen from the seats.
    pub fn start(self, audience: Audience) -> Ran {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("repo");
        std::fs::create_dir(&root).unwrap();
        let steps: String = (1..=100).map(|n| format!("step({n});\n")).collect();
        for (text, git) in [
            (steps.clone(), "init -q"),
            (steps.clone(), "add ."),
            (steps.clone(), "commit -qm base"),
            (format!("{LINE}\n}}\n{steps}"), "status"),
        ] {
            ["a.rs", "b.rs"].iter().for_each(|name| std::fs::write(root.join(name), &text).unwrap());
            let mut command = Command::new("git");
            command.env_clear().envs(std::env::vars().filter(|(name, _)| name == "PATH")).current_dir(&root);
            assert!(
                command
                    .args(["-c", "user.name=t", "-c", "user.email=t@example.invalid"])
                    .args(git.split(' '))
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
        }

        let roles = ["analyzer", "verifier", "summarizer"].into_iter().filter(|role| self.scripts.contains_key(*role));
        let roles: String = roles.map(|role| format!("{role} = 's:{role}'\n")).collect();
        let config = format!("[defaults]\nskip_context = true\n{}[roles]\n{roles}{}", self.defaults, self.seats);
        let (config, asked) = (Arc::new(Config::parse("config", &config).unwrap()), Arc::new(Mutex::new(Vec::new())));
        let log = Arc::clone(&asked);
        let provider = Scripted::new(move |request: Request| {
            let is_verifier = request.system.starts_with("You verify");
            let first_question = Request { messages: &request.messages[..1], ..request }.question().into();
            let asked = Asked {
                model: request.model.into(),
                first_question,
                question: request.question().into(),
                earlier_messages: request.messages.len() - 1,
                is_verifier,
            };
            if request.system.starts_with("You are ") || is_verifier {
                log.lock().unwrap().push(asked.clone());
            } else if !["analyzer", "summarizer"].contains(&request.model) {
                return vec![Beat::say("<done/>")];
            }
            self.scripts[request.model](&asked)
        });
        let (repo, dirs) = (Repo::discover(&root).unwrap(), Dirs::under(folder.path()));
        let usual = Launch::new(repo, config, dirs, tokio::runtime::Handle::current());
        let launch = Launch {
            target: Target::Uncommitted,
            models: usual.models.with("s", Arc::new(provider)),
            audience,
            ..usual
        };
        let handle = prepare(&launch).unwrap().start(&tokio::runtime::Handle::current());
        Ran {
            review: Review::default(),
            asked: Vec::new(),
            events: Vec::new(),
            launch,
            handle,
            log: asked,
            _folder: folder,
        }
    }
}

impl Ran {
    pub fn send(&mut self, command: magpie_tui::review::Command) -> &mut Self {
        self.handle.commands.send(command).unwrap();
        self
    }

    /// Takes events up to the next one that `is_it`.
    pub async fn until(&mut self, is_it: impl Fn(&Event) -> bool) -> &mut Self {
        loop {
            let record = self.handle.events.recv().await.expect("the engine ended");
            self.review.apply(&record);
            self.events.push(record.event.clone());
            if is_it(&record.event) {
                self.asked = self.log.lock().unwrap().clone();
                return self;
            }
        }
    }

    pub async fn until_done(&mut self) -> &mut Self {
        self.until(|event| *event == Event::StageEntered { stage: Stage::Done }).await
    }

    /// Leaves, and starts a new review or resumes this one.
    pub async fn again(&mut self, resume: Option<Resume>) -> &mut Self {
        self.again_with(|launch| prepare(&Launch { resume, ..launch.clone() }).unwrap()).await
    }

    pub async fn again_with(&mut self, prepared: impl FnOnce(&Launch) -> Prepared) -> &mut Self {
        self.handle.commands = tokio::sync::mpsc::unbounded_channel().0;
        while self.handle.events.recv().await.is_some() {}
        self.log.lock().unwrap().clear();
        self.handle = prepared(&self.launch).start(&tokio::runtime::Handle::current());
        (self.review, self.events) = Default::default();
        self
    }

    /// The verdict, then each finding: `BLOCK; F1 P1 confirmed`.
    pub fn outline(&self) -> String {
        let findings = self.review.findings().map(|finding| {
            format!("; {} {} {}", finding.id, finding.severity(), magpie_tui::review::export::labels(finding).join(" "))
        });
        format!("{}{}", self.review.verdict().unwrap(), findings.collect::<String>())
    }
}
