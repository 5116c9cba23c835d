//! One row for each language.

/// A language, and where its grammar keeps definitions.
///
/// The lists hold kinds of node. `kind:field` says where the name is, if not in the field `name`;
/// in a grammar without fields, `field` is the kind of the child that holds it.
pub struct Language {
    /// What people call it.
    pub name: &'static str,
    extensions: &'static str,
    pub(crate) grammar: fn() -> tree_sitter::Language,
    /// Definitions wherever they stand.
    pub(crate) definitions: &'static str,
    /// Definitions outside functions, and anywhere if their value is a function.
    pub(crate) variables: &'static str,
    /// Definitions only if their value is a function, or is exported.
    pub(crate) bindings: &'static str,
    /// Levels that a name may leave out.
    pub(crate) namespaces: &'static str,
    /// What belongs to the one definition inside it.
    pub(crate) wrappers: &'static str,
    /// What stands for `$` in a pattern, since the grammar must take it for part of a name.
    pub(crate) sigil: char,
    /// Code around `@`, in which a pattern is read. The first that it fits counts.
    pub(crate) contexts: &'static [&'static str],
    /// More such code, for what the same text is as a type or an argument. Each that fits counts.
    pub(crate) roles: &'static [&'static str],
    /// What opens the type arguments that a call may have after its name.
    pub(crate) type_arguments: Option<&'static str>,
    /// Whether a call may leave out its parentheses.
    pub(crate) has_bare_calls: bool,
    /// Whether `'a'` and `"a"` are the same.
    pub(crate) has_two_quotes: bool,
}

const JAVASCRIPT: Language = Language {
    name: "JavaScript",
    extensions: "js jsx mjs cjs",
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    definitions: "function_declaration generator_function_declaration function_signature \
        class_declaration abstract_class_declaration interface_declaration enum_declaration \
        type_alias_declaration internal_module method_definition method_signature \
        abstract_method_signature",
    variables: "variable_declarator public_field_definition field_definition:property",
    bindings: "pair:key assignment_expression:left",
    namespaces: "",
    wrappers: "export_statement lexical_declaration variable_declaration ambient_declaration",
    sigil: '$',
    contexts: &["@", "(@)", "class A { @ }", "@ class A {}"],
    roles: &[],
    type_arguments: None,
    has_bare_calls: false,
    has_two_quotes: true,
};

const TYPESCRIPT: Language = Language {
    name: "TypeScript",
    extensions: "ts mts cts",
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    roles: &["let a: @;"],
    type_arguments: Some("<"),
    ..JAVASCRIPT
};

const PLAIN: Language = Language {
    variables: "",
    bindings: "",
    wrappers: "",
    sigil: 'µ',
    contexts: &["@"],
    has_two_quotes: false,
    ..JAVASCRIPT
};

