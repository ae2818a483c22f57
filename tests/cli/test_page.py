"""The page, in the system's Chromium against a real server."""

import io
import json
import shutil
import statistics
import tomllib
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from performing import read_frames
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from serving import PATIENCE, until

MARKUP = '<img src="x" onerror="document.title=1"><b>I love it</b> &amp; </textarea>'
LONG_SPEECH = "We all walked along the water, and far away on the farm a dog was barking. " * 20
TABS = ["Chat", "Perform", "Scores", "Every emotion", "Editor"]

expect.set_options(timeout=1000 * PATIENCE)


# Playwright keeps an event loop running, so it must not outlive this module.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need the package chromium"
    with sync_playwright() as playwright:
        # An emulated GPU would cost more than all the rest.
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, server):
    """Opens pages, and afterwards holds each to its own origin and to having had no uncaught error."""
    opened, faults = [], []

    def visit(url=server.url, tab=None, ready="#panels:not([inert])", **options):
        # The still face of reduced motion saves a slow machine from drawing it all the time.
        defaults = {"viewport": {"width": 1000, "height": 760}, "reduced_motion": "reduce"}
        page = browser.new_page(**defaults | options)
        page.set_default_timeout(1000 * PATIENCE)
        opened.append(page)

        def check_origin(target):
            if urlsplit(target.url.removeprefix("blob:")).netloc != urlsplit(url).netloc:
                faults.append(target.url)

        page.on("request", check_origin)
        page.on("websocket", check_origin)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.add_init_script(path=Path(__file__).with_name("page_probe.js"))
        page.goto(url)
        if ready:
            page.wait_for_selector(ready)
        if tab:
            page.get_by_role("tab", name=tab).click()
        return page

    yield visit
    for page in opened:
        page.close()
    assert faults == []


def wait_for(page, condition):
    """Playwright's own wait needs eval(), which the page's policy forbids."""
    until(lambda: page.evaluate(condition))


def send(page, box, text):
    page.fill(box, text)
    page.press(box, "Enter")


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def draft(page, folder):
    return tomllib.loads(download(page, "Download", folder).read_text())


CUES = {
    "anger": "glare",
    "anxiety": "worry",
    "expect": "eagerness",
    "fear": "terror",
    "hate": "sneer",
    "joy": "smile",
    "love": "fondness",
    "neutral": None,
    "sadness": "sorrow",
    "surprise": "startle",
    "tired": "drowsiness",
}
# Cues that show along with an action's own.
ALONG = {"fear": {"worry"}, "love": {"smile"}, "expect": {"smile"}}


def test_each_channel_moves_the_face_and_each_action_keeps_its_own_cue_in_speech(visit, mien, server):
    page = visit(server.url + "/face", ready="#face svg")
    draw = "(poses) => poses.map((pose) => { face.pose = pose; return face.shadowRoot.innerHTML; })"
    channels = server.get("/v1/rig")["channels"]
    ends = [{each["name"]: end} for each in channels for end in {each["min"], each["max"]} - {each["rest"]}]
    extremes = [{each["name"]: each[end] for each in channels} for end in ("min", "max", "rest")]
    drawings = page.evaluate(draw, [*ends, *extremes, {}])
    assert len(channels) == 12 and drawings.pop() == drawings[-1]
    assert len(set(drawings)) == len(drawings)
    assert not any("NaN" in drawing for drawing in drawings)

    read = "async (poses) => poses.map((await import('/character/expression.js')).readExpression)"
    for action, own in CUES.items():
        for intensity in (0.6, 1):
            options = ["--emotion", action, "--intensity", intensity, "--no-play", "--frames", "face.csv"]
            mien.run("say", LONG_SPEECH[:75], *options)
            columns = read_frames(mien.folder / "face.csv")
            poses = [
                {name: float(values[at]) for name, values in columns.items()} for at in range(60, 200, 7)
            ]
            for face in page.evaluate(read, poses):
                shown = {cue for cue in CUES.values() if cue and face[cue] > 0.5}
                assert shown - ALONG.get(action, set()) == {own} - {None}, (action, intensity)


def test_chat_shows_emotions_and_mood_and_outlives_a_reload(visit, mien):
    page = visit()
    send(page, "#chat-text", "I am so happy, this is wonderful!")
    expect(page.locator(".turn .chip")).to_have_text(["joy", "joy"])
    wait_for(page, "probe.poses.some((pose) => pose.cheek > 80)")
    page.reload()
    page.wait_for_selector("#panels:not([inert])")
    page.select_option("#chat-emotion", "surprise")
    send(page, "#chat-text", "我好难过，太伤心了。")
    expect(page.locator(".turn .chip")).to_have_text(["joy", "joy", "sadness", "surprise"])
    happy, sad = (dot.bounding_box()["y"] for dot in page.locator("#mood circle.user").all())
    assert happy < page.locator("#mood .level").bounding_box()["y"] < sad

    saved = download(page, "Save", mien.folder)
    assert len(json.loads(saved.read_text())["turns"]) == 4
    mien.run("reply", "--load", saved, "Hello.")
    page.get_by_role("button", name="New chat").click()
    expect(page.locator(".turn")).to_have_count(0)


