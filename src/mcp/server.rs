//! Speaks MCP on standard input and output, and carries out each call.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::answers::{Catalog, Overview, Reply, State, WholeFinding};
use super::error::{Refusal, ServeError};
use super::inquiry::Question;
use super::progress::Progress;
use super::reviews::{Reviews, Setup};
use super::run::Run;
use super::tools::{
    AskAboutFinding, Call, Entry, FollowReview, INSTRUCTIONS, ListReviews, ReadFinding, StopReview, TOOLS, Wait,
};
use super::untrusted::clip;
use crate::review::Review;
use crate::text::{one_line, secrets};

/// Until the input ends or `told_to_stop` comes. By then every session is saved and every process of ours has ended.
pub async fn serve(setup: Setup, told_to_stop: impl Future<Output = ()> + Send + 'static) -> Result<(), ServeError> {
    let reviews = Reviews::new(setup)?;
    // Once the input ends, rmcp waits for the calls under way, and they would wait for their reviews.
    let ((input, mut relay), closing) = (tokio::io::duplex(1 << 16), reviews.closing.clone());
    tokio::spawn(async move {
        let mut stdin = tokio::io::stdin();
        tokio::select! {
            _ = tokio::io::copy(&mut stdin, &mut relay) => {}
            () = told_to_stop => {}
        }
        closing.cancel();
    });
    match Server(Arc::clone(&reviews)).serve((input, tokio::io::stdout())).await {
        Ok(service) => drop(service.waiting().await),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => {
            tracing::error!(%error, "no handshake");
            return Err(ServeError::Handshake);
        }
    }
    reviews.closing.cancel();
    reviews.stop(|_| true).await;
    Ok(())
}

struct Server(Arc<Reviews>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Entry::describe).collect()))
    }

    /// A cancelled call ends only the wait. Clients also cancel when they time out, and the work has been paid for.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params("there is no such tool", None));
        };
        let progress = Progress::new();
        let answer =
            async { self.answer((tool.parse)(request.arguments.unwrap_or_default().into())?, &progress).await };
        let answer = tokio::select! {
            answer = answer => answer,
            never = progress.send(&context) => never,
            () = context.ct.cancelled() => Err(Refusal::CutOff),
        };
        Ok(match answer {
            Ok(json) => CallToolResult::success(vec![ContentBlock::text(json)]),
            Err(refusal) => {
                // Git and forges have a say in these words.
                let [error, hint] =
                    [refusal.to_string(), refusal.hint()].map(|text| clip(&one_line(&secrets::mask(&text)), 1500));
                tracing::info!(tool = tool.name, error, "refused");
                CallToolResult::error(vec![ContentBlock::text(format!("error: {error}\nhint: {hint}"))])
            }
        }
        .into())
    }
}

impl Server {
    async fn answer(&self, call: Call, progress: &Progress) -> Result<String, Refusal> {
        let reviews = &self.0;
        Ok(match call {
            Call::Review(request) => {
                let deadline = deadline(request.wait_seconds);
                json(&follow(&reviews.start(request).await?, deadline, 0, progress).await)
            }
            Call::Follow(FollowReview { session, offset, wait_seconds }) => json(&match reviews.running(&session) {
                Some(run) => follow(&run, deadline(wait_seconds), offset.unwrap_or(0), progress).await,
                None => {
                    self.look_at(&session, |review, state| Overview::new(review, state, offset.unwrap_or(0))).await?
                }
            }),
            Call::Read(ReadFinding { session, finding: id }) => {
                let read = |review: &Review, state| review.finding(id).map(|it| WholeFinding::new(review, state, it));
                json(&self.look_at(&session, read).await?.ok_or(Refusal::NoFinding { id })?)
            }
            Call::Ask(request) => json(&self.ask(&request, progress).await?),
            Call::Stop(StopReview { session }) => {
                reviews.stop(|running| running == session).await;
                json(&self.look_at(&session, |review, state| Overview::new(review, state, 0)).await?)
            }
            Call::List(ListReviews { folder }) => {
                json(&Catalog::new(&reviews.list(folder).await?, |session| reviews.running(session).is_some()))
            }
        })
    }

    async fn look_at<T>(&self, session: &str, read: impl FnOnce(&Review, State) -> T) -> Result<T, Refusal> {
        Ok(match self.0.running(session) {
            Some(run) => read(&run.review.borrow(), State::Running),
            None => self.0.saved(session).await.map(|review| read(&review, State::of(&review, false)))?,
        })
    }

    async fn ask(&self, request: &AskAboutFinding, progress: &Progress) -> Result<Reply, Refusal> {
        let (reviews, AskAboutFinding { session, finding: id, .. }) = (&self.0, request);
        let (deadline, text) = (deadline(request.wait_seconds), request.question()?);
        if reviews.running(session).is_some() {
            return Err(Refusal::StillRunning);
        }
        let review = reviews.saved(session).await?;
        let finding = review.finding(*id).ok_or(Refusal::NoFinding { id: *id })?;
        let explainer = review.explainer(finding);
        if review.plan.members().all(|member| member != explainer) {
            return Err(Refusal::NobodyToAsk);
        }
        let question = Question::new(finding.id, explainer, text);
        if let Some(inquiry) = reviews.ask(session, &question).await? {
            progress.tell("waiting for the answer".to_owned());
            if timeout_at(deadline, inquiry.answer(&question)).await.is_err() {
                return Ok(Reply::AWAITED);
            }
        }
        Ok(Reply::new(&reviews.saved(session).await?, &question))
    }
}

fn deadline(wait: Option<Wait>) -> Instant {
    Instant::now() + Wait::or_usual(wait)
}

async fn follow(run: &Run, deadline: Instant, offset: usize, progress: &Progress) -> Overview {
    let is_running = timeout_at(deadline, progress.follow(run.review.clone())).await.is_err();
    let review = run.review.borrow();
    Overview::new(&review, State::of(&review, is_running), offset)
}

fn json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("an answer is JSON")
}
