use crate::sandbox::Sandbox;

#[test]
fn schemas_are_checked_in_both_directions() {
    let sandbox = Sandbox::new();
    let line = "(new writer, old reader): id: the writer's double cannot be read as long\n";
    assert_eq!(sandbox.run("compat row.avsc next.avsc").fails(1, "1 breaking change"), format!("forward {line}"));
    assert!(sandbox.run("compat next.avsc row.avsc").fails(1, "1 breaking").starts_with("backward (old writer, new"));
    assert_eq!(sandbox.run("compat row.avsc next.avsc --direction backward").text(), "compatible\n");
    assert_eq!(sandbox.pipe(sandbox.read("row.avsc"), "compat - row.avsc").text(), "compatible\n");
}

#[test]
fn protocols_come_from_files_or_servers_in_any_mix() {
    let sandbox = Sandbox::new()
        .with("old.avdl", "protocol P { int count(); void gone(); }")
        .with("new.avdl", "protocol P { int count(string of); }");
    let (old, new) = (sandbox.mock("old.avdl"), sandbox.mock("new.avdl"));
    let expected = sandbox.run("compat old.avdl new.avdl").fails(1, "2 breaking changes");
    let lines: Vec<_> = expected.lines().collect();
    assert!(lines[0].starts_with("backward (old client, new server): message `count`, request at of: "), "{expected}");
    assert_eq!(lines[1], "backward (old client, new server): message `gone`: the server lacks it");

    let (old, new) = (format!("tcp://{}", old.address), format!("http://{}", new.address));
    for pair in [format!("{old} new.avdl"), format!("old.avdl {new}"), format!("{old} {new}")] {
        assert_eq!(sandbox.run(&format!("compat {pair}")).fails(1, "2 breaking changes"), expected);
    }
    assert_eq!(sandbox.run(&format!("compat {old} old.avdl")).text(), "compatible\n");
}

#[test]
fn files_with_no_messages_are_compared_type_by_type() {
    let sandbox = Sandbox::new()
        .with("old.avdl", "protocol P { record In { long n; } record Out { In inner; } fixed Gone(1); fixed Was(2); }")
        .with("new.avdl", r#"record In { int n; } record Out { In inner; } @aliases(["Was"]) fixed Is(2);"#);
    let report = sandbox.run("compat old.avdl new.avdl --direction backward").fails(1, "2 breaking changes");
    assert!(
        report.contains("type `Gone`: the reader lacks it") && report.contains("type `Out`: inner.n: "),
        "{report}"
    );
}

#[test]
fn a_protocol_and_a_schema_need_a_type() {
    let sandbox = Sandbox::new().with("item.avdl", "namespace acme; record Item { string name; }");
    sandbox.run("compat shop.avdl row.avsc").fails(1, "--type");
    assert_eq!(sandbox.run("compat shop.avdl item.avdl --type Item").text(), "compatible\n");
}
