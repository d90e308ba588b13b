"""Publish events to an MQTT broker, with the discovery messages of Home Assistant."""

import json
import logging
import re
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from facelda.errors import ParameterError
from facelda.video.addresses import Address
from facelda.video.visits import Event

PASSWORD_VARIABLE = "FACELDA_MQTT_PASSWORD"
PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEP_ALIVE, LONGEST_RETRY, CLOSE_TIMEOUT = 15, 4, 2  # seconds
STALE_AFTER = 60  # seconds that an event waits for the broker; no bell should ring later
MOST_WAITING = 1000  # messages

logger = logging.getLogger(__name__)


class Publisher:
    """Its own thread talks to the broker, and no method but `close` waits for it."""

    def __init__(self, address: str, camera: str) -> None:
        text = address if "://" in address else f"mqtt://{address}"
        self._broker = broker = Address.parse(text, PORTS, PASSWORD_VARIABLE)
        default = f"facelda/{_slug(camera.split('://')[-1]) or 'camera'}"
        self._topic = topic = unquote(broker.rest).strip("/") or default
        if not topic.isprintable() or re.search(r"[+#?$]", topic):
            raise ParameterError("The path of a broker's address is a topic; leave out + # ? $.")
        self._retained = discovery(topic) | {
            f"{topic}/presence": "OFF",
            f"{topic}/camera": "offline",
            f"{topic}/availability": "online",
        }
        self._present: set[str] = set()
        self._waiting: deque[tuple[float, str]] = deque(maxlen=MOST_WAITING)
        self._lock, self._has_tried = threading.Lock(), threading.Event()
        self._is_connected = self._is_closing = False
        self._problems: set[str] = set()

        # One id for each topic, so that the will of a dead run cannot outlive the next run's start.
        self._client = client = Client(CallbackAPIVersion.VERSION2, _node(topic))
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        if broker.scheme == "mqtts":
            client.tls_set()
        client.will_set(f"{topic}/availability", "offline", qos=1, retain=True)
        client.max_queued_messages_set(MOST_WAITING)
        client.reconnect_delay_set(1, LONGEST_RETRY)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_connect_fail = lambda *_: self._lost(str(sys.exception() or "no answer"))
        client.connect_async(broker.host, broker.port or PORTS[broker.scheme], KEEP_ALIVE)
        client.loop_start()

    def publish(self, event: Event) -> None:
        if event.event == "left":
            self._present.discard(event.visit)
        else:
            self._present.add(event.visit)
            self._set("last_person", event.name or "Stranger")
        self._set("presence", "ON" if self._present else "OFF")
        with self._lock:
            self._waiting.append((time.monotonic(), json.dumps(event.to_json())))
            self._send_waiting()

    def set_camera(self, is_online: bool) -> None:
        self._set("camera", "online" if is_online else "offline")

    def close(self) -> None:
        self._has_tried.wait(CLOSE_TIMEOUT)  # a short file may end before the first connection
        self._is_closing = True
        self.set_camera(False)
        if last := self._set("availability", "offline"):
            with suppress(RuntimeError, ValueError):  # it could not be sent
                last.wait_for_publish(CLOSE_TIMEOUT)
        self._client.disconnect()
        # The client's thread may hang in a handshake for longer than anyone should wait.
        stopping = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(CLOSE_TIMEOUT)

    def _set(self, name: str, state: str) -> MQTTMessageInfo | None:
        topic = f"{self._topic}/{name}"
        with self._lock:
            is_new, self._retained[topic] = self._retained.get(topic) != state, state
            if is_new and self._is_connected:
                # States are sent afresh on each connection, where a repeat could overtake them.
                return self._client.publish(topic, state, qos=int(self._is_closing), retain=True)
        return None

    def _send_waiting(self) -> None:
        while self._is_connected and self._waiting:
            since, payload = self._waiting.popleft()
            if time.monotonic() - since < STALE_AFTER:
                self._client.publish(f"{self._topic}/events", payload, qos=1)

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            is_login = reason in ("Not authorized", "Bad user name or password")
            self._lost("it refused the user name or password" if is_login else str(reason))
            return
        if self._problems:
            logger.warning("%s is back.", self._broker)
        self._problems.clear()
        with self._lock:
            self._is_connected = True
            for topic, state in self._retained.items():  # the broker may have forgotten them
                client.publish(topic, state, retain=True)
            self._send_waiting()
        self._has_tried.set()

    def _on_disconnect(self, *_: Any) -> None:
        self._is_connected = False
        if not self._is_closing:
            self._lost("the connection was closed")

    def _lost(self, reason: str) -> None:
        """Warn once for each outage, and again if the broker then refuses the password."""
        if not self._problems or ("password" in reason and reason not in self._problems):
            logger.warning("Lost %s: %s. Trying until it answers.", self._broker, reason)
            self._problems.add(reason)
        self._has_tried.set()


def discovery(topic: str) -> dict[str, str]:
    """Home Assistant's configuration messages by their topics: one device with three entities."""
    node = _node(topic)
    entities = [
        ("sensor", "last_person", {"name": "Last person seen", "icon": "mdi:face-recognition"}),
        ("binary_sensor", "presence", {"name": "Presence", "device_class": "occupancy"}),
        (
            "binary_sensor",
            "camera",
            {
                "name": "Camera",
                "device_class": "connectivity",
                "payload_on": "online",
                "payload_off": "offline",
            },
        ),
    ]
    return {
        f"homeassistant/{component}/{node}/{name}/config": json.dumps(
            {
                **settings,
                "unique_id": f"{node}_{name}",
                "state_topic": f"{topic}/{name}",
                "availability_topic": f"{topic}/availability",
                "device": {"identifiers": [node], "name": topic.replace("/", " ")},
                "origin": {"name": "facelda"},
            }
        )
        for component, name, settings in entities
    }


def _node(topic: str) -> str:
    """Home Assistant's ids are ASCII. Other letters are spelt in hex, so that topics stay apart."""
    return re.sub(r"[^a-zA-Z0-9_-]", lambda c: f"{ord(c[0]):x}", topic.replace("/", "_"))


def _slug(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_")[-80:]