def test_enter_does_not_send_while_composing_or_with_shift(visit):
    page = visit()
    page.focus("#chat-text")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    page.keyboard.insert_text("你好")
    page.keyboard.press("Shift+Enter")
    assert page.input_value("#chat-text") == "你好\n"
    assert page.locator(".turn").count() == 0
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(2)


def test_markup_stays_text(visit):
    page = visit()
    send(page, "#chat-text", MARKUP)
    expect(page.locator(".turn")).to_have_count(2)
    expect(page.locator(".user .bubble")).to_have_text(MARKUP)
    page.get_by_role("tab", name="Scores").click()
    page.fill("#scores-text", MARKUP)
    expect(page.locator("#scores-words")).to_have_text(MARKUP)
    page.get_by_role("tab", name="Every emotion").click()
    reply = {"text": MARKUP, "emotion": MARKUP, "heard": MARKUP, "language": "en"}
    page.route("**/v1/reply", lambda route: route.fulfill(json={"replies": [reply]}))
    send(page, "#every-text", "Hello")
    expect(page.locator(".answer .words > *")).to_have_text([MARKUP, MARKUP])
    assert (page.locator("main img, main b").count(), page.title()) == (0, "Mien")


def test_scores_follow_the_typing_and_mark_the_driving_words(visit):
    page = visit(tab="Scores")
    page.select_option("#scores-labels", "ekman")
    held = []
    page.route("**/v1/classify", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/classify"):
        page.fill("#scores-text", "I am so happy")
    page.fill("#scores-text", "𠮷𠮷 and I are terrified")  # each of these takes two UTF-16 units
    expect(page.locator("#scores-verdict .chip")).to_have_text("fear")
    held[0].continue_()
    expect(page.locator("#scores-bars li")).to_have_count(7)
    assert "terrified" in page.locator("mark").all_text_contents()
    assert page.locator("#scores-bars li").first.inner_text().startswith("fear")
    page.fill("#scores-text", "")
    expect(page.locator("#scores-result")).to_be_hidden()


def test_a_post_is_answered_in_every_emotion_and_each_can_be_played(visit, server):
    page = visit(tab="Every emotion")
    send(page, "#every-text", "I got a new job today.")
    expect(page.locator(".answer .chip")).to_have_text(server.get("/v1/info")["emotions"])
    page.locator(".answer", has=page.get_by_text("anger", exact=True)).click()
    wait_for(page, "probe.poses.some((pose) => pose.eyebrow < 60)")


def test_the_face_follows_the_sound_and_a_cancel_stops_both(visit):
    page = visit(tab="Perform")
    expect(page.locator("#sound")).to_have_text("Sound on")
    page.locator(".choice", has_text="surprise").click()
    send(page, "#perform-text", LONG_SPEECH)
    wait_for(
        page, "probe.sounds.length > 120 && probe.poses.filter((pose) => pose.mouth_open > 100).length > 8"
    )
    expect(page.locator("#caption")).to_contain_text("surprise We all walked")
    page.keyboard.press("Escape")
    expect(page.locator("#caption")).to_be_empty()
    wait_for(page, "face.pose.mouth_open === 0 && face.pose.eyebrow < 140")
    probe = page.evaluate("probe")

    sounds = probe["sounds"]
    assert max(sound["peak"] for sound in sounds) > 0.1
    gaps = [
        after["at"] - sound["at"] - sound["seconds"] for sound, after in zip(sounds, sounds[1:], strict=False)
    ]
    assert statistics.median(map(abs, gaps)) < 1e-6
    # By the sound device's own clock, so a slow machine shows fewer poses but no later ones.
    starts = {tuple(sound["values"]): sound["at"] for sound in sounds}
    lags = [
        pose["heardAt"] - starts[key]
        for pose in probe["poses"]
        if pose["heardAt"] and (key := tuple(pose["values"])) in starts
    ]
    assert -0.005 < statistics.median(lags) < 0.03
    assert page.evaluate("import('/live/stage.js').then(({ player }) => !player.speaker.busy)")


def test_sound_waits_for_a_gesture(visit):
    page = visit(ready=None)
    # Whatever Playwright itself runs in a page counts as a gesture.
    tools = page.context.new_cdp_session(page)
    read = {"expression": "document.querySelector('#panels:not([inert])') && sound.dataset.state"}
    assert until(lambda: tools.send("Runtime.evaluate", read)["result"].get("value")) == "blocked"
    page.click("h1")
    expect(page.locator("#sound")).to_have_text("Sound on")
    page.click("#sound")
    expect(page.locator("#sound")).to_have_text("Sound off")


def test_the_page_is_silent_beside_the_servers_own_speaker(visit, serve):
    speaking = serve(play=True, env={"SDL_AUDIODRIVER": "dummy"})
    page = visit(speaking.url, tab="Perform")
    expect(page.locator("#sound")).to_have_text("Server's speaker")
    send(page, "#perform-text", LONG_SPEECH)
    wait_for(page, "probe.poses.some((pose) => pose.mouth_open > 100)")
    assert page.evaluate("probe.sounds.length") == 0
    page.click("#sound")
    wait_for(page, "probe.sounds.length > 0")
    page.click("#stop")


def test_an_edited_action_is_previewed_kept_and_accepted_by_say(visit, mien, server):
    page = visit(tab="Editor")
    assert page.locator("#tracks input").count() == 12
    page.select_option("#editor-source", "neutral")
    page.fill("#playhead", "1")
    page.get_by_role("slider", name="cheek", exact=True).fill("250")
    assert page.evaluate("face.pose.cheek") == 250

    lane = page.locator("[data-part=cheek] .lane").bounding_box()
    page.get_by_role("slider", name="Keyframe 2 of cheek").hover()
    page.mouse.down()
    page.mouse.move(lane["x"] + lane["width"] * 0.5 / 6, lane["y"], steps=3)
    page.mouse.up()
    page.mouse.dblclick(lane["x"] + lane["width"] / 2, lane["y"] + lane["height"] / 2)
    page.get_by_role("slider", name="cheek", exact=True).fill("40")
    send(page, "#editor-name", "greet")

    page.reload()
    with page.expect_response("**/v1/actions/preview") as rendered:
        page.get_by_role("button", name="Preview").click()
    frames = rendered.value.json()["frames"]
    until(lambda: any(pose["values"] in frames[30:] for pose in page.evaluate("probe.poses")))
    listener = server.listen()
    page.get_by_role("button", name="Perform live").click()
    assert max(each["values"][1] for each in listener.through("end") if "values" in each) == 250

    assert draft(page, mien.folder)["channels"] == {"cheek": [[0, 14], [0.5, 250], [3, 40]]}
    options = [
        "--actions",
        ".",
        "--emotion",
        "greet",
        "--intensity",
        "1",
        "--no-play",
        "--frames",
        "face.csv",
    ]
    mien.run("say", "Hello there, my friend.", *options)
    assert read_frames(mien.folder / "face.csv")["cheek"].max() == 250


def test_every_shipped_action_goes_through_the_editor_unchanged(visit, mien, server):
    page = visit()
    write = "async (action) => (await import('/editor/action-file.js')).actionFile(action)"
    pose = """async ([action, time]) => Object.values((await import('/common/keyframes.js'))
        .poseAt(action, (await (await fetch('/v1/rig')).json()).channels, time))"""
    for action in server.get("/v1/actions")["actions"]:
        preview = server.post("/v1/actions/preview", action=page.evaluate(write, action), seconds=1)
        assert preview["action"] | {"name": action["name"]} == action
        assert page.evaluate(pose, [action, 0.7]) == pytest.approx(preview["poses"][42], abs=0.51)


def test_the_editor_opens_files_and_names_their_mistakes(visit, mien):
    page = visit(tab="Editor")
    path = mien.folder / "wink.toml"
    head = '\ufeffformat = "mien-action"\r\nversion = 1\r\n'
    path.write_text(head + "controls.smiel = 1\r\n")
    page.set_input_files("#editor-file", path)
    expect(page.get_by_role("alert")).to_contain_text('3: unknown control "smiel"')
    path.write_text(head + "controls.smile = 0.5\r\ncues.words = ['say \"hi\" \\ 你好']\r\n")
    page.set_input_files("#editor-file", path)
    expect(page.locator("#editor-name")).to_have_value("wink")
    page.get_by_text("Timing, voice and cue words").click()
    send(page, "#editor-loop-start", "50")
    expect(page.get_by_role("alert")).to_have_text("The loop must end after it starts.")
    page.get_by_text("Controls for any rig").click()
    page.get_by_role("slider", name="frown", exact=True).fill("0.25")
    written = draft(page, mien.folder)
    assert written["controls"] == {"smile": 0.5, "frown": 0.25}
    assert written["cues"] == {"words": ['say "hi" \\ 你好']}
    mien.run("say", "Hi.", "--actions", ".", "--emotion", "wink", "--rig", "vrm", "--no-play")


def test_the_keyboard_is_enough(visit, mien):
    page = visit()

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(selector):
        for _ in range(40):
            press("Tab")
            if page.locator(f"{selector}:focus-visible").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#chat-tab")
    press("ArrowRight")
    expect(page.get_by_role("tabpanel", name="Perform")).to_be_visible()
    press("End")
    tab_to("#playhead")
    press("End")
    tab_to("[data-part=eyebrow] input")
    press("End")  # adds a keyframe of 255 at 4 s, after joy's at 0, 0.3 and 1 s
    tab_to("[data-part=eyebrow] .keyframe:nth-child(2)")
    press("Delete")
    tab_to("[data-part=eyebrow] .keyframe:nth-child(3)")
    press("Shift+ArrowLeft", "ArrowRight")
    assert draft(page, mien.folder)["channels"] == {"eyebrow": [[0, 155], [1, 168], [3.55, 255]]}
    page.focus("#editor-undo")
    press("Enter", "Enter", "Enter")
    assert "channels" not in draft(page, mien.folder)


def test_on_a_phone_everything_fits_and_has_a_name(visit):
    phone = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}
    page = visit(color_scheme="dark", **phone)
    send(page, "#chat-text", "hello" * 30)
    expect(page.locator(".turn")).to_have_count(2)
    sticking_out = """[...document.querySelectorAll("body *:not(svg *, #stage *, .portrait *)")]
        .filter((each) => each.getBoundingClientRect().right > 320)
        .map((each) => each.outerHTML.slice(0, 80))"""
    tools = page.context.new_cdp_session(page)
    for tab in TABS:
        page.get_by_role("tab", name=tab).tap()
        assert page.evaluate(sticking_out) == [], tab
        expect(page.locator("#face")).to_be_in_viewport(ratio=0.9)
        for node in tools.send("Accessibility.getFullAXTree")["nodes"]:
            if node["role"]["value"] in {"button", "textbox", "slider", "combobox", "radio", "image", "link"}:
                assert node["name"]["value"], (tab, node)


