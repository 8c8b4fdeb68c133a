//! Finds the name of a defining node, which each grammar keeps somewhere else.

use tree_sitter::Node;

use super::SymbolKind;

pub struct Named<'tree> {
    pub name: Node<'tree>,
    /// A type named in the definition itself: Go's receiver, or the scope in C++'s `Cart::total`.
    pub owner: Option<Node<'tree>>,
    pub kind: SymbolKind,
    pub body: Option<Node<'tree>>,
}

/// `None` where the node defines nothing after all, as with `struct cart *c` or a destructuring pattern.
pub fn named(node: Node<'_>, kind: SymbolKind) -> Option<Named<'_>> {
    let field = |name| node.child_by_field_name(name);
    let function = field("value").or_else(|| field("right")).filter(|value| is_function(*value));
    let body = function.unwrap_or(node).child_by_field_name("body");
    let mut owner = field("receiver").and_then(|receiver| receiver.named_child(0)).and_then(type_name);
    let mut name = match node.kind() {
        "assignment_expression" => function.and(field("left")?.child_by_field_name("property"))?,
        "pair" => function.and(field("key"))?,
        kind if kind.ends_with("_specifier") => body.and(field("name"))?,
        "message" | "enum" | "service" | "rpc" => node.named_child(0)?.named_child(0)?,
        "enum_field" => node.named_child(0)?,
        _ => ["name", "declarator", "pattern", "left", "property"].into_iter().find_map(field)?,
    };
    // C wraps a name in a declarator for each `*`, `&` and `()`.
    while name.named_child_count() > 0 {
        name = match name.kind() {
            "qualified_identifier" | "template_function" | "template_type" => {
                owner = name.child_by_field_name("scope").and_then(type_name).or(owner);
                name.child_by_field_name("name")?
            }
            kind if kind.ends_with("declarator") => name.child_by_field_name("declarator").or(name.named_child(0))?,
            _ => return None,
        };
    }
    let kind = if function.is_some() { SymbolKind::Function } else { kind };
    name.kind().ends_with("identifier").then_some(Named { name, owner, kind, body })
}

/// `Cart`, out of `*Cart`, `&'a shop::Cart<T>` or a node whose `type` is one of those.
pub fn type_name(node: Node<'_>) -> Option<Node<'_>> {
    let mut inner = std::iter::successors(Some(node), |node| {
        node.child_by_field_name("type").or_else(|| node.child_by_field_name("name")).or_else(|| node.named_child(0))
    });
    inner.find(|node| node.named_child_count() == 0)
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function" | "func_literal")
}
