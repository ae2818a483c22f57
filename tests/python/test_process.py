"""Ctrl-C, forks and the interpreter's exit."""

import pytest

ENDLESS_CALLS = {
    "list": "mien.Classifier().scores(['I am so happy! ' * 50_000] * 1_000_000)",
    "render": "mien.Performer(tts_url=url, tts_timeout=600).render('Hello.')",
    "stream": "list(mien.Performer().stream(iter(threading.Event().wait, None)))",
    "llm": "mien.Conversation(llm_url=url, llm_timeout=600).reply('Hello.')",
    "wait": "mien.Performer(send='face.csv').begin().wait()",
    "say": "mien.say(itertools.repeat('Hello there. '))",
}
PRELUDE = "import itertools, os, signal, sys, threading, time, numpy, mien\nurl = sys.argv[1]\n"


@pytest.mark.parametrize("call", ENDLESS_CALLS.values(), ids=ENDLESS_CALLS)
def test_ctrl_c_ends_a_long_call(script, mute_server, call):
    code = f"""{PRELUDE}
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT]).start()
    {call}
except KeyboardInterrupt:
    print(mien.perform('I am so happy!').sentences[0].action)
"""
    assert script(code, mute_server) == "joy"


BUSY_CALLS = [
    "mien.classify(['I am so happy!'] * 1000)",
    "mien.classify(str(number) for number in range(1000))",
    "mien.reply('I am so happy!')",
    "mien.perform('I am so happy! 太好了！')",
]


def test_the_interpreter_exits_under_daemon_threads(script, mute_server):
    threads = "".join(
        f"threading.Thread(target=run, args=[lambda: {call}, {call in BUSY_CALLS}], daemon=True).start()\n"
        for call in [*ENDLESS_CALLS.values(), *BUSY_CALLS]
    )
    code = f"""{PRELUDE}
def run(call, again):
    try:
        call()
        while again:
            call()
    except RuntimeError:  # at exit, performers are closed, and Python 3.12 starts no more threads
        if threading.main_thread().is_alive():
            raise
{threads}
time.sleep(0.7)
sys.exit(3)
"""
    script(code, mute_server, status=3)


def test_a_live_performer_comes_to_rest_at_exit(script, avatar, tmp_path):
    code = """
        import sys, mien
        performer = mien.Performer(play=True, send=[sys.argv[1], "face.csv"], keep_alive=True)
        performer.cycle = performer
        stream = performer.stream("Hello there.")
        next(iter(performer.say("I am so happy! " * 1000)))
        print(*(channel.rest for channel in performer.channels))
    """
    rest = script(code, avatar[1]).split()
    last = (tmp_path / "face.csv").read_text().splitlines()[-1].split(",")[1:]
    assert list(map(float, last)) == pytest.approx(list(map(float, rest)), abs=1e-3)


@pytest.mark.parametrize(("method", "children"), [("fork", 12), ("spawn", 2)])
def test_multiprocessing_beside_busy_threads(script, method, children):
    code = f"""
        import multiprocessing, threading, mien

        conversation, performer = mien.Conversation(), mien.Performer(sample_rate=16000)
        conversation.add("Hello.")

        def work(text):
            assert conversation.history[0].text == "Hello." and conversation.reply(text).text
            assert performer.render(text).audio.any() and mien.reply(text).text
            assert mien.perform(text).audio.any()
            return mien.classify(text)

        def keep_busy(call):
            while not done.is_set():
                call()

        if __name__ == "__main__":
            done = threading.Event()
            for call in [{", ".join("lambda: " + call for call in BUSY_CALLS)}]:
                threading.Thread(target=keep_busy, args=[call]).start()
            try:
                with multiprocessing.get_context("{method}").Pool(2, maxtasksperchild=1) as pool:
                    results = pool.map(work, ["I am so happy!"] * {children}, chunksize=1)
            finally:
                done.set()
            print(*{{result.label for result in results}})
    """
    assert script(code) == "joy"


def test_a_child_leaves_its_parents_speaker_alone(script):
    code = """
        import os, sys, mien
        performer = mien.Performer(play=True)
        performance = performer.begin()
        if os.fork() == 0:
            for call in (lambda: performer.say("Hello."), performance.cancel):
                try:
                    call()
                except mien.UsageError as error:
                    print("forked" in str(error))
            sys.exit()
        print(os.wait()[1])
        performance.feed("Hi.")
        performance.end()
        print(performance.wait().text)
    """
    assert script(code).split() == ["True", "True", "0", "Hi."]
