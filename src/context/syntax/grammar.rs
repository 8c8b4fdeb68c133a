//! Which nodes matter in each grammar. Tables stand in for tree-sitter's queries, which take up to 65 ms to build.

use super::SymbolKind;
use crate::text::Language;

/// Each list holds node kinds, separated by blanks.
pub struct Grammar {
    pub language: fn() -> tree_sitter::Language,
    functions: &'static str,
    prototypes: &'static str,
    types: &'static str,
    values: &'static str,
    imports: &'static str,
    /// What is prose here, besides [`PROSE`].
    strings: &'static str,
}

const PROSE: &str = "comment line_comment block_comment string_content string_fragment";
const CLOSURES: &str = "arrow_function function_expression func_literal lambda_expression closure_expression";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Defines(SymbolKind),
    /// Gives members to a type that is defined elsewhere.
    Extends,
    Closure,
    /// Belongs to the definition after it.
    Attribute,
    Import,
    Prose,
}

impl Grammar {
    pub fn of(path: &str) -> Option<&'static Self> {
        Some(match Language::of(path)?.name {
            // A `.h` file is as often C++, whose grammar also reads C.
            "C" if path.ends_with(".c") => &C,
            "C" | "C++" => &CPP,
            "Go" => &GO,
            "Java" => &JAVA,
            "JavaScript" => &JAVASCRIPT,
            "Proto" => &PROTO,
            "Python" => &PYTHON,
            "Rust" => &RUST,
            "Scala" => &SCALA,
            "TSX" => &TSX,
            "TypeScript" => &TYPESCRIPT,
            _ => return None,
        })
    }

    pub fn role(&self, kind: &str) -> Option<Role> {
        let roles = [
            (self.functions, Role::Defines(SymbolKind::Function)),
            (self.prototypes, Role::Defines(SymbolKind::Prototype)),
            (self.types, Role::Defines(SymbolKind::Type)),
            (self.values, Role::Defines(SymbolKind::Value)),
            (self.imports, Role::Import),
            (self.strings, Role::Prose),
            (PROSE, Role::Prose),
            (CLOSURES, Role::Closure),
            ("impl_item", Role::Extends),
            ("attribute_item decorator", Role::Attribute),
        ];
        roles.into_iter().find(|(kinds, _)| kinds.split_whitespace().any(|listed| listed == kind)).map(|(_, role)| role)
    }
}

const C: Grammar = Grammar {
    language: || tree_sitter_c::LANGUAGE.into(),
    functions: "function_definition preproc_function_def",
    prototypes: "function_declarator",
    types: "struct_specifier union_specifier enum_specifier type_definition class_specifier alias_declaration",
    values: "preproc_def init_declarator enumerator",
    imports: "preproc_include using_declaration",
    strings: "raw_string_content",
};

const CPP: Grammar = Grammar { language: || tree_sitter_cpp::LANGUAGE.into(), ..C };

const GO: Grammar = Grammar {
    language: || tree_sitter_go::LANGUAGE.into(),
    functions: "function_declaration method_declaration",
    prototypes: "method_elem",
    types: "type_spec type_alias",
    values: "const_spec var_spec",
    imports: "import_declaration package_clause",
    strings: "interpreted_string_literal raw_string_literal",
};

const JAVA: Grammar = Grammar {
    language: || tree_sitter_java::LANGUAGE.into(),
    functions: "method_declaration constructor_declaration",
    prototypes: "",
    types: "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    values: "variable_declarator enum_constant",
    imports: "import_declaration package_declaration",
    strings: "multiline_string_fragment",
};

const TYPESCRIPT: Grammar = Grammar {
    language: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    functions: "function_declaration generator_function_declaration method_definition assignment_expression pair",
    prototypes: "function_signature method_signature abstract_method_signature",
    types: "class_declaration abstract_class_declaration interface_declaration type_alias_declaration enum_declaration",
    values: "variable_declarator public_field_definition field_definition",
    imports: "import_statement export_clause",
    strings: "jsx_text regex",
};

const TSX: Grammar = Grammar { language: || tree_sitter_typescript::LANGUAGE_TSX.into(), ..TYPESCRIPT };

const JAVASCRIPT: Grammar = Grammar { language: || tree_sitter_javascript::LANGUAGE.into(), ..TYPESCRIPT };

const PROTO: Grammar = Grammar {
    language: || tree_sitter_proto::LANGUAGE.into(),
    functions: "rpc",
    prototypes: "",
    types: "message enum service",
    values: "enum_field",
    imports: "import package",
    strings: "string",
};

const PYTHON: Grammar = Grammar {
    language: || tree_sitter_python::LANGUAGE.into(),
    functions: "function_definition",
    prototypes: "",
    types: "class_definition",
    values: "assignment",
    imports: "import_statement import_from_statement",
    strings: "",
};

const RUST: Grammar = Grammar {
    language: || tree_sitter_rust::LANGUAGE.into(),
    functions: "function_item macro_definition",
    prototypes: "function_signature_item",
    types: "struct_item enum_item union_item trait_item type_item",
    values: "const_item static_item enum_variant",
    imports: "use_declaration",
    strings: "",
};

const SCALA: Grammar = Grammar {
    language: || tree_sitter_scala::LANGUAGE.into(),
    functions: "function_definition",
    prototypes: "function_declaration",
    types: "class_definition object_definition trait_definition enum_definition type_definition",
    values: "val_definition var_definition given_definition",
    imports: "import_declaration package_identifier",
    strings: "string",
};
