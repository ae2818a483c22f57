import csv
import fcntl
import json
import math
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from receivers import (
    Rosbridge,
    Talking,
    VmcAvatar,
    VTubeStudio,
    assert_within_limits,
    closed_udp_port,
    rig_channels,
    wait_until,
)

JOY = ["say", "Mama!", "-e", "joy", "--intensity", "1", "--no-play"]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def read_csv(path):
    rows = csv.DictReader(path.read_text().splitlines())
    return [{name: float(value) for name, value in row.items()} for row in rows]


def send(*urls):
    return [word for url in urls for word in ["--send", url]]


def test_files_hold_the_same_frames_each_with_its_rig_and_delay(mien):
    urls = ["a.json", "jsonl:b%3F.txt?delay=250ms", "file://c.csv?rig=arkit&delay=0.5"]
    mien.run(*JOY, "--frames", "main.csv", *send(*urls))
    rows = read_csv(mien.folder / "main.csv")
    document = json.loads((mien.folder / "a.json").read_text())
    assert (document["rig"], document["frames_per_second"]) == ("ren-xin", 60)
    assert [{"time": frame["time"], **frame["channels"]} for frame in document["frames"]] == rows
    lines = [json.loads(line) for line in (mien.folder / "b?.txt").read_text().splitlines()]
    assert [line["time"] for line in lines] == pytest.approx([row["time"] + 0.25 for row in rows], abs=2e-6)
    assert {line["viseme"] for line in lines} >= {"PP", "aa", "sil"}
    assert (lines[5]["action"], lines[5]["intensity"], lines[-1]["action"]) == ("joy", 1, None)
    arkit = read_csv(mien.folder / "c.csv")
    assert len(arkit) == len(rows) and len(arkit[0]) == 1 + 52 + 3 and arkit[0]["time"] == 0.5
    assert all(row["jawOpen"] == 0 for row, line in zip(arkit, lines, strict=True) if line["viseme"] == "PP")


def test_three_receivers_at_once_each_get_the_rig_that_they_know(mien):
    with VmcAvatar() as avatar, VTubeStudio() as studio, Rosbridge() as robot:
        done = mien.run(*JOY, *send(avatar.url, studio.url, robot.url))
    assert "trying again" not in done.stderr
    for receiver, rig, smile, peak in [
        (avatar, "vrm", "Joy", 0.6),
        (studio, "vtube-studio", "MouthSmile", 0.85),
        (robot, "ren-xin", "cheek", 200),
    ]:
        assert_within_limits(receiver.frames, rig_channels(mien, rig))
        assert max(frame[smile] for frame in receiver.frames) > peak
    assert max(frame["A"] for frame in avatar.frames) > 0.6
    assert robot.topics.keys() == {"/joint_states", "/robot_face/expression"}
    assert [robot.expressions[-1][key] for key in ["expression", "valence"]] == ["neutral", 0]
    assert {(e["valence"], e["arousal"]) for e in robot.expressions if e["expression"] == "happy"} == {
        (0.9, 0.55)
    }


def test_vmc_turns_the_head_as_unity_does(mien):
    (mien.folder / "actions").mkdir()
    (mien.folder / "actions/look.toml").write_text(
        "format = 'mien-action'\nversion = 1\nchannels = { headYaw = 30, headPitch = 20, headRoll = 15 }"
    )
    with VmcAvatar() as avatar:
        options = ["-e", "look", "--intensity", 1, "--actions", "actions", "--no-play"]
        mien.run("say", "Look here.", *options, *send(avatar.url + "?names=vrm1"))
    assert {"happy", "sad", "aa", "blink", "lookUp"} < avatar.frames[0].keys()
    *place, x, y, z, w = min((bones["Head"] for bones in avatar.bones), key=lambda numbers: numbers[6])
    assert place == pytest.approx([0, 0.07, 0.01])
    # Where the nose (+z) and the right ear (+x) point. The avatar's left is -x.
    nose = [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]
    assert math.degrees(math.atan2(-nose[0], nose[2])) == pytest.approx(30, abs=2.5)
    assert math.degrees(math.asin(nose[1])) == pytest.approx(20, abs=1.5)
    assert math.degrees(math.asin(2 * (x * y + w * z))) == pytest.approx(14, abs=1.5)


