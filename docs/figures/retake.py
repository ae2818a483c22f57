#!/usr/bin/env python3
"""Takes page.png and emotions.png again, from build/mien in the system's Chromium.

The pictures want the fonts of the packages fonts-inter and fonts-wqy-microhei.
"""

import io
import shutil
import subprocess
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

FOLDER = Path(__file__).resolve().parent
PROGRAM = FOLDER.parents[1] / "build" / "mien"
TURNS = ["My cat was sick all week.", "今天医生说她已经好了，我太开心了！", "And I got the job!"]
ACTIONS = [
    "neutral",
    "joy",
    "love",
    "expect",
    "surprise",
    "fear",
    "anxiety",
    "sadness",
    "tired",
    "anger",
    "hate",
]

SHOW_PORTRAITS = """async (names) => {
  const catalogue = await (await import("/common/api.js")).loadCatalogue();
  const { element } = await import("/common/dom.js");
  const { portrait } = await import("/common/emotions.js");
  const figures = names.map((name) => element("div", {}, portrait(catalogue, name), name));
  const sheet = element("div", { id: "sheet" }, ...figures);
  sheet.style = "display: flex; flex-wrap: wrap; gap: 12px; justify-content: center; padding: 12px";
  for (const figure of figures) figure.style = "width: 190px; line-height: 2; text-align: center";
  for (const face of sheet.querySelectorAll("mien-face")) face.style.inset = "-1% -1% -8%";
  document.body.style = "padding: 0; background: white";
  document.body.replaceChildren(sheet);
}"""

# Holds the stage at the first frame of the last reply that has a full smile and open eyes.
CATCH_A_SMILE = """(turns) => {
  const [stage, face, caption] = ["stage", "face", "caption"].map((id) => document.getElementById(id));
  (function look() {
    const reply = document.querySelectorAll(".character .bubble")[turns - 1];
    const speaks = reply?.textContent.includes(caption.lastChild?.textContent);
    const { cheek, eyelids, mouth_open, mouth_round } = face.pose;
    const smiles = cheek > 170 && eyelids > 170 && mouth_open > 70 && mouth_round < 60;
    if (!speaks || !smiles) return requestAnimationFrame(look);
    stage.replaceWith(Object.assign(stage.cloneNode(true), { className: "held" }));
    document.getElementById("face").pose = face.pose;
  })();
}"""


def save(picture: bytes, name: str) -> None:
    Image.open(io.BytesIO(picture)).convert("RGB").save(FOLDER / name, optimize=True)


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1224, "height": 780}, reduced_motion="reduce")
    page.goto(url)
    page.wait_for_selector("#panels:not([inert])")
    return page


def take_conversation(page: Page) -> None:
    page.evaluate(CATCH_A_SMILE, len(TURNS))
    for number, text in enumerate(TURNS):
        page.fill("#chat-text", text)
        page.press("#chat-text", "Enter")
        page.locator(".turn.character").nth(number).wait_for()
    page.wait_for_selector("#stage.held")
    save(page.screenshot(), "page.png")


def take_emotions(page: Page) -> None:
    page.evaluate(SHOW_PORTRAITS, ACTIONS)
    save(page.locator("#sheet").screenshot(), "emotions.png")


def main() -> None:
    command = [str(PROGRAM), "serve", "--port", "0", "--no-play"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-gpu"]
            )
            page = open_page(browser, server.stdout.readline().strip())
            take_conversation(page)
            take_emotions(page)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
