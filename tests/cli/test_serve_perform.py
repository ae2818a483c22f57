"""`mien serve` as a lasting performer: say, the queue, the WebSocket and --send."""

import base64
import csv
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from receivers import VmcAvatar
from serving import HAPPY, SAD, STORY, until
from websockets.exceptions import ConnectionClosedError

ACTION = "format = 'mien-action'\nversion = 1\n[controls]\njaw_open = 1\n"


def of_type(kind, messages):
    return [message for message in messages if message["type"] == kind]


def test_a_returned_performance_is_that_of_the_command_and_moves_nothing(mien, serve):
    server, text = serve("--rig", "arkit"), f"{HAPPY} 我很难过。"
    sentences = mien.json("say", text, "--rig", "arkit", "--no-play", "--wav", "a.wav", "--frames", "a.csv")
    header, *rows = csv.reader((mien.folder / "a.csv").read_text().splitlines())
    result = server.post("/v1/say", text=text, output="json")
    assert (result["rig"], result["channels"]) == ("arkit", header[1:])
    assert [each["action"] for each in result["sentences"]] == [each["action"] for each in sentences]
    assert len(result["frames"]) == pytest.approx(len(rows), abs=3)
    wav = server.request("POST", "/v1/say", {"text": text, "output": "wav"}).body
    assert wav[8:40] == base64.b64decode(result["audio"])[8:40] == (mien.folder / "a.wav").read_bytes()[8:40]
    assert (len(wav) - 44) / 2 / result["sample_rate"] == pytest.approx(result["seconds"], abs=0.05)
    assert server.post("/v1/say", text="Hi.") == {"id": 1, "ahead": 0}


def test_the_face_lives_between_texts(server):
    listener = server.listen()
    names = [channel["name"] for channel in listener.hello["channels"]]
    assert names == [channel["name"] for channel in server.get("/v1/rig")["channels"]] and len(names) == 12
    server.post("/v1/say", text="Hi.")
    listener.await_a("end")
    until(lambda: listener.next()["action"] == "", pause=0)
    frames = [listener.next() for _ in range(120)]
    assert not any("audio" in frame for frame in frames)
    assert len({tuple(frame["values"]) for frame in frames[60:]}) > 1


