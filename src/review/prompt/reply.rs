//! Reads the answer to a prompt that asks for one fenced list in JSON.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::text::{markdown, one_line, truncate};

/// An error is worded for the model, which may mend its reply.
pub fn reply_list<T: DeserializeOwned>(reply: &str) -> Result<Vec<T>, String> {
    let block = markdown::last_code_block(reply).unwrap_or_else(|| reply.to_owned());
    let list = &block[block.find('[').ok_or("it holds no JSON list")?..];
    Vec::deserialize(&mut serde_json::Deserializer::from_str(list))
        .map_err(|error| format!("its JSON cannot be read ({})", truncate(&one_line(&error.to_string()), 200)))
}
