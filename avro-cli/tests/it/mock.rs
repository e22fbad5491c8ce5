use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn results_and_the_log_are_taken_back_in_both_styles() {
    for style in ["", "--plain"] {
        let sandbox = Sandbox::new();
        let mut mock = sandbox.mock(&format!("shop.avdl {style}"));
        let echo = format!("call tcp://{} echo - {style}", mock.address);
        let mut parameters = json!({"item": {"name": "\u{1b}", "due": null, "parts": {"é": "\u{0}ÿ"}}});
        for _ in 0..8 {
            let result = sandbox.pipe(parameters.to_string(), &echo).json();
            let call = mock.next_call();
            assert_eq!((&call["parameters"], &call["reply"]), (&parameters, &result));
            parameters = json!({"item": result});
        }
    }
}

#[test]
fn the_seed_decides_what_is_made_up() {
    let sandbox = Sandbox::new();
    let made_up = |seed| {
        let mock = sandbox.mock(&format!("shop.avdl --seed {seed}"));
        [(); 2].map(|()| sandbox.run(&format!(r#"call tcp://{} find {{"key":""}}"#, mock.address)).text())
    };
    let first = made_up(1);
    assert_ne!(first[0], first[1]);
    assert_eq!(first, made_up(1));
    assert_ne!(first, made_up(2));
}

#[test]
fn a_made_up_ndarray_is_one_that_numpy_takes() {
    let protocol = r#"protocol Camera {
        @logicalType("ndarray") record ndarray { array<int> shape; string typestr; bytes data; int version; }
        ndarray image();
    }"#;
    let sandbox = Sandbox::new().with("camera.avdl", protocol);
    let mock = sandbox.mock("camera.avdl");
    let image = sandbox.run(&format!("call yaq://{} image", mock.address)).json();
    let doubles = image["data"].as_str().unwrap().chars().count() / 8;
    assert_eq!(image, json!({"shape": [doubles], "typestr": "<f8", "data": image["data"], "version": 3}));
}

#[test]
fn a_result_that_cannot_exist_is_a_system_error() {
    let sandbox = Sandbox::new().with("loop.avdl", "protocol P { record Loop { Loop next; } Loop m(); }");
    let mut mock = sandbox.mock("loop.avdl");
    sandbox.run(&format!("call tcp://{} m", mock.address)).fails(4, "has no finite datum");
    assert!(mock.next_call()["reply"]["$error"].is_string());
}

#[test]
fn replies_are_checked_at_the_start() {
    let faults = [
        (r#"{"ad": 1}"#, "unknown message `ad`; did you mean `add`? (at line 1"),
        ("{\n\"add\": \"x\"}", "the reply to `add`: expected int, found the string `x` (at line 2, column 8)"),
        (r#"{"add": {"$error": {"Missing": {"key": ""}}}}"#, "unknown branch `Missing`"),
        (r#"{"add": {"$error": "a", "b": 1}}"#, "only key"),
        (r#"{"add": 1, "add": 2}"#, "given twice"),
        (r#"{"tell": {"$error": "a"}}"#, "one-way"),
        ("[]", "expected an object"),
    ];
    for (replies, words) in faults {
        assert_eq!(Sandbox::new().pipe(replies, "mock shop.avdl --listen 127.0.0.1:0 --replies -").fails(1, words), "");
    }
}

#[test]
fn an_address_in_use_is_reported() {
    let sandbox = Sandbox::new();
    let mock = sandbox.mock("shop.avdl");
    sandbox.run(&format!("mock shop.avdl --listen {}", mock.address)).fails(1, "cannot listen on 127.0.0.1:");
}

#[test]
fn a_closed_log_ends_the_mock_after_its_reply() {
    let sandbox = Sandbox::new();
    let mut mock = sandbox.mock("shop.avdl");
    mock.log = None;
    assert!(sandbox.run(&format!(r#"call tcp://{} add {{"a":1}}"#, mock.address)).json().is_i64());
    assert!(mock.process.0.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_unix_socket_is_served_and_then_removed() {
    let sandbox = Sandbox::new();
    let mut mock = crate::sandbox::Mock::start(&mut sandbox.command("mock shop.avdl --listen unix://shop.sock"));
    assert!(sandbox.run(&format!("ping {}", mock.address)).text().starts_with("protocol acme.Shop"));
    sandbox.program("sh").args(["-c", &format!("kill {}", mock.process.0.id())]).status().unwrap();
    mock.process.0.wait().unwrap();
    assert!(!sandbox.path("shop.sock").exists());
}
