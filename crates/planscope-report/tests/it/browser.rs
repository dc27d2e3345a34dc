//! Headless Chromium, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium talks on descriptors 3 and 4. Its sandbox refuses to start as root.
const START: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox; exec "$0" "$@" 3<&0 4>&1 >/dev/null 2>&1"#;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe --window-size=1400,900";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    folder: TempDir,
    pages: usize,
}

impl Browser {
    pub fn start() -> Option<Self> {
        let program = planscope_testkit::engine("PLANSCOPE_TEST_CHROMIUM")?;
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", START, &program]).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, calls: 0, folder, pages: 0 };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    /// Opens `page` from a file, at the link `fragment`.
    pub fn open(&mut self, page: &str, fragment: &str) {
        self.pages += 1;
        let path = self.folder.path().join(format!("report-{}.html", self.pages));
        std::fs::write(&path, page).unwrap();
        self.call("Page.navigate", json!({ "url": format!("file://{}{fragment}", path.display()) }));
        self.until(&format!("location.pathname.endsWith('-{}.html') && document.readyState == 'complete'", self.pages));
    }

    /// The value of a script, in which `shown(selector)` lists the visible elements that match.
    pub fn eval(&mut self, script: &str) -> Value {
        let helper = "const shown = (css) => [...document.querySelectorAll(css)].filter((it) => it.checkVisibility())";
        let options =
            json!({ "expression": format!("{{ {helper}; {script} }}"), "returnByValue": true, "awaitPromise": true });
        let mut outcome = self.call("Runtime.evaluate", options);
        assert!(outcome["exceptionDetails"].is_null(), "{script}: {outcome}");
        outcome["result"]["value"].take()
    }

    /// The text of each visible element that matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.eval(&format!("shown({}).map((it) => it.textContent)", json!(selector)))).unwrap()
    }

    #[track_caller]
    pub fn until(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.eval(&format!("Boolean({condition})")) == true {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
        panic!("it never held that {condition}");
    }

    /// Clicks the middle of the first visible element that matches, with the mouse.
    pub fn click(&mut self, selector: &str) {
        let place = self.eval(&format!(
            "const [it] = shown({}); it.scrollIntoView({{ block: 'center' }}); const box = it.getBoundingClientRect();
             [box.x + box.width / 2, box.y + box.height / 2]",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            _ => (0, if key.len() == 1 { key } else { "" }),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({ "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Every call also fails the test if the page has logged anything, or asked for anything but itself.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended early");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            match message["method"].as_str() {
                None if message["id"] == self.calls => return message["result"].take(),
                Some("Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded") => panic!("{message}"),
                Some("Page.javascriptDialogOpening") => panic!("a name ran as a script: {message}"),
                Some("Network.requestWillBeSent") => {
                    let url = message["params"]["request"]["url"].as_str().unwrap();
                    assert!(url.starts_with("data:") || url.starts_with("file://") && url.ends_with(".html"), "{url}");
                }
                _ => {}
            }
        }
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        _ = self.process.wait();
    }
}