def test_a_refusal_is_shown_and_the_text_is_not_lost(visit):
    page = visit()
    refusal = {"error": {"code": "overloaded", "message": "the queue is <full>"}}
    page.route("**/turns", lambda route: route.fulfill(status=429, json=refusal), times=1)
    send(page, "#chat-text", "Hello!")
    expect(page.get_by_role("alert")).to_have_text("The queue is <full>")
    expect(page.locator("#chat-text")).to_have_value("Hello!")
    page.keyboard.press("Enter")
    expect(page.locator(".turn .chip")).to_have_count(2)
    expect(page.locator("#problem-text")).to_be_empty()
    page.get_by_role("tab", name="Perform").click()
    send(page, "#perform-text", "Привет")
    expect(page.get_by_role("alert")).to_contain_text("no English or Chinese words")


def test_the_face_alone_is_transparent_and_follows_the_server(visit, server):
    page = visit(server.url + "/face", ready="#face svg", color_scheme="dark")
    picture = Image.open(io.BytesIO(page.screenshot(omit_background=True))).convert("RGBA")
    assert [picture.getpixel(point)[3] for point in [(5, 5), (995, 755), (500, 400)]] == [0, 0, 255]
    wait_for(page, "probe.poses.length > 0")
    server.post("/v1/say", text=LONG_SPEECH, emotion="anger")
    wait_for(page, "face.pose.eyebrow < 60")