/// Every language, the most used first.
pub static LANGUAGES: &[Language] = &[
    TYPESCRIPT,
    Language {
        name: "TSX",
        extensions: "tsx",
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        ..TYPESCRIPT
    },
    JAVASCRIPT,
    Language {
        name: "Python",
        extensions: "py pyi",
        grammar: || tree_sitter_python::LANGUAGE.into(),
        definitions: "function_definition class_definition type_alias_statement:left",
        variables: "assignment:left",
        wrappers: "decorated_definition",
        contexts: &["@", "@\ndef f(): pass"],
        roles: &["f(@)"],
        has_two_quotes: true,
        ..PLAIN
    },
    Language {
        name: "Go",
        extensions: "go",
        grammar: || tree_sitter_go::LANGUAGE.into(),
        definitions: "function_declaration method_declaration type_spec type_alias method_elem",
        variables: "const_spec var_spec",
        wrappers: "type_declaration const_declaration var_declaration",
        contexts: &["var _ = @\n", "func f() {\n@\n}\n", "@\n"],
        roles: &["var _ @\n"],
        ..PLAIN
    },
    Language {
        name: "Rust",
        extensions: "rs",
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        definitions: "function_item function_signature_item struct_item enum_item union_item \
            trait_item type_item mod_item const_item static_item macro_definition impl_item:type",
        contexts: &["fn f() { @; }", "@\nfn f() {}"],
        roles: &["type A = @;"],
        type_arguments: Some("::<"),
        ..PLAIN
    },
    Language {
        name: "Java",
        extensions: "java",
        grammar: || tree_sitter_java::LANGUAGE.into(),
        definitions: "class_declaration interface_declaration enum_declaration record_declaration \
            annotation_type_declaration method_declaration constructor_declaration",
        variables: "variable_declarator enum_constant",
        wrappers: "field_declaration constant_declaration",
        sigil: '$',
        contexts: &["class A { int a = @; }", "@;", "class A { @ }", "@ class A {}"],
        roles: &["class A { @ a; }", "import @;"],
        type_arguments: Some("<"),
        ..PLAIN
    },
    Language {
        name: "C#",
        extensions: "cs",
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
        definitions: "class_declaration struct_declaration interface_declaration enum_declaration \
            record_declaration delegate_declaration method_declaration constructor_declaration \
            property_declaration local_function_statement",
        variables: "variable_declarator",
        namespaces: "namespace_declaration file_scoped_namespace_declaration",
        wrappers: "variable_declaration field_declaration",
        contexts: &["class A { int a = @; }", "@;", "class A { @ }"],
        roles: &["class A { @ a; }"],
        type_arguments: Some("<"),
        ..PLAIN
    },
    Language {
        name: "C",
        extensions: "c",
        grammar: || tree_sitter_c::LANGUAGE.into(),
        definitions: "function_definition:declarator type_definition:declarator struct_specifier \
            union_specifier enum_specifier preproc_def preproc_function_def",
        variables: "declaration:declarator",
        roles: &["@ a;"],
        contexts: &["int f() { return @; }", "void f() { @; }", "@\n"],
        ..PLAIN
    },
    Language {
        name: "C++",
        extensions: "cc cpp cxx h hh hpp hxx",
        grammar: || tree_sitter_cpp::LANGUAGE.into(),
        definitions: "function_definition:declarator type_definition:declarator class_specifier \
            struct_specifier union_specifier enum_specifier alias_declaration preproc_def \
            preproc_function_def",
        variables: "declaration:declarator field_declaration:declarator",
        namespaces: "namespace_definition",
        wrappers: "template_declaration",
        roles: &["@ a;"],
        type_arguments: Some("<"),
        contexts: &["int f() { return @; }", "void f() { @; }", "@\n"],
        ..PLAIN
    },
    Language {
        name: "Ruby",
        extensions: "rb rake",
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
        definitions: "class module method singleton_method",
        variables: "assignment:left",
        has_bare_calls: true,
        has_two_quotes: true,
        ..PLAIN
    },
    Language {
        name: "Kotlin",
        extensions: "kt kts",
        grammar: || tree_sitter_kotlin_sg::LANGUAGE.into(),
        definitions: "class_declaration:type_identifier object_declaration:type_identifier \
            type_alias:type_identifier function_declaration:simple_identifier",
        variables: "property_declaration:variable_declaration enum_entry:simple_identifier",
        contexts: &["val a = @\n", "fun f() {\n@\n}\n", "@\n", "@ class A\n"],
        roles: &["val a: @ = b\n"],
        type_arguments: Some("<"),
        ..PLAIN
    },
    Language {
        name: "PHP",
        extensions: "php",
        grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
        definitions: "class_declaration interface_declaration trait_declaration enum_declaration \
            function_definition method_declaration",
        variables: "property_element const_element:",
        namespaces: "namespace_definition",
        wrappers: "property_declaration const_declaration",
        contexts: &["<?php @;", "<?php class A { @ }"],
        has_two_quotes: true,
        ..PLAIN
    },
];

impl Language {
    /// The language of the file at `path`, by its extension.
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let has_it = |known: &str| known.eq_ignore_ascii_case(extension);
        LANGUAGES.iter().find(|language| language.extensions.split(' ').any(has_it))
    }
}
