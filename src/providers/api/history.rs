//! A conversation as the protocols need it, with each assistant turn as its service sent it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::providers::{Message, ToolCall};

/// What `Reply::native` holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Native<'a> {
    /// Empty if the turn has to be rebuilt from its text and calls.
    #[serde(borrow)]
    pub items: Vec<&'a RawValue>,
    /// Of the request that the turn answered.
    pub input_tokens: Option<u64>,
}

impl<'a> Native<'a> {
    pub fn of(message: &'a Message) -> Option<Self> {
        let Message::Assistant { native, .. } = message else { return None };
        serde_json::from_str(native.as_ref()?).ok()
    }
}

pub(super) enum Turn<'a> {
    User { text: &'a str },
    Assistant { text: &'a str, calls: &'a [ToolCall] },
    ToolResult { call_id: &'a str, name: &'a str, text: &'a str },
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Item<'a, T> {
    Replayed(&'a RawValue),
    Built(T),
}

/// The items of each message. `build` makes those that cannot be replayed.
pub(super) fn items<'a, T>(
    messages: &'a [Message],
    build: impl Fn(Turn<'a>) -> Vec<T>,
) -> impl Iterator<Item = Vec<Item<'a, T>>> {
    let mut open_calls: &[ToolCall] = &[];
    messages.iter().map(move |message| {
        let turn = match message {
            Message::User { text } => Turn::User { text },
            Message::Assistant { text, calls, .. } => {
                open_calls = calls;
                Turn::Assistant { text, calls }
            }
            Message::ToolResult { call_id, text } => {
                let call = open_calls.iter().find(|call| call.id == *call_id);
                Turn::ToolResult { call_id, name: call.map_or("", |call| &call.name), text }
            }
        };
        match Native::of(message).filter(|native| !native.items.is_empty()) {
            Some(native) => native.items.into_iter().map(Item::Replayed).collect(),
            None => build(turn).into_iter().map(Item::Built).collect(),
        }
    })
}

/// Servers parse the calls in a history, and would reject it over one that the model garbled.
pub(super) fn sound_arguments(arguments: &str) -> &RawValue {
    let object = serde_json::from_str::<&RawValue>(arguments).ok().filter(|json| json.get().starts_with('{'));
    object.unwrap_or_else(|| serde_json::from_str("{}").expect("{} is JSON"))
}

pub(super) fn to_raw(item: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(item).expect("the keys of an item are strings")
}
