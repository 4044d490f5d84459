"""The comparison must catch each kind of difference, and pass what may differ."""

import json
import unittest

from rig.differential.compare import differences
from rig.differential.exemptions import Exemption
from rig.differential.session import Outcome
from rig.differential.story import Json, Story, given, post, uid
from rig.differential.wire import Reply

A, B, C, D = (f"{digit * 8}-1111-4111-8111-111111111111" for digit in "1234")
REQUEST = post("/v1/nodes", {"uuid": uid(1), "maintenance_reason": "mine"})


def reply(body: Json, status: int = 200, **headers: str) -> Reply:
    return Reply(status, headers, json.dumps(body))


def error(status: int, text: str, code: str = "Client") -> Reply:
    inner = {"faultcode": code, "faultstring": text, "debuginfo": None}
    return reply({"error_message": json.dumps(inner)}, status)


def places(real: list[Reply], ours: list[Reply]) -> list[str]:
    return [each.place for each in differences(Story("test", [REQUEST] * len(real)), real, ours)]


class Comparing(unittest.TestCase):
    def test_bodies_that_differ(self) -> None:
        time = "2030-01-01T00:00:00"
        cases: tuple[tuple[str, Json, Json], ...] = (
            ("value", 1, 2),
            ("type", 1, True),
            ("number", 1, 1.0),
            ("length", [1], [1, 1]),
            ("empty", {}, None),
            ("zone", f"{time}+00:00", f"{time}Z"),
            ("digits", f"{time}.123456", f"{time}.123"),
            ("updated_at", None, time),
            ("chosen", uid(1), A),
            ("link", f"<ironic>/v1/nodes/{A}", f"<ironic>/nodes/{B}"),
            ("last_error", "failed", None),
            ("last_error", "failed", ""),
            ("maintenance_reason", "mine", "another"),
            ("description", "one", "another"),
        )
        for key, real, ours in cases:
            with self.subTest(key):
                self.assertEqual(
                    places([reply({key: real})], [reply({key: ours})]), [f"body/{key}"]
                )

    def test_missing_extra_and_reordered_parts(self) -> None:
        self.assertEqual(places([reply({"a": None})], [reply({"b": None})]), ["body/a", "body/b"])
        self.assertEqual(places([reply([1, 2])], [reply([2, 1])]), ["body/#", "body/#"])
        self.assertEqual(places([reply({}, location="a")], [reply({})]), ["headers/location"])
        self.assertEqual(places([reply({}, 200)], [reply({}, 201)]), ["status"])

    def test_what_may_differ(self) -> None:
        real = {"uuid": A, "at": "2026-01-02T03:04:05.678901+00:00", "last_error": "one"}
        ours = {"uuid": B, "at": "2030-01-01T00:00:00.000001+00:00", "last_error": "another"}
        self.assertEqual(places([reply(real, date="1")], [reply(ours, date="2")]), [])
        self.assertEqual(places([error(404, "one")], [error(404, "another")]), [])

    def test_generated_ids_pair_off_for_the_whole_story(self) -> None:
        self.assertEqual(places([reply(A), reply([C, A])], [reply(B), reply([D, B])]), [])
        self.assertEqual(places([reply(A), reply(A)], [reply(B), reply(D)]), ["body"])
        self.assertEqual(places([reply(A), reply(C)], [reply(B), reply(B)]), ["body"])

    def test_the_envelope_of_an_error_counts(self) -> None:
        real = [error(400, "a")]
        self.assertEqual(
            places(real, [error(400, "a", "Server")]), ["body/error_message/faultcode"]
        )
        unpacked = {"error_message": {"faultcode": "Client", "faultstring": "a", "debuginfo": None}}
        self.assertEqual(places(real, [reply(unpacked, 400)]), ["body", "text"])

    def test_a_crash_of_ironic_needs_a_refusal(self) -> None:
        crash = [error(500, "a", "Server")]
        self.assertEqual(places(crash, [error(400, "b")]), [])
        self.assertEqual(places(crash, crash), ["status"])
        self.assertEqual(places(crash, [reply({}, 400)]), ["body/error_message"])

    def test_an_exemption_covers_only_what_it_names(self) -> None:
        (found,) = differences(Story("test", [REQUEST]), [reply({"a": 1})], [reply({"a": 2})])
        self.assertTrue(Exemption("x", "POST /v1/nodes", "body/a", "200 200").covers(found))
        self.assertFalse(Exemption("x", "POST /v1/ports", "body/a").covers(found))
        self.assertFalse(Exemption("x", "POST /v1/nodes", "body/b").covers(found))
        self.assertFalse(Exemption("x", "POST /v1/nodes", "body/a", "200 400").covers(found))
        self.assertFalse(Exemption("x", "*", "*", request="*colour*").covers(found))

    def test_a_chained_story_reports_its_first_difference(self) -> None:
        story = Story("test", [REQUEST] * 3, chained=True)
        outcome = Outcome({story: [reply(1), reply(1), reply(1)]})
        outcome.judge(story, [reply(1), reply(2), reply(2)])
        self.assertEqual([each.number for each in outcome.differences], [2])

    def test_a_refused_set_up_fails_although_the_sides_agree(self) -> None:
        story = Story("test", given([REQUEST]))
        outcome = Outcome({story: [error(400, "a")]})
        outcome.judge(story, [error(400, "a")])
        self.assertEqual((len(outcome.broken), outcome.differences), (1, []))