def test_oscdump_reads_perfect_sync(mien):
    with closed_udp_port() as free_port:
        port = free_port
    log = mien.folder / "dump.txt"
    with log.open("w") as file, subprocess.Popen(["oscdump", "-L", str(port)], stdout=file) as dump:
        try:
            wait_until(lambda: f":{port:04X} " in Path("/proc/net/udp").read_text() and dump.poll() is None)
            with Talking(mien, "--rig", "ARKit", *send(f"vmc://localhost:{port}?names=capital")):
                wait_until(lambda: '"BrowDownLeft" 1.000000' in log.read_text())
        finally:
            dump.terminate()
    lines = [line.split()[1:] for line in log.read_text().splitlines()[:-1]]
    assert len({line[2] for line in lines if line[:2] == ["/VMC/Ext/Blend/Val", "sf"]}) == 52
    assert {line[2] for line in lines if line[:2] == ["/VMC/Ext/Bone/Pos", "sfffffff"]} == {'"Head"'}


def test_a_robots_rig_is_not_sent_to_an_avatar_and_a_delay_holds_frames_back(mien):
    with VmcAvatar() as avatar, Rosbridge() as robot:
        began = time.monotonic()
        urls = [avatar.url + "?delay=1", robot.url + "?joints=head/joints&expression=off"]
        done = mien.run(*JOY, "--rig", "three-servo", "--frames", "out.csv", *send(*urls))
    assert "uses the rig vrm" in done.stderr and "Joy" in avatar.frames[0]
    assert avatar.times[0] > began + 1
    assert robot.topics == {"/head/joints": "sensor_msgs/msg/JointState"}
    highest = max(row["pan"] for row in read_csv(mien.folder / "out.csv"))
    assert max(frame["pan"] for frame in robot.frames) == pytest.approx(math.radians(highest), rel=0.1)


def test_an_avatar_that_starts_late_and_restarts_is_eased_in(mien):
    with (
        closed_udp_port() as port,
        VmcAvatar() as other,
        Talking(mien, *send(f"vmc://127.0.0.1:{port}", other.url)) as talking,
    ):
        talking.wait_for("nothing is listening")
        wait_until(lambda: other.frames and other.frames[-1]["Angry"] > 0.8)
        with VmcAvatar(port) as late:
            talking.wait_for(f"{port}: connected")
        assert late.frames[0]["Angry"] <= 0.11 and late.frames[-1]["Angry"] > 0.8
        wait_until(lambda: talking.log.read_text().count("nothing is listening") == 2)
        with VmcAvatar(port) as again:
            wait_until(lambda: again.frames)
    assert_within_limits(other.frames, rig_channels(mien, "vrm"))


def test_a_stalled_robot_holds_up_nothing_and_resumes_within_its_speeds(mien):
    with Rosbridge() as robot, VmcAvatar() as avatar, Talking(mien, *send(robot.url, avatar.url)) as talking:
        wait_until(lambda: len(robot.frames) > 10)
        robot.reading.clear()
        before = len(avatar.frames)
        talking.wait_for("does not answer")
        assert len(avatar.frames) > before + 30
        wait_until(lambda: len(robot.connections) > 1)
        old = len(robot.frames)
        robot.reading.set()
        wait_until(lambda: len(robot.frames) > old + 40)
    assert robot.frames[-1]["eyebrow"] == 128


def test_slow_receivers_skip_frames_and_still_end_at_rest(mien):
    with Rosbridge() as robot, VTubeStudio() as studio:
        robot.seconds_a_message = studio.seconds_a_message = 0.06
        with Talking(mien, *send(robot.url, studio.url)) as talking:
            wait_until(lambda: talking.log.read_text().count("frames are skipped") >= 2)
    assert_within_limits(robot.frames, rig_channels(mien, "ren-xin"))
    assert_within_limits(studio.frames, rig_channels(mien, "vtube-studio"))


def test_a_robot_that_hangs_up_is_reconnected_without_a_jump(mien):
    with Rosbridge() as robot, Talking(mien, *send(robot.url)) as talking:
        wait_until(lambda: len(robot.frames) > 3)
        robot.connections[0].close()
        talking.wait_for("the connection was closed")
        wait_until(lambda: len(robot.connections) == 2 and robot.frames[-1]["eyebrow"] == 0)
    # Frames that were on their way when it hung up are lost.
    channels = {
        name: one | {"speed": 7 * one["speed"]} for name, one in rig_channels(mien, "ren-xin").items()
    }
    assert_within_limits(robot.frames, channels)


