//! One sample for each language, with its definitions and matches worked out by hand.
#![expect(clippy::unwrap_used, reason = "a test may panic")]

use std::rc::Rc;

use forewarn_syntax::{CodePattern, LANGUAGES, Language, Parsed, fixed_parts, names};

/// A file name, its text, each definition as `name:first-last`, and patterns with their lines.
type Sample =
    (&'static str, &'static str, &'static str, &'static [(&'static str, &'static [usize])]);

const SCRIPT: &str = "\
export class Cart {
  total() {
    const sum = jwt
      .verify(a, b,); // jwt.verify(c)
    return 'jwt.verify(d)';
  }
}
export const login = async () => {
  require(\"moment\");
};
Cart.prototype.clear = function () {};
";
const SCRIPT_NAMES: &str = "Cart:1-7 Cart.total:2-6 login:8-10 Cart.clear:11-11";
const SCRIPT_PATTERNS: &[(&str, &[usize])] = &[
    ("jwt.verify($$$)", &[3]),
    ("$A.verify($B, $C);", &[4]),
    ("jwt.verify($A)", &[]),
    ("require('moment')", &[9]),
];

const KOTLIN: &str = "\
import java.util.Date
const val RATE = 2
@Entity
data class Cart(val size: Int) {
    val count: Int
        get() = size
    init { val start = 1 }
    @Test
    fun total(): Int {
        val sum = jwt
            .verify(a, b) // jwt.verify(c)
        runBlocking { log(\"jwt.verify(d)\") }
        return sum!!
    }
    companion object {
        fun make() = Cart(1)
    }
}
fun <T> Cart<T>.clear() {}
enum class Kind { A }
typealias Id = Int
";

const SAMPLES: &[Sample] = &[
    ("a.ts", SCRIPT, SCRIPT_NAMES, SCRIPT_PATTERNS),
    ("a.js", SCRIPT, SCRIPT_NAMES, SCRIPT_PATTERNS),
    (
        "a.tsx",
        "interface Props {\n  go(): void\n}\nexport default function App(p: Props) {\n  return <b>{p as any} p as any</b>\n}\n",
        "Props:1-3 Props.go:2-2 App:4-6",
        &[("$A as any", &[5]), ("<b>$$$</b>", &[5])],
    ),
    (
        "a.py",
        "RATE = 2\nclass Cart:\n    @property\n    def total(self):\n        x = float(\n            1)  # float(2)\n        return 'float(3)'\n",
        "RATE:1-1 Cart:2-7 Cart.total:3-7",
        &[("float($$$)", &[5]), ("return \"float(3)\"", &[7])],
    ),
    (
        "a.go",
        "package a\ntype Cart[T any] struct{}\nfunc (c *Cart[T]) Total() {\n\tfmt.Println(x) // fmt.Println(y)\n\tdefer f(\"fmt.Println(z)\")\n}\nfunc HandleA() {}\nconst Max = 1\n",
        "Cart:2-2 Cart.Total:3-6 HandleA:7-7 Max:8-8",
        &[("fmt.Println($A)", &[4]), ("fmt.Println($$$)", &[4]), ("defer $F($$$)", &[5])],
    ),
    (
        "a.rs",
        "#[derive(Debug)]\nstruct Cart<T>(T);\nimpl<T> Sum for &a::Cart<T> {\n    fn total() {\n        a.b()\n            .unwrap(); // c.unwrap()\n        println!(\"d.unwrap()\");\n    }\n}\nuse a::b;\n",
        "Cart:1-2 Cart:3-9 Cart.total:4-8",
        &[("$A.unwrap()", &[6]), ("println!($$$)", &[7]), ("use a::$B", &[10])],
    ),
    (
        "A.java",
        "import java.util.Date;\nclass Cart {\n  int size = 1;\n  @Override\n  int total() {\n    Date d = new Date(); // new Date()\n    throw new Oops(\"new Date()\");\n  }\n}\n",
        "Cart:2-9 Cart.size:3-3 Cart.total:4-8",
        &[
            ("new Date()", &[6]),
            ("throw new Oops($$$)", &[7]),
            ("import java.util.Date", &[1]),
            ("@Override", &[4]),
        ],
    ),
    (
        "A.cs",
        "namespace Shop {\nclass Cart {\n  int size = 1;\n  int Total() {\n    var a = Console.Read(1); // Console.Read(2)\n  }\n}\n}\n",
        "Cart:2-7 Cart.size:3-3 Cart.Total:4-6",
        &[("Console.Read($$$)", &[5])],
    ),
    (
        "a.c",
        "struct cart { int n; };\nstatic char *total(struct cart *c) {\n  strcpy(a, b); /* strcpy(c, d) */\n  free(a);\n}\n",
        "cart:1-1 total:2-5",
        &[("strcpy($$$)", &[3]), ("free($A)", &[4])],
    ),
    (
        "a.cpp",
        "namespace shop {\nclass Cart { int total(); };\ntemplate <class T>\nint &Cart::total() {\n  std::rand(); // std::rand()\n}\n}\n",
        "Cart:2-2 Cart.total:2-2 Cart.total:3-6",
        &[("std::rand()", &[5])],
    ),
    (
        "a.rb",
        "class Shop::Cart\n  def empty?\n    Time.now # Time.now\n  end\n  def self.make; end\nend\n",
        "Shop.Cart:1-6 Shop.Cart.empty?:2-4 Shop.Cart.make:5-5",
        &[("Time.now", &[3])],
    ),
    (
        "a.kt",
        KOTLIN,
        "RATE:2-2 Cart:3-18 Cart.count:5-6 Cart.total:8-14 Cart.make:16-16 Cart.clear:19-19 Kind:20-20 Kind.A:20-20 Id:21-21",
        &[
            ("jwt.verify($$$)", &[10]),
            ("jwt.verify($A)", &[]),
            ("$A!!", &[13]),
            ("import java.util.Date", &[1]),
            ("@Test", &[8]),
            ("runBlocking { $$$ }", &[12]),
        ],
    ),
    (
        "a.php",
        "<?php\nnamespace Shop;\nclass Cart {\n  private $size;\n  function total() {\n    md5($a); // md5($b)\n  }\n}\n",
        "Cart:3-8 Cart.size:4-4 Cart.total:5-7",
        &[("md5($A)", &[6]), ("md5($a)", &[6]), ("md5($b)", &[])],
    ),
];

fn parsed(file: &str, text: &str) -> Rc<Parsed> {
    Parsed::new(Language::of(file).unwrap(), text).unwrap()
}

fn selected(file: &str, text: &str, symbol: &str) -> Option<Vec<String>> {
    Some(parsed(file, text).select(&[symbol])?.into_iter().map(|one| one.name).collect())
}

#[test]
fn each_language_gives_its_definitions_and_matches() {
    let mut wrong = Vec::new();
    for language in LANGUAGES {
        let is_its = |sample: &&Sample| Language::of(sample.0).unwrap().name == language.name;
        let &(file, text, expected, patterns) = SAMPLES.iter().find(is_its).unwrap();
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let file_syntax = parsed(file, &text);
            let found = file_syntax.definitions().into_iter();
            let found =
                found.map(|one| format!("{}:{}-{}", one.name, one.lines.start(), one.lines.end()));
            let found = found.collect::<Vec<_>>().join(" ");
            wrong.extend((found != expected).then(|| format!("{file}: {found}")));
            for &(pattern, lines) in patterns {
                let found =
                    CodePattern::new(language, pattern).map(|one| one.lines_in(&file_syntax));
                wrong.extend(
                    (found.as_deref() != Some(lines))
                        .then(|| format!("{file}: {pattern}: {found:?}")),
                );
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_symbol_takes_in_its_methods_and_a_star_stays_in_its_level() {
    assert!(
        names("Cart", "Cart.total") && names("*.t*t*l", "Cart.total") && names("Handle*", "Handle")
    );
    assert!(
        !names("total", "Cart.total") && !names("Cart", "Carts") && !names("C*l", "Cart.total")
    );
    let (file, text, ..) = SAMPLES.iter().find(|sample| sample.0 == "a.go").unwrap();
    assert_eq!(selected(file, text, "Cart").unwrap(), ["Cart", "Cart.Total"]);
    assert_eq!(selected("a.ts", SCRIPT, "Cart").unwrap(), ["Cart", "Cart.clear"]);
    assert_eq!(selected("a.cs", "namespace A.B;\nclass C {}", "A.B.C").unwrap(), ["C"]);
}

#[test]
fn an_error_leaves_a_symbol_in_doubt_only_if_it_may_concern_it() {
    let text = "function a() { return 1 }\nfunction b() { return ) }\n";
    assert_eq!(selected("a.ts", text, "a").unwrap(), ["a"]);
    assert_eq!(selected("a.ts", text, "b"), None);
    assert_eq!(selected("a.ts", text, "other").unwrap(), [""; 0]);
    assert_eq!(selected("a.py", "class (:\n  def total(:\n", "Cart.total"), None);
}

#[test]
fn code_leaves_out_comments_and_keeps_strings() {
    let file = parsed("a.rs", "/// Doc.\nfn a() { /* b */ \"/* c */\" }");
    assert_eq!(file.code(&file.definitions()[0]), "fn a() {  \"/* c */\" }");
    let file = parsed("a.py", "def a():\n  \"\"\"Doc.\"\"\"\n  return 'b'");
    assert_eq!(file.code(&file.definitions()[0]), "def a():\n  \n  return 'b'");
}

#[test]
fn a_pattern_is_one_whole_piece_of_code() {
    for pattern in ["jwt.verify(", "a(); b()", "// note", ")"] {
        assert!(CodePattern::new(Language::of("a.ts").unwrap(), pattern).is_none(), "{pattern}");
    }
    assert_eq!(fixed_parts("jwt.verify($$$ARGS, $b)"), ["verify", "jwt", ".", "b", "$"]);
    assert_eq!(fixed_parts("$A"), [""; 0]);
}

/// Each line that the pattern is to match ends in `!`, which is taken off.
const MARKED: &[(&str, &str, &str)] = &[
    ("a.php", "$_GET[$A]", "<?php\necho $_GET['a'];!\necho $x['a'];\necho $_POST['a'];"),
    ("a.php", "use A\\B", "<?php\nuse A\\B;!\nuse A\\B\\C;"),
    ("a.py", "import os", "import os!\nimport os.path\nimport os, sys!"),
    ("a.py", "from a.b import $C", "from a.b import c!\nfrom a.b.c import d"),
    ("a.py", "verify=False", "get(u, verify = False)!\nverify = False!\nget(u, verify=True)"),
    (
        "a.py",
        "get($$$, verify=False, $$$)",
        "get(verify=False)!\nget(u, verify=False)!\nget(u, verify=False, y=2)!\nget(u, x=False)",
    ),
    ("a.py", "@cache", "@cache!\ndef f(): cache"),
    ("a.go", "sync.Mutex", "package a\nvar a sync.Mutex!\nvar b = sync.Mutex{}!\nvar c x.Mutex"),
    ("a.go", "interface{}", "package a\nvar a interface{}!\nvar b interface{ f() }"),
    ("a.go", "return nil", "package a\nfunc f() {\nreturn nil!\nreturn nil, err\n}"),
    ("A.java", "Date", "class A {\nDate a;!\nObject b = new Date();!\nLocalDate c;\n}"),
    ("A.java", "java.util.Date", "import java.util.Date;!\nclass A {\njava.util.Date a;!\n}"),
    (
        "A.java",
        "new Vector()",
        "class A {\nObject a = new Vector<>();!\nObject b = new Vector(1);\n}",
    ),
    ("A.cs", "Get($$$)", "class A {\nint a = Get<B>(1);!\nint b = Get(1);!\n}"),
    ("a.c", "FILE", "FILE *a;!\nint b; // FILE"),
    ("a.cpp", "std::auto_ptr<$T>", "std::auto_ptr<X> a;!\nstd::unique_ptr<X> auto_ptr;"),
    ("a.ts", "any", "x as any;!\nlet y: any[];!\nPromise.any(z);"),
    ("a.ts", "$A | $B", "a | b;!\nlet c: D | E;"),
    ("a.ts", "@Injectable()", "@Injectable()!\nclass A {}\nInjectable();"),
    ("a.ts", "jwt.verify($A, $$$)", "jwt.verify<T>(a);!\njwt.verify(a, b);!\njwt.verify();"),
    ("a.rb", "puts($$$)", "puts 'a'!\nputs('a', 'b')!\nprint 'puts'"),
    ("a.rb", "puts('a')", "puts('a')!\nputs 'a', 'b'"),
    ("a.kt", "Date", "val a: Date = b!\nval c = Date()!\nval d = 1"),
    ("a.kt", "import a.b", "import a.b!\nimport a.b.c"),
    ("a.rs", "Rc", "type A = Rc<u8>;!\nfn f() { Rc::new(1); }!"),
    ("a.rs", "transmute($A)", "fn f() {\ntransmute::<A, B>(a);!\ntransmute(a, b);\n}"),
    (
        "a.rs",
        "$A.unwrap()",
        "fn f() {\nprintln!(\"{}\", a.unwrap());!\nvec![b\n.unwrap(); 2];!\nm! { let c = \
         n!(d.unwrap()); }!\nm!(\"e.unwrap()\", unwrap(), g.unwrap_or(1));\n}",
    ),
];

#[test]
fn a_pattern_matches_its_text_in_each_role_and_nothing_longer() {
    let mut wrong = Vec::new();
    for (file, pattern, marked) in MARKED {
        let lines = (1..).zip(marked.lines()).filter(|(_, line)| line.ends_with('!'));
        let expected: Vec<usize> = lines.map(|(number, _)| number).collect();
        let text = format!("{marked}\n").replace("!\n", "\n");
        let found = CodePattern::new(Language::of(file).unwrap(), pattern)
            .map(|one| one.lines_in(&parsed(file, &text)));
        wrong.extend((found != Some(expected)).then(|| format!("{file}: {pattern}: {found:?}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn each_name_that_a_statement_defines_is_found() {
    for (file, text, expected) in [
        ("a.js", "exports.a = wrap(async () => {});\nmodule.exports.B = 5;\nc.d = 1;", "a B"),
        ("a.js", "module.exports = { a() {} };", "a"),
        ("a.ts", "export const { a, b: c, d = e, ...f } = g(), [h] = i;", "a c d f h"),
        ("a.go", "package a\nvar x, y = 1, 2\nconst a, b = 1, 2\n", "x y a b"),
        ("a.py", "A, (B, C) = d\ntype E = int\ntype F[T] = list[T]\ng[0] = 1\n", "A B C E F"),
        ("a.rb", "A, B = 1, 2\n", "A B"),
        ("a.c", "int a, *b = 0;\n", "a b"),
        ("a.cpp", "namespace n { class A; }\nint n::A::b() {}\nint C::d() {}", "A.b C.d"),
        ("a.rs", "impl dyn A { fn b() {} }", "A A.b"),
    ] {
        let names: Vec<_> =
            parsed(file, text).definitions().into_iter().map(|one| one.name).collect();
        assert_eq!(names.join(" "), expected, "{text}");
    }
}
