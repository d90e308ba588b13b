import json
import re
import socket
import subprocess
from contextlib import closing

import pytest

from facelda import Event, MissingDependencyError, ParameterError, watch
from facelda.video import mqtt
from facelda.video.mqtt import Publisher, discovery
from tests.helpers import COMMAND
from tests.video.scenes import Actor, film
from tests.video.servers import PASSWORD, USER, wait_until

ONLINE, OFFLINE = (("facelda/door/availability", state) for state in ("online", "offline"))


def payloads(messages, name):
    return [payload for topic, payload in messages if topic == f"facelda/door/{name}"]


def arrival(name):
    return Event("arrived", name, name, 5.0, 1.0, 0.0, 1.0)


def test_events_and_states_are_published(broker, deep, heads):
    broker.start()
    events = []
    with broker.listening() as messages:
        frames = film([Actor(heads["Ada"])], 1)
        watching = watch(deep, frames, fps=15, mqtt=broker.address(), on_event=events.append)
        wait_until(lambda: ONLINE in messages)
        watching.run()
        wait_until(lambda: OFFLINE in messages)
    assert [json.loads(p) for p in payloads(messages, "events")] == [e.to_json() for e in events]
    assert payloads(messages, "presence") == ["OFF", "ON", "OFF"]
    assert payloads(messages, "camera") == ["offline", "online", "offline"]
    assert payloads(messages, "last_person") == ["Ada"]


def test_a_broker_that_is_absent_or_restarts_is_told_everything_again(broker, caplog):
    with closing(Publisher(broker.address(), "camera 0")) as publisher:
        for outage, name in enumerate(["Ada", "Ben"]):
            wait_until(lambda outage=outage: len(caplog.messages) > 2 * outage)
            publisher.publish(arrival(name))
            broker.start()
            with broker.listening() as messages:
                wait_until(lambda: len(dict(messages).keys() - {"facelda/door/events"}) == 7)
            assert dict(messages).items() >= discovery("facelda/door").items()
            assert payloads(messages, "last_person") == [name]
            broker.kill()
    assert ["Lost" in message for message in caplog.messages[:4]] == [True, False] * 2
    assert "s3cret" not in caplog.text


def test_events_wait_for_the_broker_but_not_until_they_are_stale(broker, monkeypatch, caplog):
    broker.start()
    with broker.listening() as messages, closing(Publisher(broker.address("x"), "")) as publisher:
        wait_until(lambda: "refused the user name or password" in caplog.text)
        with monkeypatch.context() as patch:
            patch.setattr(mqtt.time, "monotonic", lambda: -1e6)
            publisher.publish(arrival("Ada"))
        publisher.publish(arrival("Ben"))
        publisher._client.username_pw_set(USER, PASSWORD)
        wait_until(lambda: payloads(messages, "events"))
    assert [json.loads(each)["name"] for each in payloads(messages, "events")] == ["Ben"]


def test_tls_needs_a_trusted_certificate(broker, monkeypatch, caplog):
    monkeypatch.setenv("FACELDA_MQTT_PASSWORD", PASSWORD)
    broker.start()
    address = f"mqtts://{USER}@127.0.0.1:{broker.tls_port}"
    with broker.listening() as messages:
        with closing(Publisher(address, "door")):
            wait_until(lambda: "certificate" in caplog.text)
        assert not messages
        monkeypatch.setenv("SSL_CERT_FILE", str(broker.certificate))
        with closing(Publisher(address, "door")):
            wait_until(lambda: ONLINE in messages)


def test_the_command_tells_events_at_once_and_leaves_a_last_will(
    broker, rtsp, deep, heads, tmp_path
):
    deep.save(tmp_path / "m.facelda")
    broker.start()
    rtsp.start()
    command = [*COMMAND, "watch", tmp_path / "m.facelda", rtsp.address(), "--format", "json"]
    command += ["--mqtt", broker.address(), "--snapshots", tmp_path / "faces"]
    with (
        rtsp.showing(list(film([Actor(heads["stranger"])], 1))),
        broker.listening() as messages,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
    ):
        try:
            events = map(json.loads, process.stdout)
            arrived = next(events)
            enroll = [*COMMAND, "enroll", tmp_path / "m.facelda", "Eve", arrived["snapshot"]]
            subprocess.run(enroll, check=True)
            named = next(event for event in events if event["name"])
            wait_until(lambda: "Eve" in payloads(messages, "last_person"))
        finally:
            process.kill()
        wait_until(lambda: messages[-1] == OFFLINE)
        assert b"s3cret" not in process.stderr.read()
    assert (arrived["event"], arrived["name"], named["name"]) == ("arrived", None, "Eve")


def test_a_broker_that_never_answers_stops_no_watching(yunet, heads, monkeypatch):
    monkeypatch.setattr(mqtt, "CLOSE_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"mqtts://127.0.0.1:{silent.getsockname()[1]}"
        (visit,) = watch(yunet, film([Actor(heads["Ada"])], 1), fps=15, mqtt=address).run()
    assert visit.name == "Ada"


def test_discovery_follows_home_assistants_rules():
    topics = "facelda/door", "facelda/门", "facelda/窗", "my house/door"
    messages = [item for topic in topics for item in discovery(topic).items()]
    for topic, payload in messages:
        assert re.fullmatch(r"homeassistant/(binary_)?sensor(/[a-zA-Z0-9_-]+){2}/config", topic)
        assert json.loads(payload).keys() >= {"name", "state_topic", "device", "origin"}
    assert len({json.loads(payload)["unique_id"] for _, payload in messages}) == len(messages)


@pytest.mark.parametrize("address", ["ws://127.0.0.1", "mqtt://127.0.0.1/a/+", "mqtt://"])
def test_an_impossible_address_is_refused(address):
    with pytest.raises(ParameterError):
        Publisher(address, "door")


def test_the_missing_extra_is_named(haar, monkeypatch):
    monkeypatch.setattr("facelda.video.watching.find_spec", lambda name: None)
    with pytest.raises(MissingDependencyError, match=r"facelda\[mqtt\]"):
        watch(haar, [], mqtt="127.0.0.1")