def test_dead_and_mute_receivers_are_reported_once_and_lose_no_file(mien):
    with socket.socket() as dead, socket.create_server(("127.0.0.1", 0)) as mute:
        dead.bind(("127.0.0.1", 0))
        urls = [f"ros://127.0.0.1:{dead.getsockname()[1]}", f"vts://127.0.0.1:{mute.getsockname()[1]}"]
        lines = mien.run(*JOY, "--frames", "out.csv", *send(*urls)).stderr.splitlines()
    assert len(lines) == 2
    assert any(f"{urls[0]}: nothing is listening" in line for line in lines)
    assert any(f"{urls[1]}: it does not answer" in line for line in lines)
    assert len(read_csv(mien.folder / "out.csv")) > 40


def test_vtube_studios_token_is_private_reused_and_renewed(mien):
    with VTubeStudio() as studio:
        first = mien.run(*JOY, *send(studio.url))
        [token] = (mien.folder / "config/mien/vtube-studio").iterdir()
        assert token.read_text() == "secret-token-1" and token.stat().st_mode & 0o777 == 0o600
        assert "click Allow" in first.stderr and "secret" not in first.stderr + first.stdout
        studio.frames.clear()
        with Talking(mien, *send(studio.url + "?rig=vrm")) as talking:
            wait_until(lambda: studio.frames)
            assert studio.dialogs == 1
            studio.token = "revoked"
            wait_until(lambda: token.read_text() == "secret-token-2")
    log = talking.log.read_text()
    assert "refuses 7 of the rig's channels" in log and "secret" not in log and "\x1b" not in log
    assert "Angry" in studio.custom and "Angry" in studio.frames[0]


def test_a_late_click_still_stores_the_token_and_a_no_is_final(mien):
    with VTubeStudio() as studio:
        studio.clicked.clear()
        command = [mien.program, *JOY, *send(studio.url, "jsonl:-")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            frames = (json.loads(line) for line in process.stdout)
            assert any(frame["action"] == "joy" for frame in frames)
            assert any(frame["action"] is None for frame in frames)
            studio.clicked.set()
            assert all(frames)
    assert len(list((mien.folder / "config/mien/vtube-studio").iterdir())) == 1
    with VTubeStudio(allow=False) as studio:
        assert "access was denied" in mien.run(*JOY, *send(studio.url), status=1).stderr
    assert studio.dialogs == 1 and not studio.frames


def test_a_pipe_may_be_opened_late_left_unread_and_closed(mien):
    os.mkfifo(mien.folder / "face")
    with Talking(mien, *send("jsonl:face?rig=arkit")) as talking:
        talking.wait_for("nothing is reading")
        with (mien.folder / "face").open() as pipe:
            talking.wait_for("stopped reading")
            held = fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ) // 1000
            frames = [json.loads(pipe.readline()) for _ in range(held + 20)]
        assert max(b["time"] - a["time"] for a, b in zip(frames, frames[1:], strict=False)) > 0.5
        wait_until(lambda: os.close(os.open(mien.folder / "face", os.O_RDONLY)) or True)
        assert talking.process.poll() is None
    channels = rig_channels(mien, "arkit")
    for before, after in zip(frames, frames[1:], strict=False):
        for name, value in after["channels"].items():
            assert abs(value - before["channels"][name]) <= channels[name]["speed"] / 60 + 1e-6


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("smoke://x", "no such kind of output; choose from vmc://"),
        ("a.txt", "no such kind of output"),
        ("a.csv?delay=200", "written as 0.08 or 80ms"),
        ("a.csv?delay=nan", "delay must be from 0 to 10"),
        ("a.csv?dealy=1", 'unknown setting "dealy"; choose from delay, rig'),
        ("a.csv?delay=1&delay=2", "given twice"),
        ("csv:", "no file is named"),
        ("./out.csv", "used twice"),
    ],
)
def test_a_wrong_url_gets_one_line_and_no_file(mien, url, cause):
    assert cause in mien.error(*JOY, "--frames", "out.csv", "--send", url, status=2)
    assert not list(mien.folder.iterdir())
