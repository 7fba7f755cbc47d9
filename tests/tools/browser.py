"""Drives one tab of a headless browser: Chromium by DevTools, and Firefox by WebDriver BiDi.

Neither can look up a host name, so neither reaches the network.
"""

import base64
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECONDS_TO_ANSWER = 120


def find_browser(name):
    """A function that starts it. If it is not on the PATH the file is skipped, or fails in CI."""
    kind = {"chromium": Chromium, "firefox": Firefox}[name]
    for command in kind.commands:
        if program := shutil.which(command):
            return lambda: kind(program)
    print(f"skipped: there is no {name} on the PATH")
    sys.exit(1 if os.environ.get("CI") else 77)


class Browser:
    """What both protocols share. `events` has what the tab has reported since the last `open`."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.events = []
        self.session = {}

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def receive(self):
        message = json.loads(self.read_message())
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.write_message(json.dumps(request).encode())
        while "id" not in (answer := self.receive()):
            pass
        if "error" in answer or "exceptionDetails" in answer["result"]:
            raise RuntimeError(answer)
        return answer["result"]

    def reported(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path):
        self.events = []
        self.load(path.as_uri())
        self.settle()

    def reload(self):
        self.events = []
        self.load(None)
        self.settle()

    def settle(self):
        """Waits until a frame has been drawn."""
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def each(self, selector, expression):
        """The value of an expression about `node`, for each node that the selector finds."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{nodes}.map(node => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def click(self, selector):
        """Near the top left corner, which a tile does not share with those inside it."""
        box = self.each(selector, "node.getBoundingClientRect().toJSON()")[0]
        self.click_at(round(box["x"]) + 5, round(box["y"]) + 5)


class Chromium(Browser):
    commands = ("chromium", "chromium-browser", "google-chrome")

    def __init__(self, program):
        super().__init__()
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--remote-debugging-pipe",
            f"--user-data-dir={self.profile.name}",
        ]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.received = b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def read_message(self):
        while b"\0" not in self.received:
            ready = select.select([self.process.stdout], [], [], SECONDS_TO_ANSWER)[0]
            part = ready and ready[0].read(1 << 20)
            if not part:
                raise RuntimeError("Chromium does not answer")
            self.received += part
        text, self.received = self.received.split(b"\0", 1)
        return text

    def write_message(self, text):
        self.process.stdin.write(text + b"\0")

    def complaints(self):
        return self.reported("Runtime.exceptionThrown", "Log.entryAdded")

    def requests(self):
        return [event["request"]["url"] for event in self.reported("Network.requestWillBeSent")]

    def load(self, url):
        if url:
            self.call("Page.navigate", url=url)
        else:
            self.call("Page.reload")
        while not self.reported("Page.loadEventFired"):
            self.receive()

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        return answer["result"].get("value")

    def press(self, *keys):
        for key in keys:
            text = {"text": key} if len(key) == 1 else {}
            code = {"windowsVirtualKeyCode": 9} if key == "Tab" else {}
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, **text, **code)

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, x=x, y=y)

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.call("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.settle()

    def screenshot(self):
        """As PNG."""
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.region.update.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "dom.ipc.processPrelaunch.enabled": False,
}
# WebDriver gives keys that type nothing a character of the private use area.
WEBDRIVER_KEYS = {
    **{"Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "End": "\ue010", "Home": "\ue011"},
    **{"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"},
}


class Firefox(Browser):
    commands = ("firefox-esr", "firefox")

    def __init__(self, program):
        super().__init__()
        profile = Path(self.profile.name)
        (profile / "user.js").write_text(
            "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_PREFERENCES.items())
        )
        self.process = subprocess.Popen(
            [
                program,
                "--headless",
                "--no-remote",
                "--profile",
                profile,
                "--remote-debugging-port=0",
            ],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        )
        try:
            self.connect(profile / "WebDriverBiDiServer.json")
            self.call("session.new", capabilities={})
            self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
            self.tab = self.call("browsingContext.create", type="tab")
        except BaseException:
            self.close()
            raise

    def connect(self, announcement):
        """Opens a WebSocket to the port that Firefox chose."""
        deadline = time.monotonic() + SECONDS_TO_ANSWER
        while not announcement.exists():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("Firefox does not start")
            time.sleep(0.1)
        port = json.loads(announcement.read_text())["ws_port"]
        with socket.create_connection(("127.0.0.1", port), SECONDS_TO_ANSWER) as connection:
            self.stream = connection.makefile("rwb")
        key = base64.b64encode(os.urandom(16)).decode()
        self.stream.write(
            f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: Upgrade\r\n"
            "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {key}\r\n\r\n".encode()
        )
        self.stream.flush()
        while self.stream.readline().strip():
            pass

    def read_message(self):
        header = self.stream.read(2)
        if len(header) < 2:
            raise RuntimeError("Firefox does not answer")
        size = header[1]
        if size >= 126:
            size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
        return self.stream.read(size)

    def write_message(self, text):
        """One text frame, masked as a client's must be. Firefox refuses a mask of zeros."""
        mask = os.urandom(3) + b"\x01"
        size = (
            bytes([0x80 | len(text)]) if len(text) < 126 else b"\xfe" + len(text).to_bytes(2, "big")
        )
        self.stream.write(
            b"\x81" + size + mask + bytes(c ^ mask[i % 4] for i, c in enumerate(text))
        )
        self.stream.flush()

    def call_tab(self, method, **parameters):
        return self.call(method, context=self.tab["context"], **parameters)

    def complaints(self):
        return self.reported("log.entryAdded")

    def requests(self):
        return [event["request"]["url"] for event in self.reported("network.beforeRequestSent")]

    def load(self, url):
        if url:
            # Firefox takes a visit to the page that it shows for a reload.
            self.call_tab("browsingContext.navigate", url="about:blank", wait="complete")
            self.call_tab("browsingContext.navigate", url=url, wait="complete")
        else:
            self.call_tab("browsingContext.reload", wait="complete")

    def evaluate(self, script):
        answer = self.call(
            "script.evaluate",
            expression=f"Promise.resolve({script}).then(value => JSON.stringify(value ?? null))",
            target={"context": self.tab["context"]},
            awaitPromise=True,
        )
        return json.loads(answer["result"]["value"])

    def perform(self, source, actions):
        self.call_tab(
            "input.performActions", actions=[{"type": source, "id": source, "actions": actions}]
        )

    def press(self, *keys):
        values = [WEBDRIVER_KEYS.get(key, key) for key in keys]
        self.perform("key", [{"type": t, "value": v} for v in values for t in ("keyDown", "keyUp")])

    def click_at(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])
        # Or the next click on the same spot would be a double click.
        self.call_tab("input.releaseActions")

    def resize(self, width, height):
        self.call_tab("browsingContext.setViewport", viewport={"width": width, "height": height})

    def screenshot(self):
        """As PNG."""
        return base64.b64decode(self.call_tab("browsingContext.captureScreenshot")["data"])