def test_pages_come_back_after_a_restart_and_work_with_a_key(visit, serve):
    key = "s3cret+/=key"
    first = serve(key=key)
    page = visit(first.url, ready="#key")
    send(page, "#key", "wrong")
    expect(page.get_by_text("The server refused that key.")).to_be_visible()
    send(page, "#key", key)
    page.wait_for_selector("#panels:not([inert])")
    send(page, "#chat-text", "Hello!")
    expect(page.locator(".turn")).to_have_count(2)
    assert page.get_attribute("#face-only", "href").endswith("/face#key=" + quote(key, safe=""))
    alone = visit(first.url + "/face", ready="#notice:visible")
    with alone.expect_event("load"):
        alone.evaluate("(key) => { location.hash = `key=${key}`; }", key)
    wait_for(alone, "window.face?.pose?.eyelids > 0 && probe.poses.length > 0")

    first.stop()
    expect(page.get_by_role("status")).to_contain_text("No connection")
    wait_for(alone, "face.pose.eyelids === 0")
    send(page, "#chat-text", "Are you there?")
    expect(page.get_by_role("alert")).to_have_text("The server cannot be reached.")

    serve(key=key, port=first.port)
    expect(page.get_by_role("status")).to_have_text("Connected")
    wait_for(alone, "face.pose.eyelids > 0")
    with page.expect_request("**/v1/conversations") as restored:
        page.press("#chat-text", "Enter")
    assert restored.value.post_data_json["turns"][0]["text"] == "Hello!"
    expect(page.locator(".turn")).to_have_count(4)
