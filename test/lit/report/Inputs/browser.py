"""Headless Chromium on local files, driven through its DevTools pipe."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = FLAGS + [f"--user-data-dir={self.profile.name}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.serial, self.session, self.events = b"", 0, {}, []
        page = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **page)
        for domain in ("Runtime", "Network", "Page"):
            self.send(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def send(self, method, **parameters):
        self.serial += 1
        command = {"id": self.serial, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def evaluate(self, script):
        answer = self.send("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def await_page(self):
        self.evaluate("""new Promise(function poll(done) {
            document.querySelector("main").dataset.address === location.hash ? done() : setTimeout(poll, 5, done);
        })""")

    def open(self, folder):
        self.send("Page.navigate", url=Path(folder, "index.html").resolve().as_uri())
        self.evaluate("""document.readyState === "complete" || new Promise(done => onload = () => done())""")
        self.await_page()

    def follow(self, link):
        self.evaluate(f"[...document.links].find(link => link.text === {json.dumps(link)}).click()")
        self.await_page()

    def press(self, *keys):
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.send("Input.dispatchKeyEvent", type="keyUp", **event)
        self.await_page()

    def tab_to(self, selector):
        for _ in range(100):
            self.press("Tab")
            if self.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def prefer(self, scheme):
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def resize(self, width, height=800):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def go(self, address):
        self.evaluate(f"location.hash = {json.dumps(address)}")
        self.await_page()

    def back(self):
        self.evaluate("new Promise(done => { addEventListener('hashchange', () => done(), {once: true}); history.back(); })")
        self.await_page()

    def violations(self, axe):
        """What axe-core, from the script at that path, finds wrong with the page."""
        if not self.evaluate("'axe' in window"):
            self.evaluate(Path(axe).read_text() + "; 0")
        return self.evaluate("""axe.run({preload: false, resultTypes: ["violations"]}).then(found => found.violations.map(
            each => [each.id, each.nodes[0].html, each.nodes[0].failureSummary]))""")

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]
