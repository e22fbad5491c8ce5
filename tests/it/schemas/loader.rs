//! Files, folders, imports and the search path.

use std::fs;
use std::path::Path;

use avro_core::SchemaError;
use avro_core::schema::{Parser, SchemaErrorKind};
use avro_ipc::{Definition, Loaded, Loader, Message};
use tempfile::TempDir;

use super::{assert_refused, names};

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(root)
    }

    fn load(&self, inputs: &[&str], search_path: &[&str]) -> Result<Loaded, SchemaError> {
        let loader = search_path.iter().fold(Loader::new(), |loader, it| loader.search_path(self.0.path().join(it)));
        loader.load(inputs.iter().map(|input| self.0.path().join(input)))
    }

    fn paths<'a>(&self, loaded: &'a Loaded) -> Vec<&'a Path> {
        loaded.paths().iter().map(|path| path.strip_prefix(self.0.path()).unwrap()).collect()
    }
}

const ID: &str = r#"{"type": "fixed", "name": "a.Id", "size": 4}"#;

#[test]
fn a_folder_holds_files_that_use_each_other() {
    let project = Project::new(&[
        ("in/a.avdl", "@namespace(\"a\") protocol P { Order place(Id id); }"),
        (
            "in/deep/order.avsc",
            &format!(r#"{{"type": "record", "name": "a.Order", "fields": [{{"name": "id", "type": {ID}}}]}}"#),
        ),
        ("in/id.avsc", ID),
        ("in/types.avdl", "namespace b; record Unused { a.Order order; }"),
        ("in/notes.txt", "not read"),
        ("in/.hidden/old.avsc", "not read"),
    ]);
    let loaded = project.load(&["in", "in/deep/../id.avsc"], &[]).unwrap();
    assert_eq!(names(loaded.types()), ["a.Id", "a.Order", "b.Unused"]);
    assert_eq!(names(loaded.protocols()[0].types()), ["a.Id", "a.Order"]);
    use Definition::{Protocol, Schema, Types};
    assert!(matches!(loaded.definitions(), [Protocol(_), Schema(_), Schema(_), Types(_)]));
}

#[test]
fn imports_may_form_diamonds_and_cycles() {
    let project = Project::new(&[
        (
            "top.avdl",
            r#"protocol Top { void first(); import idl "x/left.avdl"; import idl "right.avdl"; void last(L l); }"#,
        ),
        (
            "x/left.avdl",
            r#"protocol Left { import protocol "../base.avpr"; import idl "../top.avdl"; record L { R? r; } }"#,
        ),
        ("right.avdl", r#"protocol Right { import protocol "base.avpr"; import schema "id.json"; record R { L l; } }"#),
        ("base.avpr", r#"{"protocol": "Base", "messages": {"base": {"request": [], "response": "a.Id"}}}"#),
        ("id.json", ID),
    ]);
    let loaded = project.load(&["top.avdl"], &[]).unwrap();
    let [protocol] = loaded.protocols() else { panic!("{loaded:?}") };
    assert_eq!(protocol.messages().iter().map(Message::name).collect::<Vec<_>>(), ["first", "base", "last"]);
    assert_eq!(names(protocol.types()), ["L", "R", "a.Id"]);
    assert_eq!(loaded.paths().len(), 5);
}

#[test]
fn an_import_is_sought_beside_its_file_and_then_on_the_search_path() {
    let project = Project::new(&[
        ("in/main.avdl", r#"import idl "near.avdl"; import idl "far.avdl"; import idl "classpath:/last.avdl";"#),
        ("in/near.avdl", "fixed Near(1);"),
        ("one/near.avdl", "not read"),
        ("one/far.avdl", "fixed Far(1);"),
        ("two/far.avdl", "not read"),
        ("two/last.avdl", "fixed Last(1);"),
    ]);
    let loaded = project.load(&["in/main.avdl"], &["one", "two"]).unwrap();
    assert_eq!(names(loaded.types()), ["Near", "Far", "Last"]);
    assert_eq!(
        project.paths(&loaded),
        ["in/main.avdl", "in/near.avdl", "one/far.avdl", "two/last.avdl"].map(Path::new)
    );

    let error = assert_refused(project.load(&["in/main.avdl"], &[]), "cannot find `far.avdl`");
    assert_eq!((error.kind(), error.position().unwrap().column), (SchemaErrorKind::Io, 36));
}

#[test]
fn the_search_path_gives_only_the_types_that_are_used() {
    let project = Project::new(&[
        ("main.avsc", r#"{"type": "array", "items": "a.Order"}"#),
        ("broken.avsc", r#""a.Bad""#),
        ("lib/any-name.avdl", "namespace a; record Order { Id id; Bare bare; } fixed Unused(1);"),
        ("lib/deep/id.avsc", ID),
        ("lib/bare.avdl", "fixed Bare(1);"),
        ("lib/Bad.avsc", "{oops"),
        ("later/id.avsc", &ID.replace('4', "5")),
    ]);
    let loaded = project.load(&["main.avsc"], &["lib", "later"]).unwrap();
    assert_eq!(names(loaded.types()), ["a.Id", "Bare", "a.Order"]);
    assert!(project.paths(&loaded).contains(&Path::new("lib")));

    let error = assert_refused(project.load(&["broken.avsc"], &["lib"]), "expected a key");
    assert!(error.path().unwrap().ends_with("Bad.avsc"));
}

#[test]
fn two_different_definitions_name_both_files() {
    let project = Project::new(&[
        ("types/one.avsc", ID),
        ("types/two.avdl", "fixed a.Id(5);"),
        ("messages/one.avdl", "protocol P { int f(); }"),
        ("messages/two.avdl", "protocol P { long f(); }"),
    ]);
    for folder in ["types", "messages"] {
        let shown = assert_refused(project.load(&[folder], &[]), "two definitions that differ").to_string();
        assert!(shown.contains("one.av") && shown.contains("two.avdl"), "{shown}");
    }
}

#[test]
fn a_protocol_given_twice_is_kept_once() {
    let project = Project::new(&[
        ("a.avdl", "protocol P { fixed OnlyTypes(1); }"),
        ("b.avdl", "protocol P { int f(); void g(); }"),
        (
            "b.avpr",
            r#"{"protocol": "P", "messages": {"g": {"request": [], "response": "null"}, "f": {"request": [], "response": "int"}}}"#,
        ),
    ]);
    let loaded = project.load(&[""], &[]).unwrap();
    assert_eq!(loaded.protocols().iter().map(|protocol| protocol.messages().len()).collect::<Vec<_>>(), [2]);
    assert_eq!(names(loaded.types()), ["OnlyTypes"]);
}

#[test]
fn a_text_is_known_by_its_content() {
    for (text, expected) in [
        ("/* c */ \"int\"", r#""int""#),
        ("schema int?;", r#"["null","int"]"#),
        ("fixed F(1);", r#"[{"type":"fixed","name":"F","size":1}]"#),
        (r#"{"protocol": "P"}"#, r#"{"protocol":"P","namespace":"","types":[],"messages":{}}"#),
    ] {
        assert_eq!(Loader::new().load_text("-", text).unwrap().definitions()[0].to_json(), expected);
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let project = Project::new(&[("empty/notes.txt", ""), ("id.avsc", ID)]);
    assert_refused(project.load(&["absent.avsc"], &[]), "absent.avsc");
    assert_refused(project.load(&["empty"], &[]), "no .avsc, .avpr or .avdl file");
    let limited = |size| Loader::new().parser(Parser::new().max_text_size(size)).load([project.0.path()]);
    assert!(limited(ID.len()).is_ok());
    assert!(assert_refused(limited(ID.len() - 1), "max_text_size").path().unwrap().ends_with("id.avsc"));
}

#[cfg(unix)]
#[test]
fn a_link_back_to_the_folder_is_followed_once() {
    let project = Project::new(&[("in/id.avsc", ID)]);
    std::os::unix::fs::symlink(project.0.path().join("in"), project.0.path().join("in/again")).unwrap();
    assert_eq!(project.load(&["in"], &[]).unwrap().definitions().len(), 1);
}