def test_sound_and_frames_share_one_clock(server):
    listener, mute = server.listen(), server.listen("?audio=false")
    done = server.post("/v1/say", text="Mama, papa!", emotion="Happy", intensity=1, wait=True)
    assert (done["heard"], done["cancelled"], done["sentences"][0]["action"]) == ("Mama, papa!", False, "joy")
    messages, rate = listener.through("end"), listener.hello["sample_rate"]
    (sentence,) = of_type("sentence", messages)
    sounding = [frame for frame in of_type("frame", messages) if "audio" in frame]
    assert len(sounding) > 20 and "aa" in {frame["viseme"] for frame in sounding}
    for frame in sounding:
        number = frame["number"]
        assert sentence["start"] - 0.02 <= number / 60 <= sentence["end"]
        assert len(base64.b64decode(frame["audio"])) == 2 * ((number + 1) * rate // 60 - number * rate // 60)
    assert not any("audio" in message for message in mute.through("end"))


def test_text_is_performed_as_its_chunks_arrive(server):
    listener = server.listen("?frames=false")
    for letter in f"<think>No.</think>{HAPPY} My":
        listener.send("text", text=letter)
    assert [message["type"] for message in listener.through("start")] == ["accepted", "start"]
    assert listener.next().items() >= {"spoken": HAPPY, "action": "joy"}.items()
    listener.send("text", text=" dog died yesterday.")
    listener.send("end")
    assert listener.next().items() >= {"spoken": SAD, "action": "sadness"}.items()
    assert listener.next() == {"type": "end", "id": 1, "cancelled": False, "heard": f"{HAPPY} {SAD}"}


def test_performances_that_arrive_together_take_turns(serve):
    server, texts = serve("--hold", 0), ["One.", "Two.", "Three.", "Four."]
    listener = server.listen("?frames=false")
    with ThreadPoolExecutor(4) as pool:
        ids = dict(pool.map(lambda text: (server.post("/v1/say", text=text)["id"], text), texts))
    messages = [message for _ in texts for message in listener.through("end")]
    assert [(each["type"], each["id"]) for each in messages] == [
        (kind, number) for number in range(1, 5) for kind in ["start", "sentence", "end"]
    ]
    sentences = of_type("sentence", messages)
    assert {each["id"]: each["spoken"] for each in sentences} == ids
    assert all(earlier["end"] <= later["start"] for earlier, later in pairwise(sentences))


def test_cancel_and_interrupt(server):
    listener = server.listen()
    assert [server.post("/v1/say", text=STORY)["ahead"] for _ in range(3)] == [0, 1, 2]
    listener.await_a("sentence")
    assert [server.post("/v1/cancel", id=2)["cancelled"] for _ in range(2)] == [True, False]
    assert listener.await_a("end") == {"type": "end", "id": 2, "cancelled": True, "heard": ""}
    assert "joy" in server.refusal("/v1/say", {"text": "Hi", "emotion": "peckish", "interrupt": True})
    assert server.metric("mien_performances") == 2
    listener.send("say", text=STORY, interrupt=True)
    listener.await_a("cut")
    assert listener.await_a("start")["id"] == 4
    listener.send("cancel")
    listener.await_a("cut")
    assert not any("audio" in listener.next() for _ in range(20))
    assert server.request("POST", "/v1/cancel").json == {"cancelled": False}


def test_a_text_that_is_left_open_does_not_hold_the_stage(serve):
    server = serve("--idle-timeout", 2)
    listener, leaver = server.listen("?frames=false"), server.listen()
    leaver.send("text", text="One")
    leaver.await_a("accepted")
    leaver.socket.close()
    listener.send("text", text="Two")
    assert [listener.await_a("end")["heard"] for _ in range(2)] == ["One", "Two"]


def test_a_bad_message_gets_an_error_and_the_socket_stays(server):
    listener = server.listen("?frames=false")
    for message, cause in [
        ("Hello", "not valid JSON"),
        ('{"type": "sing"}', "text, say, end or cancel"),
        ('{"type": "say"}', "`text` is required"),
        ('{"type": "say", "text": "Hi", "intensity": 2}', "from 0 to 1"),
    ]:
        listener.socket.send(message)
        assert cause in listener.next()["error"]["message"]
    for kind in ["text"] * 4 + ["say"]:
        listener.send(kind, text=" " * 60000)
    assert listener.await_a("error")["error"]["code"] == "too_large"
    listener.send("say", text="Hi.")
    assert listener.await_a("sentence")["id"] == 2
    with pytest.raises(ConnectionClosedError, match="1009"):
        listener.send("say", text="a" * 70000)
        listener.await_a("error")
    server.request("GET", "/v1/live", status=426)


def test_the_queue_and_the_texts_are_bounded(server):
    assert "262144 bytes" in server.refusal("/v1/say", {"text": STORY * 70}, 413)
    assert "16384 bytes" in server.refusal("/v1/say", {"text": STORY * 5, "output": "wav"}, 413)
    assert "300 seconds" in server.refusal("/v1/say", {"text": STORY * 2, "output": "wav"}, 413)
    assert "nothing to say" in server.refusal("/v1/say", {"text": "<think>Hm", "output": "wav"})
    assert "nothing to say" in server.refusal("/v1/say", {"text": " "})
    for _ in range(64):
        server.post("/v1/say", text=STORY)
    assert "64 performances" in server.refusal("/v1/say", {"text": "Hi."}, 429)
    assert server.post("/v1/chat/completions", messages=[{"role": "user", "content": "Hi"}])["choices"]
    assert server.post("/v1/say", text="Hi.", interrupt=True)["ahead"] == 0


def test_an_avatar_and_files_get_what_is_performed(mien, serve):
    with VmcAvatar() as avatar:
        server = serve("--send", avatar.url, "--frames", "all.jsonl", "--wav", "all.wav", "--intensity", 1)
        assert len(server.listen().await_a("frame")["values"]) == 12
        until(lambda: avatar.frames)
        server.post("/v1/say", text=STORY, emotion="joy")
        until(lambda: avatar.frames[-1]["Joy"] > 0.5)
        server.stop()
        until(lambda: avatar.frames[-1]["Joy"] == 0)
    assert "joy" in {
        json.loads(line)["action"] for line in (mien.folder / "all.jsonl").read_text().splitlines()
    }
    assert any((mien.folder / "all.wav").read_bytes()[44:])


def test_an_action_is_previewed_and_performed(server):
    listener = server.listen()
    jaw = [channel["name"] for channel in listener.hello["channels"]].index("mouth_open")
    assert [each["name"] for each in server.get("/v1/actions")["actions"]] == server.get("/v1/info")[
        "actions"
    ]
    preview = server.post("/v1/actions/preview", action=ACTION, seconds=1, perform=True)
    assert len(preview["frames"]) == 61 and preview["frames"][0][jaw] < preview["frames"][-1][jaw]
    assert (
        max(frame["values"][jaw] for frame in of_type("frame", listener.through("end")))
        > preview["poses"][0][jaw] / 2
    )
    assert "jaw_opn" in server.refusal("/v1/actions/preview", {"action": ACTION.replace("open", "opn")})
    assert "32768 bytes" in server.refusal("/v1/actions/preview", {"action": "#" * 40000}, 413)
    server.refusal("/v1/actions/preview", {"action": "a." * 16000 + "a = 1"})
