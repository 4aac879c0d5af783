//! Within a crate, no top-level modules import each other in a circle.

use crate::layers::{all_crates, folder, sources};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

fn first_word(text: &str) -> &str {
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap()
}

/// The first name of each path that follows a `crate::`.
fn named_from_root(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        names.push(first_word(path));
        let mut depth = 0;
        for (at, sign) in path.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_word(path[at + 1..].trim_start())),
                _ => {}
            }
        }
    }
    names
}

fn public_items(code: &str) -> impl Iterator<Item = &str> {
    let is_keyword = |word: &&str| {
        "pub pub(crate) async const static fn struct enum trait type"
            .split(' ')
            .any(|keyword| keyword == *word)
    };
    code.lines()
        .filter(|line| {
            line.starts_with("pub") && !line.contains(" use ") && !line.contains(" mod ")
        })
        .filter_map(move |line| line.split(' ').find(|word| !is_keyword(word)))
        .map(first_word)
}

/// The code of each top-level module, without comments.
fn modules(source: &Path) -> BTreeMap<String, String> {
    let mut modules = BTreeMap::<_, String>::new();
    for file in sources(source) {
        let top = file.strip_prefix(source).unwrap().iter().next().unwrap();
        let text = std::fs::read_to_string(&file).unwrap();
        let code = modules.entry(first_word(top.to_str().unwrap()).to_owned());
        let lines = text.split_inclusive('\n');
        code.or_default()
            .extend(lines.filter(|line| !line.trim_start().starts_with("//")));
    }
    modules
}

fn imports(mut modules: BTreeMap<String, String>) -> Imports {
    modules.remove("tests");
    let root = ["lib", "main"].map(|name| modules.remove(name).unwrap_or_default());
    let is_roots_own = |item: &&str| root.concat().contains(&format!("fn {item}("));
    // The root exports items again, so a name after `crate::` is a module or an item of one.
    let mut homes = BTreeMap::new();
    for (module, code) in &modules {
        let items = public_items(code).filter(|item| !is_roots_own(item));
        homes.extend(items.map(|item| (item, module)));
    }
    homes.extend(modules.keys().map(|module| (module.as_str(), module)));
    let of_module = |(module, code): (&String, &String)| {
        let used = named_from_root(code).into_iter();
        let others = used.filter_map(|name| homes.get(name).copied());
        (
            module.clone(),
            others.filter(|it| *it != module).cloned().collect(),
        )
    };
    modules.iter().map(of_module).collect()
}

/// Takes away the modules that import none of the rest, until only circles and their users are left.
fn without_lowest(mut imports: Imports) -> Imports {
    loop {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, used| !used.is_disjoint(&left));
        if imports.len() == left.len() {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for name in all_crates() {
        let imports = imports(modules(&folder(name).join("src")));
        assert_eq!(without_lowest(imports), Imports::new(), "{name}");
    }
}

#[test]
fn a_circle_through_the_roots_exports_is_seen() {
    let modules = [
        (
            "sheet",
            "use crate::{text::{cut, pad}, Edit};\npub struct Sheet;",
        ),
        ("edits", "pub struct Edit(crate::Sheet);"),
        ("text", "pub fn cut() {}"),
    ];
    let modules = modules.map(|(name, code)| (name.to_owned(), code.to_owned()));
    let left = without_lowest(imports(modules.into()));
    assert!(left.keys().eq(["edits", "sheet"]), "{left:?}");
}
