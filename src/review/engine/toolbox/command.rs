//! A command as a tool: its schema, and a model's arguments turned into the program's.

use std::collections::BTreeMap;

use regex::Captures;
use serde_json::{Map, Value, json};

use crate::config::{PLACEHOLDER, Parameter, ParameterKind, ToolConfig};
use crate::git::Side;
use crate::providers::ToolSpec;
use crate::review::quotes::Code;

const MAX_VALUE_BYTES: usize = 16 << 10;

fn type_in_schema(kind: ParameterKind) -> &'static str {
    match kind {
        ParameterKind::String | ParameterKind::Path => "string",
        ParameterKind::Integer => "integer",
        ParameterKind::Number => "number",
        ParameterKind::Boolean => "boolean",
    }
}

pub fn spec(name: &str, tool: &ToolConfig) -> ToolSpec {
    let property = |Parameter { kind, description, choices, .. }: &Parameter| {
        let usual = (*kind == ParameterKind::Path).then_some("A file, from the root of the repository.");
        let description = description.as_deref().or(usual).map(|text| ("description", json!(text)));
        let choices = (!choices.is_empty()).then(|| ("enum", json!(choices)));
        Value::from_iter([("type", json!(type_in_schema(*kind)))].into_iter().chain(description).chain(choices))
    };
    let properties: Value = tool.parameters.iter().map(|(name, parameter)| (name, property(parameter))).collect();
    let required: Vec<_> = tool.parameters.iter().filter(|(_, it)| !it.optional).map(|(name, _)| name).collect();
    let schema = json!({"type": "object", "properties": properties, "required": required});
    let parameters = serde_json::value::to_raw_value(&schema).expect("a value is JSON");
    ToolSpec { name: name.to_owned(), description: tool.description.clone(), parameters }
}

/// Each of the command's arguments stays one argument, whatever is put in it. The error is for the model.
pub fn fill(tool: &ToolConfig, given: &Map<String, Value>, code: &Code) -> Result<Vec<String>, String> {
    if let Some(name) = given.keys().find(|name| !tool.parameters.contains_key(*name)) {
        return Err(format!("This tool has no parameter {name}."));
    }
    let mut values = BTreeMap::new();
    for (name, parameter) in &tool.parameters {
        let value = match given.get(name).filter(|value| !value.is_null()) {
            Some(value) => Some(read(parameter, value, code).map_err(|problem| format!("{name} {problem}."))?),
            None if parameter.optional => None,
            None => return Err(format!("{name} is missing.")),
        };
        values.insert(name.as_str(), value);
    }
    let (mut args, mut takes_options) = (Vec::new(), true);
    for template in &tool.command.args {
        if PLACEHOLDER.captures_iter(template).any(|found| values.get(&found[1]) == Some(&None)) {
            continue;
        }
        let value = |found: &Captures| values.get(&found[1]).cloned().flatten().unwrap_or_else(|| found[0].to_owned());
        let arg = PLACEHOLDER.replace_all(template, value).into_owned();
        // Many programs read more options from a file named after @.
        if takes_options && arg.starts_with(['-', '@']) && !template.starts_with(['-', '@']) {
            return Err(format!("{template} cannot start with - or @, since the program would take it for an option."));
        }
        takes_options &= template != "--";
        args.push(arg);
    }
    Ok(args)
}

fn read(parameter: &Parameter, value: &Value, code: &Code) -> Result<String, String> {
    let text = match (parameter.kind, value) {
        (ParameterKind::String, Value::String(text)) => text.clone(),
        (ParameterKind::Integer, Value::Number(number)) if !number.is_f64() => number.to_string(),
        (ParameterKind::Number, Value::Number(_)) | (ParameterKind::Boolean, Value::Bool(_)) => value.to_string(),
        (ParameterKind::Path, Value::String(written)) => {
            let path = code.real_path(written);
            code.snapshot.read(Side::New, &path).map_err(|reason| format!("cannot be read: {reason}"))?;
            if code.snapshot.files().iter().any(|file| file.is_link && file.path == path) {
                return Err("is a link".to_owned());
            }
            format!("./{path}")
        }
        (kind, _) => return Err(format!("must be of type {}", type_in_schema(kind))),
    };
    match text {
        _ if text.len() > MAX_VALUE_BYTES || text.contains('\0') => Err("is too long, or holds a NUL".to_owned()),
        _ if parameter.choices.is_empty() || parameter.choices.contains(&text) => Ok(text),
        _ => Err(format!("must be one of {}", parameter.choices.join(", "))),
    }
}
